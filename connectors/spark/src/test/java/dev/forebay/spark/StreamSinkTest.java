package dev.forebay.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.forebay.client.ForebayClient;
import dev.forebay.client.Row;
import dev.forebay.client.TableWriter;
import dev.forebay.spark.harness.SparkOnForebay;
import dev.forebay.spark.harness.SparkProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Structured Streaming from one table to another. */
@Tag("slow")
@ExtendWith(SparkOnForebay.class)
class StreamSinkTest {
    private static final String CHECKPOINT = "checkpointLocation";

    private final SparkProcess spark;
    private final ForebayClient forebay;

    StreamSinkTest(SparkProcess spark, ForebayClient forebay) {
        this.spark = spark;
        this.forebay = forebay;
    }

    @Test
    void aStreamThatIsKilledAndRestoredStoresEveryRowOnce(@TempDir Path checkpoint) throws IOException {
        forebay.execute("CREATE TABLE killed_from (n INT)");
        forebay.execute("CREATE TABLE killed_to (note VARCHAR, n BIGINT)");
        AtomicInteger written = new AtomicInteger();
        Runnable writeMore = () -> forebay.execute(
                "INSERT INTO killed_from FROM range(%d, %d)".formatted(written.get(), written.addAndGet(50)));
        writeMore.run();
        spark.readStream("to_kill", "killed_from");
        spark.startStream("SELECT n FROM to_kill", "killed_to", CHECKPOINT, checkpoint.toString());
        await().atMost(Duration.ofMinutes(5)).until(() -> {
            writeMore.run();
            return (Long) rows("SELECT count(DISTINCT _commit) FROM \"killed_to$changes\"")
                            .get(0)
                            .get(0)
                    >= 3;
        });

        spark.close();
        forgetLastCommit(checkpoint);
        writeMore.run();
        spark.readStream("to_kill", "killed_from");
        spark.drainStream("SELECT n FROM to_kill", "killed_to", CHECKPOINT, checkpoint.toString());

        long all = written.get();
        assertThat(rows("SELECT count(*), count(DISTINCT n), max(n) + 1, count(note) FROM killed_to"))
                .containsExactly(List.of(all, all, all, 0L));
    }

    @Test
    void changesCarryTheirDeletesAndABatchThatRunsAgainStoresNothing(@TempDir Path checkpoints) throws IOException {
        forebay.execute("CREATE TABLE mirror_from (k INT PRIMARY KEY, v VARCHAR)");
        forebay.execute("CREATE TABLE mirror_to (k INT PRIMARY KEY, v VARCHAR)");
        forebay.execute("INSERT INTO mirror_from VALUES (1, 'a'), (2, 'b')");
        spark.readStream("mirrored", "`mirror_from$changes`");
        String checkpoint = checkpoints.resolve("mirror").toString();
        spark.drainStream("SELECT v, k, _op FROM mirrored", "mirror_to", CHECKPOINT, checkpoint);
        forebay.execute("DELETE FROM mirror_from WHERE k = 1");

        spark.drainStream("SELECT v, k, _op FROM mirrored", "mirror_to", CHECKPOINT, checkpoint);

        forebay.execute("INSERT INTO mirror_to VALUES (1, 'again')");
        forgetLastCommit(Path.of(checkpoint));
        spark.drainStream("SELECT v, k, _op FROM mirrored", "mirror_to", CHECKPOINT, checkpoint);

        assertThat(rows("SELECT _op FROM \"mirror_to$changes\" WHERE k = 1 ORDER BY _offset"))
                .containsExactly(List.of("upsert"), List.of("delete"), List.of("upsert"));
        assertThat(rows("SELECT * FROM mirror_to ORDER BY k")).containsExactly(List.of(1, "again"), List.of(2, "b"));
        assertThatThrownBy(() -> spark.drainStream(
                        "SELECT k, _offset FROM mirrored",
                        "mirror_to",
                        CHECKPOINT,
                        checkpoints.resolve("other").toString()))
                .hasMessageContaining("has no column '_offset'");
    }

    /** The delete leaves only a tombstone, whose offset is a gap that makes a batch by itself. */
    @Test
    void aFullChangelogFeedsOneStreamOfAWideTable(@TempDir Path checkpoints) {
        forebay.execute(
                "CREATE TABLE full_from (k INT PRIMARY KEY, v VARCHAR, seq INT) WITH ('changelog' = 'full', 'ordering' = 'seq', 'shards' = '1')");
        forebay.execute("CREATE TABLE full_to (k INT PRIMARY KEY, v VARCHAR, n INT) WITH ('aggregate.n' = 'sum')");
        forebay.execute("INSERT INTO full_from VALUES (1, 'a', 1), (2, 'a', 1)");
        forebay.execute("INSERT INTO full_to VALUES (1, NULL, 10)");
        spark.readStream("images", "`full_from$changes`", "from", "snapshot", "maxRowsPerTrigger", "2");
        String query = "SELECT k, _op AS v, _op FROM images";
        String checkpoint = checkpoints.resolve("images").toString();
        spark.drainStream(query, "full_to", CHECKPOINT, checkpoint);
        forebay.execute("UPDATE full_from SET v = 'b' WHERE k = 1");
        try (TableWriter writer = forebay.writer("full_from")) {
            writer.deleteAt(9, 3);
        }
        spark.drainStream(query, "full_to", CHECKPOINT, checkpoint);
        assertThat(rows("SELECT k, v, coalesce(n, 0) FROM full_to ORDER BY k"))
                .containsExactly(List.of(1, "update_after", 10), List.of(2, "insert", 0));

        spark.readStream("versions", "full_from", "from", "earliest");
        spark.drainStream(
                "SELECT k, 1 AS n FROM versions",
                "full_to",
                CHECKPOINT,
                checkpoints.resolve("rows").toString());
        assertThat(rows("SELECT n FROM full_to ORDER BY k")).containsExactly(List.of(12), List.of(1));
        assertThatThrownBy(() -> spark.drainStream(
                        "SELECT k, 1 AS n FROM versions",
                        "full_to",
                        CHECKPOINT,
                        checkpoints.resolve("totals").toString(),
                        "outputMode",
                        "update"))
                .hasMessageContaining("full_to does not support Update mode");
    }

    @ParameterizedTest
    @CsvSource({"update, PRIMARY KEY", "complete, NOT NULL"})
    void anAggregateKeepsOneRowForEachGroup(String mode, String constraint, @TempDir Path checkpoint) {
        forebay.execute("CREATE TABLE %s_from (k INT)".formatted(mode));
        forebay.execute("CREATE TABLE %s_to (k INT %s, n BIGINT)".formatted(mode, constraint));
        spark.readStream("grouped", mode + "_from");

        for (String values : List.of("(1), (2)", "(2), (3)")) {
            forebay.execute("INSERT INTO %s_from VALUES %s".formatted(mode, values));
            spark.drainStream(
                    "SELECT k, count(*) AS n FROM grouped GROUP BY k",
                    mode + "_to",
                    CHECKPOINT,
                    checkpoint.toString(),
                    "outputMode",
                    mode);
        }

        assertThat(rows("SELECT * FROM %s_to ORDER BY k".formatted(mode)))
                .containsExactly(List.of(1, 1L), List.of(2, 2L), List.of(3, 1L));
    }

    /** Wherever the kill fell, has Spark run its last batch again, as after a crash just behind the sink's commit. */
    private static void forgetLastCommit(Path checkpoint) throws IOException {
        int last = lastBatchIn(checkpoint.resolve("offsets"));
        for (String file : List.of("commits/%d", "commits/.%d.crc")) {
            Files.deleteIfExists(checkpoint.resolve(file.formatted(last)));
        }
    }

    private static int lastBatchIn(Path log) throws IOException {
        try (Stream<Path> files = Files.list(log)) {
            return files.map(file -> file.getFileName().toString())
                    .filter(name -> name.matches("\\d+"))
                    .mapToInt(Integer::parseInt)
                    .max()
                    .orElseThrow();
        }
    }

    private List<List<Object>> rows(String query) {
        return forebay.query(query).toList().stream().map(Row::values).toList();
    }
}
