package dev.forebay.tableserver.write;

import dev.forebay.model.batch.BatchBuilder;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.key.RecordKeys;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.block.Block;
import dev.forebay.tableserver.entry.LogEntry;
import dev.forebay.tableserver.shard.HostedTable;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;

/** Splits a batch among its table's shards, straight into the bytes of a log entry. */
final class Router {
    private Router() {}

    /** {@code turn} picks the shard of an append table, which takes the whole batch. */
    static LogEntry route(HostedTable table, CheckedBatch batch, long turn, BufferAllocator allocator) {
        TableDefinition definition = table.definition();
        List<LogEntry.ShardRows> blocks = new ArrayList<>();
        for (int from = 0; from < batch.rows(); from += Block.MAX_ROWS) {
            Rows rows = Rows.range(from, Math.min(batch.rows(), from + Block.MAX_ROWS));
            if (definition.isKeyed() && definition.shards() > 1) {
                Rows[] byShard = rows.groupBy(shardsOf(definition, batch.columns(), rows), definition.shards());
                for (int shard = 0; shard < byShard.length; shard++) {
                    add(blocks, table, shard, batch, byShard[shard]);
                }
            } else {
                add(blocks, table, Math.floorMod(turn, definition.shards()), batch, rows);
            }
        }
        return LogEntry.pack(blocks, allocator);
    }

    private static int[] shardsOf(TableDefinition table, ColumnView[] columns, Rows rows) {
        ColumnView[] keys = ColumnView.pick(columns, table.indexesOf(table.recordKeyColumns()));
        RecordKeys recordKeys = new RecordKeys(table);
        int count = table.shards();
        int[] shards = new int[rows.count()];
        for (int nth = 0; nth < shards.length; nth++) {
            shards[nth] = RecordKeys.bucketOf(recordKeys.hash(keys, rows.get(nth)), count);
        }
        return shards;
    }

    private static void add(
            List<LogEntry.ShardRows> blocks, HostedTable table, int shard, CheckedBatch batch, Rows rows) {
        if (rows.count() > 0) {
            BatchBuilder builder = new BatchBuilder(table.layouts());
            builder.add(batch.columns(), rows);
            blocks.add(new LogEntry.ShardRows(shard, builder));
        }
    }
}
