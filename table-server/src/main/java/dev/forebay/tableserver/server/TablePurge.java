package dev.forebay.tableserver.server;

import dev.forebay.model.table.Position;
import dev.forebay.tableserver.purge.ShardPurge;
import dev.forebay.tableserver.read.BlockSources;
import dev.forebay.tableserver.shard.HostedTable;

/** Takes the values of deleted rows out of the log and the change segments. */
record TablePurge(BlockSources sources, Sealer sealer, TopicCleaner cleaner) {
    void run(HostedTable table, Position flushed) {
        sealer.sealAndErase();
        cleaner.without(table, () -> {
            try (HostedTable.Hold hold = table.holdAll()) {
                for (int shard = 0; shard < table.definition().shards(); shard++) {
                    new ShardPurge(sources, table, shard, hold.from().offset(shard), flushed.offset(shard)).run();
                }
            }
        });
        // The checkpoint names the new segments, after which the old ones are swept.
        table.segments().markUntidy();
        sealer.seal();
    }
}
