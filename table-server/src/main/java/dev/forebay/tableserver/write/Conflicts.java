package dev.forebay.tableserver.write;

import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.key.KeyIndex;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.entry.LogEntry;
import dev.forebay.tableserver.read.BlockSources;
import dev.forebay.tableserver.read.ChangeChunk;
import dev.forebay.tableserver.read.ShardCursor;
import dev.forebay.tableserver.shard.HostedTable;
import java.util.List;
import java.util.stream.IntStream;

/** Tells whether any key of a write has changed since its rows were read. */
final class Conflicts {
    private static final long CHUNK_BYTES = 32 << 20;

    private Conflicts() {}

    /** Call it with the table's other writers held back. */
    static void refuseAny(
            BlockSources sources, HostedTable table, TableDefinition definition, Position read, PendingEntries write) {
        try (HostedTable.Hold kept = table.holdAll()) {
            Position end = table.end();
            for (int shard = 0; shard < table.definition().shards(); shard++) {
                boolean expired = read.offset(shard) < kept.from().offset(shard);
                ShardCursor since = sources.cursor(table, shard, read.offset(shard), end.offset(shard))
                        .as(definition, definition.primaryKey());
                if (expired || shareKeys(table, definition, since, shard, write)) {
                    throw new ForebayException(
                            ErrorCode.CONFLICT,
                            "Rows of table " + table.definition().name() + " changed while the statement ran");
                }
            }
        }
    }

    private static boolean shareKeys(
            HostedTable table, TableDefinition definition, ShardCursor since, int shard, PendingEntries write) {
        int[] keyIndexes = definition.indexesOf(definition.primaryKey());
        List<Layout> layouts = table.schemas().layouts(definition.schemaVersion());
        while (true) {
            try (ChangeChunk chunk = ChangeChunk.read(since, CHUNK_BYTES)) {
                if (chunk.isEmpty()) {
                    return false;
                }
                KeyIndex changed = new KeyIndex(0);
                chunk.parts().forEach(part -> changed.addAll(ColumnView.pick(part.columns(), keyIndexes), part.rows()));
                for (int nth = 0; nth < write.size(); nth++) {
                    try (LogEntry entry = write.open(nth)) {
                        if (entry.blocks().stream()
                                .filter(block -> block.shard() == shard)
                                .anyMatch(block ->
                                        hasAny(changed, ColumnView.pick(entry.view(block, layouts), keyIndexes)))) {
                            return true;
                        }
                    }
                }
            }
        }
    }

    private static boolean hasAny(KeyIndex changed, ColumnView[] keys) {
        int[] hashes = KeyIndex.hashes(keys, Rows.range(0, keys[0].rows()));
        return IntStream.range(0, hashes.length)
                .anyMatch(row -> changed.find(keys, row, hashes[row]) != KeyIndex.ABSENT);
    }
}
