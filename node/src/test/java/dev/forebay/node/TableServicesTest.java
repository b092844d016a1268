package dev.forebay.node;

import static dev.forebay.node.SimulatedNode.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.forebay.model.service.TableServices;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import dev.forebay.tableserver.PinnedTable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableServicesTest {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final String MANUAL = "'flush.interval' = '1d'";

    private Path folder;
    private SimulatedNode node;

    @BeforeEach
    void start(@TempDir Path temporary) {
        folder = temporary;
        node = new SimulatedNode(folder, 1, SimulatedNode.ROOMY);
    }

    @AfterEach
    void stop() {
        node.close();
    }

    private TableServices services() {
        return node.node().services();
    }

    private void assertRefused(String statement, String... words) {
        assertThatThrownBy(() -> node.sql(statement)).hasMessageContainingAll(words);
    }

    private long groups(String table, String where) {
        return node.count("(SELECT DISTINCT partition, file_id FROM \"%s$files\" WHERE %s)".formatted(table, where));
    }

    private int bucketsOption(String table) {
        return node.node().catalog().table(TableName.of(table)).options().buckets();
    }

    /** Runs a statement while rows of new keys, from 1,000,000 on, are written and flushed. Gives their number. */
    private long underAStream(TableDefinition table, String statement, Function<Long, SimulatedNode.Change> rowOf) {
        CompletableFuture<Void> call = CompletableFuture.runAsync(() -> node.sql(statement));
        long written = 0;
        do {
            node.write(table, rowOf.apply(1_000_000 + written++));
            services().flush(table);
        } while (!call.isDone());
        call.join();
        return written;
    }

    @Test
    void aRescaleEndsUnderAStreamAndKeepsOneRowForEachKey() {
        TableDefinition table = node.create(
                "t", "(id BIGINT, p BIGINT, v BIGINT, PRIMARY KEY (id, p)) PARTITIONED BY (p) WITH ('buckets' = '2')");
        node.sql("INSERT INTO t SELECT i, i % 3, 1 FROM range(900) r(i)");
        node.sql("CALL flush('t')");

        long streamed = underAStream(table, "CALL rescale('t', 8)", id -> SimulatedNode.Change.upsert(id, id % 3, 2L));
        node.sql("INSERT INTO t SELECT i, i % 3, 2 FROM range(900) r(i)");
        node.sql("CALL flush('t')");
        node.crashAndRestart();

        assertThat(node.sql("SELECT count(*), min(v) FROM t")).containsExactly(row(900 + streamed, 2L));
        assertThat(groups("t", "true")).isEqualTo(24);
        assertThat(bucketsOption("t")).isEqualTo(8);
        assertThat(node.node().catalog().table(table.name()).shards()).isEqualTo(2);
    }

    @Test
    void onePartitionCanBeRescaledAlone() {
        TableDefinition table =
                node.create("t", "(id INT, p INT, PRIMARY KEY (id, p)) PARTITIONED BY (p) WITH ('buckets' = '2')");
        node.sql("INSERT INTO t SELECT i, i % 2 FROM range(400) r(i)");

        services().rescale(table, 4, Optional.of("p=1"));

        assertThat(List.of(groups("t", "partition = 'p=0'"), groups("t", "partition = 'p=1'")))
                .containsExactly(2L, 4L);
        assertThat(bucketsOption("t")).isEqualTo(2);
        assertThatThrownBy(() -> services().rescale(table, 4, Optional.of("p=7")))
                .hasMessageContaining("no partition 'p=7'");
    }

    @Test
    void aRescaleThatCannotWorkIsRefusedByName() {
        node.create("t", "(id INT PRIMARY KEY) WITH ('buckets' = '4')");
        node.create("log", "(id INT)");

        assertRefused("CALL rescale('log', 8)", "log", "no primary key");
        assertRefused("CALL rescale('t', 6)", "multiple of its 4 buckets");
        assertRefused("CALL rescale('t', 2)", "only be split");
        assertRefused("CALL rescale('t', 0)", "only be split");
        assertRefused("CALL rescale('t', 8192)", "limit is 4096");
    }

    @Test
    void aCrashInTheMiddleOfARescaleLeavesARightTableThatASecondCallFinishes() {
        for (int operations : List.of(10, 45, 90)) {
            String name = "t" + operations;
            node.create(name, "(id INT, p INT, v INT, PRIMARY KEY (id, p)) PARTITIONED BY (p) WITH ('buckets' = '1')");
            node.sql("INSERT INTO %s SELECT i, i %% 3, 1 FROM range(90) r(i)".formatted(name));
            node.sql("CALL flush('%s')".formatted(name));
            node.disk().crashAfter(operations);
            assertRefused("CALL rescale('%s', 2)".formatted(name), "crashed");
            node.crashAndRestart();

            node.sql("INSERT INTO %s SELECT i, i %% 3, 2 FROM range(90) r(i)".formatted(name));
            node.sql("CALL flush('%s')".formatted(name));
            assertThat(node.sql("SELECT count(*), min(v) FROM " + name)).containsExactly(row(90L, 2));
            node.sql("CALL rescale('%s', 2)".formatted(name));

            assertThat(node.sql("SELECT count(*), min(v) FROM " + name)).containsExactly(row(90L, 2));
            assertThat(groups(name, "true")).isEqualTo(6);
        }
    }

    @Test
    void clusteringJoinsSmallFilesAndEndsUnderAStream() {
        TableDefinition table = node.create("t", "(id BIGINT) WITH ('shards' = '1', " + MANUAL + ")");
        for (long id = 0; id < 4; id++) {
            node.write(table, SimulatedNode.Change.upsert(id));
            services().flush(table);
        }

        long streamed = underAStream(table, "CALL cluster('t')", SimulatedNode.Change::upsert);
        node.sql("CALL cluster('t')");

        assertThat(node.count("t")).isEqualTo(4 + streamed);
        assertThat(groups("t", "true")).isEqualTo(1);
        assertThat(node.sql(
                        "SELECT DISTINCT state, workers[1] FROM system.jobs WHERE kind = 'cluster' AND attempts > 0"))
                .contains(row("done", "server"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"PRIMARY KEY", ""})
    void aRenameHasTheFilesRewrittenWithNoFurtherWrite(String key) {
        node.create("t", "(id INT %s, old INT) WITH ('shards' = '1')".formatted(key));
        node.sql("INSERT INTO t VALUES (1, 2)");
        node.sql("CALL flush('t')");

        node.sql("ALTER TABLE t RENAME COLUMN old TO fresh");

        await().atMost(PATIENCE).until(() -> node.metric("compactions_total") + node.metric("clusterings_total") == 1);
        assertThat(node.sql("SELECT fresh FROM t")).containsExactly(row(2));
    }

    @Test
    void partitionsExpireWithNoCall() {
        node.create("t", "(id INT, d DATE, PRIMARY KEY (id, d)) PARTITIONED BY (d) WITH ('ttl' = '3d')");
        node.sql("INSERT INTO t VALUES (1, current_date), (2, current_date + 30)");

        node.sql("CALL flush('t')");
        node.advanceClock(Duration.ofDays(6));

        await().atMost(PATIENCE).until(() -> node.sql("SELECT id FROM t").equals(List.of(row(2))));
    }

    @ParameterizedTest
    @ValueSource(strings = {"PRIMARY KEY", ""})
    void aPurgeEndsUnderAStreamAndLeavesNoFileFromBefore(String key) throws IOException {
        TableDefinition table = node.create("t", "(id BIGINT %s, v VARCHAR) WITH ('shards' = '1')".formatted(key));
        node.sql("INSERT INTO t VALUES (1, 'secret'), (2, 'kept')");
        node.sql("CALL flush('t')");
        String holder = (String) node.sql("SELECT path FROM \"t$files\"").get(0).get(0);
        Path file = folder.resolve("warehouse/default/t").resolve(holder);
        assertThat(file).exists();
        node.sql("DELETE FROM t WHERE id = 1");

        long streamed = underAStream(table, "CALL purge('t')", id -> SimulatedNode.Change.upsert(id, "kept"));

        assertThat(file).doesNotExist();
        assertThat(node.count("t")).isEqualTo(1 + streamed);
        assertThat(node.count("\"t$changes\" WHERE v = 'secret'")).isZero();
    }

    @Test
    void aPurgeWaitsForAReadOfTheOldFilesWhileFlushesGoOn() {
        TableDefinition table = node.create("t", "(id INT PRIMARY KEY)");
        node.sql("INSERT INTO t VALUES (1), (2)");
        node.sql("CALL flush('t')");
        CompletableFuture<Void> purge;
        try (PinnedTable read = node.node().shards().pin(List.of(table)).get(0)) {
            node.sql("DELETE FROM t WHERE id = 1");
            purge = CompletableFuture.runAsync(() -> services().purge(table));
            await().atMost(PATIENCE).until(() -> node.metric("compactions_total") == 1);
            node.sql("INSERT INTO t VALUES (3)");
            node.sql("CALL flush('t')");
            assertThat(purge).isNotDone();
        }
        purge.join();

        assertThat(node.count("t")).isEqualTo(2);
    }

    @Test
    void anAdoptedTableIsFollowedButNeverRewritten(@TempDir Path elsewhere) {
        try (SimulatedNode owner = new SimulatedNode(elsewhere, 2, SimulatedNode.ROOMY)) {
            owner.create("source", "(id INT)");
            owner.sql("INSERT INTO source VALUES (1)");
            owner.sql("CALL flush('source')");
            node.sql("CALL adopt('t', '%s')".formatted(elsewhere.resolve("warehouse/default/source")));

            owner.sql("INSERT INTO source VALUES (2)");
            owner.sql("CALL flush('source')");

            await().atMost(PATIENCE).until(() -> node.count("t") == 2 && node.metric("outside_commits_total") > 0);
            for (String call :
                    List.of("compact('t')", "cluster('t')", "purge('t')", "rescale('t', 8)", "savepoint('t', 's')")) {
                assertRefused("CALL " + call, "table t", "adopted", "CALL upgrade");
            }
            node.sql("CALL flush('t')");
        }
    }

    @Test
    void aSavepointHoldsAllThatWasAcknowledgedAndKeepsAPurgeFromStarting() {
        TableDefinition table = node.create("t", "(id INT PRIMARY KEY) WITH (" + MANUAL + ")");
        node.sql("INSERT INTO t VALUES (1), (2)");

        assertThat(services().savepoint(table, "before").position().total()).isEqualTo(2);
        assertRefused("CALL purge('t')", "savepoint 'before'");
        assertThat(services().jobs()).noneMatch(job -> job.kind().equals("purge"));
        assertThatThrownBy(() -> services().savepoint(table, "")).hasMessageContaining("savepoint name");

        services().dropSavepoint(table, "before");
        node.sql("CALL purge('t')");
        assertThat(services().jobs())
                .anyMatch(job -> job.kind().equals("purge") && job.state().equals("done"));
    }
}
