package dev.forebay.tableserver.index;

import dev.forebay.model.table.Position;
import dev.forebay.tableserver.read.BlockSources;
import dev.forebay.tableserver.read.ShardCursor;
import dev.forebay.tableserver.shard.HostedTable;
import java.util.Map;
import java.util.function.LongFunction;

/** Reads, of the changes that an index lacks, those that may be of some keys. */
final class IndexTail {
    /** So few changes are searched as fast as they are hashed. */
    private static final int SHORT_CHANGES = 512;

    /** About so many changes are searched in the time that opening a block for one takes. */
    private static final int CHANGES_PER_JUMP = 64;

    private IndexTail() {}

    static void follow(
            WantedKeys wanted,
            TableIndex.Ready ready,
            Position end,
            HostedTable table,
            KeyedShape shape,
            BlockSources sources) {
        Map<Integer, RecentKeys> recent = ready.recentByShard();
        if (end.equals(ready.position())) {
            recent.clear();
            return;
        }
        wanted.shards().stream().forEach(shard -> {
            long from = ready.position().offset(shard);
            long to = end.offset(shard);
            LongFunction<ShardCursor> changesFrom =
                    offset -> sources.cursor(table, shard, offset, to).as(shape.table());
            if (to - from <= SHORT_CHANGES) {
                recent.remove(shard);
            } else if (to - from > (long) CHANGES_PER_JUMP * wanted.keys().size()) {
                long[] offsets = recent.compute(
                                shard,
                                (same, known) -> known != null && known.suits(from, to, shape)
                                        ? known
                                        : new RecentKeys(from, shape.table().schemaVersion()))
                        .offsetsOf(wanted.hashes(), from, to, shape, changesFrom);
                if (to - from > (long) CHANGES_PER_JUMP * offsets.length) {
                    for (long offset : offsets) {
                        SomeChanges.forEach(
                                sources.cursor(table, shard, offset, offset + 1).as(shape.table()), wanted::follow);
                    }
                    return;
                }
            }
            SomeChanges.forEach(changesFrom.apply(from), wanted::follow);
        });
    }
}
