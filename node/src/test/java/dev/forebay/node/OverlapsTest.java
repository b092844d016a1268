package dev.forebay.node;

import static dev.forebay.node.SimulatedNode.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.forebay.model.service.AtomicWrite;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.node.SimulatedNode.Change;
import dev.forebay.tableserver.TableEdit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One operation that begins or ends in the middle of another. */
class OverlapsTest {
    private static final String SECRET = "secret-".repeat(8);
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @TempDir
    Path folder;

    private SimulatedNode node;

    @BeforeEach
    void start() {
        node = new SimulatedNode(folder, 1, SimulatedNode.ROOMY);
    }

    @AfterEach
    void nothingLeaks() {
        node.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"(id INT, part INT)", "(id INT, part INT) PARTITIONED BY (part)"})
    void twoOverwritesOfAnEmptyPartitionDoNotAddUp(String shape) {
        TableDefinition table = node.create("t", shape);
        try (TableEdit slow = node.node().shards().beginEdit(table);
                VectorSchemaRoot rows = node.batchOf(table, List.of(Change.upsert(1, 7)))) {
            node.sql("INSERT OVERWRITE t VALUES (2, 7)");
            slow.add(rows);
            assertThatThrownBy(slow::commitOverwrite).hasMessageContaining("replaced the same partitions of table t");
            node.sql("INSERT OVERWRITE t VALUES (3, 7)");
        }
        assertThat(node.sql("SELECT id FROM t")).containsExactly(row(3));
    }

    @Test
    void aPurgeOutlastsAnOverwriteThatCopiesTheDeletedRow(@TempDir Path scratch) throws Exception {
        TableDefinition table = node.create("t", "(id INT PRIMARY KEY, v VARCHAR)");
        node.write(table, Change.upsert(1, SECRET));
        FutureTask<?> purge = new FutureTask<>(() -> node.sql("CALL purge('t')"));
        try (TableEdit edit = node.node().shards().beginEdit(table);
                VectorSchemaRoot rows =
                        node.batchOf(table, List.of(Change.upsert(1, SECRET), Change.upsert(2, "kept")))) {
            edit.add(rows);
            node.sql("DELETE FROM t WHERE id = 1");
            runUntilItIsIn(purge, "awaitAnnounced");
            edit.commitOverwrite();
        }
        purge.get();

        assertThat(DecodedFiles.holding(SECRET, folder, scratch)).isEmpty();
        assertThat(node.sql("SELECT * FROM t")).containsExactly(row(2, "kept"));
    }

    @Test
    void aPurgedRowOfAnAppendTableIsInNoPastState() {
        node.create("t", "(id INT, v VARCHAR) WITH ('shards' = '1')");
        node.sql("INSERT INTO t VALUES (1, 'gone'), (2, 'kept'), (NULL, NULL)");
        String before = "'" + node.now() + "'";
        node.advanceClock(Duration.ofSeconds(1));
        node.sql("DELETE FROM t WHERE id = 1");
        node.sql("CALL purge('t')");
        node.sql("ALTER TABLE t ALTER id TYPE BIGINT");

        assertThat(node.sql("SELECT * FROM t AT (TIMESTAMP => " + before + ")"))
                .containsExactlyInAnyOrder(row(2L, "kept"), row(null, null));
        assertThat(node.sql("SELECT _op FROM \"t$changes\" ORDER BY _offset"))
                .containsExactly(row("insert"), row("insert"), row("insert"), row("delete"));
        node.sql("CALL restore('t', " + before + ")");
        assertThat(node.count("t")).isEqualTo(2);
    }

    @Test
    void aDeleteWithNoOrderingValueOutlivesASchemaChange() {
        TableDefinition table = node.create("t", "(id INT PRIMARY KEY, old INT, ts INT) WITH ('ordering' = 'ts')");
        node.write(table, Change.upsert(1, 0, 5), Change.upsert(2, 0, 5));
        try (AtomicWrite write = node.node().writes().begin(table, null)) {
            node.add(write, table, List.of(Change.delete(1), Change.upsert(3, 0, 6)));
            node.add(write, table, List.of(Change.upsert(4, 0, 7), Change.delete(4)));
            node.sql("ALTER TABLE t DROP COLUMN old");
            node.sql("ALTER TABLE t ALTER ts TYPE BIGINT");
            assertThat(write.commit()).isEqualTo(4);
        }
        assertThat(node.sql("SELECT * FROM t")).containsExactlyInAnyOrder(row(2, 5L), row(3, 6L));
    }

    @Test
    void aCleanDropsExpiredRowsThatWereNotFlushed() {
        node.create("t", "(id INT, d DATE) PARTITIONED BY (d) WITH ('ttl' = '3d', 'flush.interval' = '1d')");
        node.sql("INSERT INTO t VALUES (1, current_date - 30), (2, current_date)");

        node.sql("CALL clean('t')");

        assertThat(node.sql("SELECT id FROM t")).containsExactly(row(2));
    }

    @Test
    void aDetachTakesInTheCommitThatAnotherWriterHasJustMade() throws IOException {
        node.create("t", "(id INT PRIMARY KEY)");
        node.sql("INSERT INTO t VALUES (1)");
        node.sql("CALL flush('t')");
        Path timeline = folder.resolve("warehouse/default/t/.hoodie/timeline");
        String instant = DateTimeFormatter.ofPattern("yyyyMMddHHmmssSSS", Locale.ROOT)
                .withZone(ZoneOffset.UTC)
                .format(node.now());
        Files.createFile(timeline.resolve(instant + ".deltacommit.requested"));
        Files.createFile(timeline.resolve(instant + "_" + instant + ".deltacommit"));

        node.sql("CALL detach('t')");

        assertThat(node.metric("outside_commits_total")).isEqualTo(1);
    }

    /** The first pin of a table after a start reads storage, which can take as long as a whole statement on another. */
    @ParameterizedTest
    @ValueSource(strings = {"t, slow", "slow, t"})
    void aQueryThatPinsSlowlySeesAnEditWholeOrNotAtAll(String tables) throws Exception {
        node.create("slow", "(n INT)");
        node.create("t", "(id INT) WITH ('shards' = '1')");
        node.sql("INSERT INTO slow VALUES (1)");
        node.sql("CALL flush('slow')");
        node.cutPower();
        CompletableFuture<Void> released = new CompletableFuture<>();
        node.startStalling(folder.resolve("warehouse/default/slow"), released);
        node.sql("INSERT INTO t VALUES (1), (2), (3)");
        FutureTask<List<List<Object>>> query =
                new FutureTask<>(() -> node.sql("SELECT list(id ORDER BY id)::VARCHAR FROM " + tables));
        try {
            runUntilItIsIn(query, "refresh");
            node.sql("DELETE FROM t WHERE id = 2");
        } finally {
            released.complete(null);
        }
        assertThat(query.get().get(0).get(0)).isIn("[1, 2, 3]", "[1, 3]");
    }

    /** Returns once the statement, which runs on a thread of the engine's, has reached a method. */
    private static void runUntilItIsIn(Runnable statement, String method) {
        new Thread(statement).start();
        await().atMost(PATIENCE)
                .until(() -> Thread.getAllStackTraces().values().stream()
                        .filter(stack -> Arrays.stream(stack)
                                .anyMatch(frame -> frame.getClassName().endsWith(".SqlEngine")))
                        .flatMap(Arrays::stream)
                        .anyMatch(frame -> frame.getMethodName().equals(method)));
    }
}
