package dev.forebay.node;

import static dev.forebay.node.SimulatedNode.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.AtomicWrite;
import dev.forebay.model.service.TransactionId;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.node.SimulatedNode.Change;
import dev.forebay.tableserver.server.Limits;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tables with a {@code dedup.key}. */
class DedupTest {
    private static final Limits TIGHT =
            new Limits(1 << 20, 1 << 30, 1 << 30, 4 << 20, 1 << 30, 1 << 30, 100_000, 1000, 10_000);
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @TempDir
    Path folder;

    private SimulatedNode node;
    private TableDefinition table;

    @BeforeEach
    void start() {
        node = new SimulatedNode(folder, 1, TIGHT);
        table = node.create("t", "(id INT, v VARCHAR) WITH ('dedup.key' = 'id', 'dedup.window' = '1h')");
    }

    @AfterEach
    void nothingLeaks() {
        node.close();
    }

    @Test
    void theWindowRunsFromTheStoredRowAcrossRestarts() {
        node.write(table, Change.upsert(1, "first"));
        node.advanceClock(Duration.ofMinutes(40));
        node.crashAndRestart();
        node.write(table, Change.upsert(1, "repeat"), Change.upsert(2, "first"));
        node.sql("CALL flush('t')");
        node.node().checkpoint();
        node.advanceClock(Duration.ofMinutes(40));
        node.crashAndRestart();
        node.write(table, Change.upsert(1, "anew"), Change.upsert(2, "repeat"));
        node.advanceClock(Duration.ofMinutes(40));
        node.write(table, Change.upsert(1, "repeat"), Change.upsert(2, "anew"));

        assertThat(rows()).containsExactly(row(1, "anew"), row(1, "first"), row(2, "anew"), row(2, "first"));
    }

    @Test
    void aRowThatWasNotStoredMakesNoRepeat() {
        UUID writer = UUID.randomUUID();
        assertThatThrownBy(() -> node.stream(table, writer, 5, List.of(Change.upsert(1, "out of sequence"))))
                .hasMessageContaining("its next must be 0");
        node.write(table, "key", List.of(List.of()));
        node.write(table, "key", List.of(List.of(Change.upsert(2, "under a used key"))));
        try (AtomicWrite abandoned = node.node().writes().begin(table, null)) {
            node.add(abandoned, table, List.of(Change.upsert(3, "abandoned")));
        }
        node.stream(table, writer, 0, keys(1, 4, "stored"));
        node.stream(table, writer, 1, keys(1, 4, "all repeats"));
        node.stream(table, writer, 1, keys(4, 5, "under a used number"));
        node.stream(table, writer, 2, keys(4, 5, "stored"));

        assertThat(node.sql("SELECT v, count(*) FROM t GROUP BY v")).containsExactly(row("stored", 4L));
    }

    @Test
    void aPowerCutAtAnyStepLeavesEachKeyOnceAfterTheRetry() {
        int steps = 0;
        for (boolean answered = false; !answered; steps++) {
            List<Change> batch = keys(10 * steps, 10 * steps + 20, "v");
            node.disk().crashAfter(steps);
            try {
                node.write(table, null, List.of(batch, batch));
                answered = true;
            } catch (ForebayException cut) {
                assertThat(node.disk().hasCrashed()).isTrue();
            }
            node.crashAndRestart();
            node.write(table, null, List.of(batch));
        }

        assertEachOnce(10L * steps + 10);
    }

    @Test
    void writersOfEveryKindWhoShareKeysStoreEachOnceThoughSomeFail() {
        Set<Integer> acknowledged = ConcurrentHashMap.newKeySet();
        IntStream.range(0, 5)
                .mapToObj(kind -> CompletableFuture.runAsync(
                        () -> writeOverlapping(kind, acknowledged), task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);

        assertEachOnce(acknowledged.size());
        assertThat(node.count("t WHERE v = 'refused'")).isZero();
    }

    @Test
    void aWindowLargerThanMemoryGoesToDiskAndIsFreedWhenItExpires() {
        String insert = "INSERT INTO t SELECT range %% 60000, '%s' FROM range(%d, %d)";
        node.sql(insert.formatted("first", 0, 40_000));
        node.crashAndRestart();
        node.sql(insert.formatted("second", 0, 90_000));

        assertThat(node.sql("SELECT v, count(*), count(DISTINCT id) FROM t GROUP BY v ORDER BY v"))
                .containsExactly(row("first", 40_000L, 40_000L), row("second", 20_000L, 20_000L));
        assertThat(node.metric("dedup_dropped_rows_total")).isEqualTo(70_000);
        assertThat(node.metric("dedup_disk_bytes")).isGreaterThan(1 << 20);
        assertThat(node.metric("dedup_memory_bytes")).isLessThan(1 << 19);

        node.advanceClock(Duration.ofHours(2));
        await().atMost(PATIENCE).until(() -> node.metric("dedup_memory_bytes") + node.metric("dedup_disk_bytes") == 0);
    }

    @Test
    void aKeyThatIsSetLaterHoldsAgainstEarlierRowsAndOlderWriters() {
        TableDefinition old = node.create("u", "(v VARCHAR, id INT)");
        node.write(old, Change.upsert("a", 1), Change.upsert("b", 1));
        node.sql("ALTER TABLE u ALTER COLUMN id TYPE DECIMAL(12,1)");
        node.sql("ALTER TABLE u SET ('dedup.key' = 'id', 'dedup.window' = '1h')");
        node.stream(old, UUID.randomUUID(), 0, List.of(Change.upsert("c", 1), Change.upsert("a", 2)));
        node.sql("ALTER TABLE u SET ('dedup.key' = 'v')");
        node.write(old, Change.upsert("b", 3), Change.upsert("d", 2));
        node.sql("ALTER TABLE u RESET ('dedup.key', 'dedup.window')");
        node.write(old, Change.upsert("d", 2));

        assertThat(node.sql("SELECT string_agg(v || id::INT, ' ' ORDER BY v, id) FROM u"))
                .containsExactly(row("a1 a2 b1 d2 d2"));
        await().atMost(PATIENCE).until(() -> node.metric("dedup_memory_bytes") == 0);
    }

    @Test
    void aTransactionIsRefusedByName() {
        TransactionId id = node.node().transactions().begin("sink", UUID.randomUUID(), false, PATIENCE);
        try (VectorSchemaRoot batch = node.batchOf(table, keys(0, 1, "staged"))) {
            assertThatThrownBy(() -> node.node().transactions().write(id, table, batch, 0))
                    .hasMessageStartingWith("A transaction cannot write to table t, which has a 'dedup.key'");
        }
    }

    private void writeOverlapping(int kind, Set<Integer> acknowledged) {
        Random random = new Random(kind);
        UUID writer = UUID.randomUUID();
        List<CompletableFuture<Void>> inFlight = new ArrayList<>();
        for (int round = 0; round < 60; round++) {
            int from = 100 * round + random.nextInt(200);
            int to = from + (kind == 0 && round % 10 == 0 ? 1500 : 30);
            if (kind < 2) {
                node.write(table, null, List.of(keys(from, to, "atomic"), keys(from, from + 9, "atomic")));
            } else {
                try (VectorSchemaRoot batch = node.batchOf(table, keys(from, to, kind == 4 ? "refused" : "streamed"))) {
                    inFlight.add(node.node().writes().write(table, batch, writer, kind == 4 ? round + 1 : round));
                }
            }
            IntStream.range(from, kind == 4 ? from : to).forEach(acknowledged::add);
        }
        inFlight.forEach(batch -> assertThat(
                        batch.handle((done, failure) -> failure != null).join())
                .isEqualTo(kind == 4));
    }

    private void assertEachOnce(long keys) {
        assertThat(node.sql("SELECT count(*), count(DISTINCT id) FROM t")).containsExactly(row(keys, keys));
    }

    private List<List<Object>> rows() {
        return node.sql("SELECT * FROM t ORDER BY ALL");
    }

    private static List<Change> keys(int from, int to, String value) {
        return IntStream.range(from, to)
                .mapToObj(id -> Change.upsert(id, value))
                .toList();
    }
}
