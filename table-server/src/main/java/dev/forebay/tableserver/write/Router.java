package dev.forebay.tableserver.write;

import dev.forebay.model.batch.BatchBuilder;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.key.KeyShards;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.block.Block;
import dev.forebay.tableserver.entry.LogEntry;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.apache.arrow.memory.BufferAllocator;

/** Splits a batch among its table's shards, straight into the bytes of a log entry. */
final class Router {
    private Router() {}

    /** {@code turn} picks the shard of an append table, which takes the whole batch. */
    static LogEntry route(CheckedBatch batch, long turn, BufferAllocator allocator) {
        int shard = Math.floorMod(turn, batch.table().shards());
        return route(batch, Rows.range(0, batch.rows()), row -> shard, allocator);
    }

    /** @param shardOfAppend is asked only on an append table */
    static LogEntry route(CheckedBatch batch, Rows all, IntUnaryOperator shardOfAppend, BufferAllocator allocator) {
        TableDefinition table = batch.table();
        List<LogEntry.ShardRows> blocks = new ArrayList<>();
        for (int from = all.from(); from < all.to(); from += Block.MAX_ROWS) {
            Rows rows = new Rows(all.indexes(), from, Math.min(all.to(), from + Block.MAX_ROWS));
            int[] shards =
                    table.isKeyed() ? KeyShards.of(table, batch.columns(), rows) : shardsOfAppends(rows, shardOfAppend);
            if (Arrays.stream(shards).allMatch(shard -> shard == shards[0])) {
                add(blocks, shards[0], batch, rows);
            } else {
                Rows[] byShard = rows.groupBy(shards, table.shards());
                for (int shard = 0; shard < byShard.length; shard++) {
                    add(blocks, shard, batch, byShard[shard]);
                }
            }
        }
        return LogEntry.pack(blocks, allocator);
    }

    private static int[] shardsOfAppends(Rows rows, IntUnaryOperator shardOfRow) {
        int[] shards = new int[rows.count()];
        Arrays.setAll(shards, nth -> shardOfRow.applyAsInt(rows.get(nth)));
        return shards;
    }

    private static void add(List<LogEntry.ShardRows> blocks, int shard, CheckedBatch batch, Rows rows) {
        if (rows.count() > 0) {
            BatchBuilder builder = new BatchBuilder(batch.layouts());
            builder.add(batch.columns(), rows);
            blocks.add(new LogEntry.ShardRows(shard, builder));
        }
    }
}
