package dev.forebay.flink;

import dev.forebay.client.TableWriter;
import dev.forebay.model.batch.ArrowSchemas;
import java.util.stream.IntStream;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.Test;

/** One writer's batches go to the shards in turn. Times are seconds from the epoch. */
interface WatermarkCases extends FlinkCases {
    @Test
    default void noRowOfASnapshotIsLateForItsWindow() {
        try (TableWriter writer = createTimed("timed", "'shards' = '1', 'scan.rate-limit' = '600'")) {
            // One of the two readers has no shard.
            countByMinute("timed", 2);
            server().awaitRows("FROM timed_counts", "0|60", "1|60");

            send(writer, IntStream.of(182));
            server().awaitRows("FROM timed_counts", "0|60", "1|60", "2|30");
        }
    }

    @Test
    default void aSubtaskThatIsStillInItsSnapshotIsNotIdle() {
        try (TableWriter writer = createTimed(
                "skewed", "'shards' = '2', 'scan.rate-limit' = '200', 'scan.watermark.idle-timeout' = '100ms'")) {
            // The other shard's reader ends first, with the greatest time.
            send(writer, IntStream.generate(() -> 149).limit(40));
            // With two phases, Flink leaves an idle subtask's partial counts behind.
            flink().set("table.optimizer.agg-phase-strategy", "ONE_PHASE");
            countByMinute("skewed", 2);
            server().awaitRows("FROM skewed_counts", "0|60", "1|60");

            send(writer, IntStream.of(182));
            server().awaitRows("FROM skewed_counts", "0|60", "1|60", "2|70");
        }
    }

    @Test
    default void shardsWithNoRowsStartFromTheSnapshotsWatermarkAndCanBeAligned() {
        try (TableWriter writer = createTimed("sparse", """
                'shards' = '2', 'scan.watermark.alignment.group' = 'all', 'scan.watermark.alignment.max-drift' = '1s',
                'scan.watermark.alignment.update-interval' = '50ms'""")) {
            countByMinute("sparse", 1);
            server().awaitRows("FROM sparse_counts", "0|60", "1|60");

            // The first shard runs ahead and is paused, until the second has passed it.
            send(writer, IntStream.of(300));
            send(writer, IntStream.of(182));
            server().awaitRows("FROM sparse_counts", "0|60", "1|60", "2|30");
            send(writer, IntStream.of(600));
            send(writer, IntStream.of(600));
            server().awaitRows("SELECT * FROM sparse_counts WHERE start > 2", "3|1", "5|1");
        }
    }

    /** One shard gets a row for each of 150 seconds, the latest first. */
    private TableWriter createTimed(String table, String options) {
        flink().sql("CREATE TABLE %s (ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '1' SECOND) WITH (%s)"
                .formatted(table, options));
        server().run("CREATE TABLE %s_counts (start BIGINT, n BIGINT)".formatted(table));
        TableWriter writer = server().client().writer(table);
        send(writer, IntStream.range(0, 150).map(i -> 149 - i));
        return writer;
    }

    private void send(TableWriter writer, IntStream times) {
        int[] seconds = times.toArray();
        try (VectorSchemaRoot batch = VectorSchemaRoot.create(
                ArrowSchemas.of(writer.table().columns()), server().client().allocator())) {
            for (int row = 0; row < seconds.length; row++) {
                ((TimeStampVector) batch.getVector(0)).setSafe(row, seconds[row] * 1_000_000L);
            }
            batch.setRowCount(seconds.length);
            writer.write(batch).join();
        }
    }

    private void countByMinute(String table, int parallelism) {
        flink().useStreaming();
        flink().set("parallelism.default", parallelism);
        flink().set("pipeline.auto-watermark-interval", "10ms");
        flink().submit("""
                INSERT INTO %s_counts SELECT MINUTE(window_start), COUNT(*)
                FROM TABLE(TUMBLE(TABLE %s, DESCRIPTOR(ts), INTERVAL '1' MINUTE))
                GROUP BY window_start, window_end""".formatted(table, table));
    }
}
