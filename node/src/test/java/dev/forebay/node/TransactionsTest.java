package dev.forebay.node;

import static dev.forebay.node.SimulatedNode.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.forebay.master.state.Decision;
import dev.forebay.master.topology.Group;
import dev.forebay.master.transactions.Ending;
import dev.forebay.master.transactions.TransactionChange;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.TransactionId;
import dev.forebay.model.service.TransactionService;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.Micros;
import dev.forebay.node.SimulatedNode.Change;
import dev.forebay.tableserver.HeldCut;
import dev.forebay.tableserver.PinnedTable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TransactionsTest {
    private static final UUID WRITER = UUID.randomUUID();
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @TempDir
    Path folder;

    private SimulatedNode node;
    private TableDefinition keyed;
    private TableDefinition appended;

    @BeforeEach
    void start() {
        node = new SimulatedNode(folder, 1, SimulatedNode.ROOMY);
        keyed = node.create("k", "(id INT PRIMARY KEY, v VARCHAR) WITH ('shards' = '2')");
        appended = node.create("a", "(id INT, v VARCHAR) WITH ('shards' = '1')");
    }

    @AfterEach
    void stop() {
        node.close();
    }

    @Test
    void rowsGetTheirOffsetsAndOneCommitNumberWhenTheyCommit() {
        TransactionId id = begin();
        write(id, appended, 0, Change.upsert(1, "sealed"));
        node.node().checkpoint();
        node.write(appended, Change.upsert(0, "plain"));
        write(id, appended, 1, Change.upsert(2, "logged"));
        write(id, appended, 0, Change.upsert(1, "sealed"));
        assertFails(
                ErrorCode.OUT_OF_SEQUENCE, "its next must be 2", () -> write(id, appended, 3, Change.upsert(9, "")));
        assertFails(
                ErrorCode.OUT_OF_SEQUENCE,
                "holds 2 of its batches, not 3",
                () -> service().prepare(id, Map.of(appended.id(), 3)));
        assertFails(
                ErrorCode.INVALID_ARGUMENT, "is not prepared", () -> service().commit(id));
        service().prepare(id, Map.of(appended.id(), 2));
        node.sql("CALL flush('a')");
        assertThat(node.count("a")).isEqualTo(1);

        service().commit(id);

        List<List<Object>> changes = node.sql("SELECT id, _offset, _commit FROM a$changes ORDER BY _offset");
        Object commit = changes.get(1).get(2);
        assertThat(changes.subList(1, 3)).containsExactly(row(1, 1L, commit), row(2, 2L, commit));
        node.crashAndRestart();
        service().commit(id);
        assertFails(
                ErrorCode.ALREADY_COMMITTED, "is committed", () -> write(id, appended, 0, Change.upsert(1, "late")));
        assertFails(ErrorCode.ALREADY_COMMITTED, "is committed", () -> service().abort(id));
        assertThat(node.sql("SELECT id, _offset, _commit FROM a$changes ORDER BY _offset"))
                .isEqualTo(changes);
    }

    @Test
    void aPowerCutAtAnyStepLeavesAllOrNone() {
        long committed = 0;
        boolean reachedTheEnd = false;
        for (int operations = 0; !reachedTheEnd; operations += 2) {
            TransactionId id = begin();
            boolean prepared = false;
            node.disk().crashAfter(operations);
            try {
                write(id, keyed, 0, Change.upsert(operations, "v"));
                node.node().checkpoint();
                write(id, appended, 0, Change.upsert(operations, "v"));
                service().prepare(id, Map.of(keyed.id(), 1, appended.id(), 1));
                prepared = true;
                // The decision alone, since a commit would wait for tables that have lost their power.
                node.node()
                        .decisions()
                        .decide(new Decision.OfTransactions(new TransactionChange.Commit(id, Micros.of(node.now()))));
                await().atMost(PATIENCE)
                        .pollInterval(Duration.ofMillis(2))
                        .until(() -> node.disk().hasCrashed()
                                || node.node()
                                        .decisions()
                                        .state()
                                        .transactions()
                                        .unapplied()
                                        .isEmpty());
                reachedTheEnd = !node.disk().hasCrashed();
            } catch (ForebayException failure) {
                assertThat(node.disk().hasCrashed()).as(failure.getMessage()).isTrue();
            }
            node.crashAndRestart();
            assertThat(rowsIn(keyed)).isEqualTo(rowsIn(appended));
            if (prepared) {
                service().commit(id);
                committed++;
            } else {
                service().abort(id);
            }
            assertThat(List.of(rowsIn(keyed), rowsIn(appended))).containsOnly(committed);
        }
        assertThat(committed).isGreaterThan(1);
        assertThat(node.count("k JOIN a USING (id)")).isEqualTo(committed);
    }

    @Test
    void aCommitDuringASealKeepsItsRowsWhenTheLogIsCut() {
        CompletableFuture<Void> released = new CompletableFuture<>();
        TransactionId id = prepared(1, "v");
        node.cutPower();
        // After a replay the rows are in the log alone.
        node.startStalling(folder.resolve("warehouse/default"), released);
        CompletableFuture<Void> sealed = new CompletableFuture<>();
        Thread sealing = new Thread(() -> sealed.completeAsync(
                        () -> {
                            node.node().checkpoint();
                            return null;
                        },
                        Runnable::run)
                .join());
        try {
            sealing.start();
            await().atMost(PATIENCE).until(() -> sealing.getState() == Thread.State.WAITING);
            service().commit(id);
        } finally {
            released.complete(null);
        }
        sealed.join();

        String changes =
                "SELECT id, _offset, _commit FROM a$changes UNION ALL SELECT id, _offset, _commit FROM k$changes";
        List<List<Object>> before = node.sql(changes);
        node.crashAndRestart();
        assertThat(node.sql(changes)).hasSize(2).containsExactlyInAnyOrderElementsOf(before);
    }

    @Test
    void aNewerWriterAbortsOpenTransactionsAndLeavesPreparedOnes() {
        TransactionId prepared = prepared(1, "kept");
        TransactionId open = begin();
        write(open, keyed, 0, Change.upsert(2, "lost"));

        service().begin("sink", UUID.randomUUID(), false, PATIENCE);
        node.crashAndRestart();

        assertFails(ErrorCode.FENCED, "newer writer", () -> write(open, keyed, 1, Change.upsert(3, "lost")));
        assertFails(ErrorCode.FENCED, "newer writer", () -> service().prepare(open, Map.of(keyed.id(), 1)));
        assertFails(ErrorCode.FENCED, "the name 'sink'", this::begin);
        assertThat(service().prepared("sink")).containsExactly(prepared);
        service().commit(prepared);
        assertThat(node.sql("SELECT v FROM k")).containsExactly(row("kept"));
    }

    @Test
    void abandonedTransactionsTimeOutAndPreparedOnesMuchLater() {
        TransactionId open = begin();
        TransactionId prepared = prepared(1, "v");

        advanceUntil(Duration.ofDays(6), open, Optional.of(Ending.TIMED_OUT));
        assertFails(ErrorCode.ABORTED, "timed out", () -> service().prepare(open, Map.of()));
        assertThat(service().prepared("sink")).containsExactly(prepared);

        advanceUntil(Duration.ofDays(2), prepared, Optional.of(Ending.TIMED_OUT));
        TransactionId later = prepared(2, "v");
        assertFails(ErrorCode.ABORTED, "timed out", () -> service().commit(prepared));
        assertFails(
                ErrorCode.NOT_FOUND,
                "unknown",
                () -> service().commit(new TransactionId(later.number(), later.nonce() + 1)));
        service().abort(prepared);

        advanceUntil(Duration.ofDays(8), prepared, Optional.empty());
        assertFails(ErrorCode.NOT_FOUND, "too long ago", () -> service().commit(prepared));
        assertThat(node.count("k")).isZero();
    }

    @Test
    void aPreparedTransactionOutlastsChangesToItsTables() {
        TransactionId id = prepared(1, "v");
        TransactionId open = begin();
        write(open, appended, 0, Change.upsert(2, "v"));

        assertFails(
                ErrorCode.CONFLICT,
                "prepared transaction",
                () -> node.node().catalog().detach(keyed.name()));
        node.sql("ALTER TABLE k ADD COLUMN extra INT");
        node.node().checkpoint();
        node.sql("ALTER TABLE k RENAME COLUMN v TO w");
        node.sql("INSERT OVERWRITE k VALUES (5, 'new', 5)");
        node.sql("DROP TABLE a");
        node.create("a", "(id INT, v VARCHAR)");

        assertFails(ErrorCode.NOT_FOUND, "was dropped", () -> service().prepare(open, Map.of(appended.id(), 1)));
        service().commit(id);
        node.sql("CALL flush('k')");
        assertThat(node.sql("SELECT id, w, extra FROM k ORDER BY id"))
                .containsExactly(row(1, "v", null), row(5, "new", 5));
        assertThat(node.count("a")).isZero();
    }

    @Test
    void aPurgeLeavesNothingOfAbortedTransactions(@TempDir Path scratch) throws Exception {
        String secret = "secret-".repeat(8);
        TransactionId waiting = prepared(0, "kept");
        for (int nth = 0; nth < 2; nth++) {
            node.node().checkpoint();
            write(begin(), keyed, 0, Change.upsert(nth, secret));
        }
        assertThat(DecodedFiles.holding(secret, folder, scratch))
                .anyMatch(file -> file.endsWith(".changes"))
                .anyMatch(file -> file.endsWith(".wal"));

        service().begin("sink", UUID.randomUUID(), false, PATIENCE);
        node.sql("CALL purge('k')");

        assertThat(DecodedFiles.holding(secret, folder, scratch)).isEmpty();
        service().commit(waiting);
        assertThat(node.sql("SELECT v FROM k")).containsExactly(row("kept"));
    }

    @Test
    void aHeldCutIsPinnedAtAnyLaterDecision() {
        try (HeldCut early = node.node().shards().hold(List.of(appended));
                HeldCut late = node.node().shards().hold(List.of(appended))) {
            service().commit(prepared(1, "v"));
            long between = node.node().decisions().state().decided();
            service().commit(prepared(2, "v"));

            try (PinnedTable none = early.pin(early.decided()).get(0);
                    PinnedTable first = late.pin(between).get(0)) {
                assertThat(List.of(none.position().offset(0), first.position().offset(0)))
                        .containsExactly(0L, 1L);
            }
        }
    }

    @Test
    void aLedgersTotalHoldsBesideSealsAndFlushes() {
        try (Ledger ledger = new Ledger(
                node.node(), node.create("debits", Ledger.COLUMNS), node.create("credits", Ledger.COLUMNS))) {
            for (int round = 0; round < 6; round++) {
                ledger.awaitProgress();
                node.node().checkpoint();
                node.sql("CALL flush('%s')".formatted(round % 2 == 0 ? "debits" : "credits"));
            }
        }
        long rows = node.count("debits");
        node.crashAndRestart();
        assertThat(List.of(node.count("debits"), node.count("credits"))).containsOnly(rows);
    }

    private TransactionService service() {
        return node.node().transactions();
    }

    private TransactionId begin() {
        return service().begin("sink", WRITER, true, TransactionService.DEFAULT_TIMEOUT);
    }

    private void write(TransactionId id, TableDefinition table, int sequence, Change... changes) {
        try (VectorSchemaRoot batch = node.batchOf(table, List.of(changes))) {
            service().write(id, table, batch, sequence);
        }
    }

    /** With this row for both tables. */
    private TransactionId prepared(Object... values) {
        TransactionId id = begin();
        write(id, keyed, 0, Change.upsert(values));
        write(id, appended, 0, Change.upsert(values));
        service().prepare(id, Map.of(keyed.id(), 1, appended.id(), 1));
        return id;
    }

    private long rowsIn(TableDefinition table) {
        Position end = node.node().owners().get(Group.FIRST).tables().end(table.id());
        return end.offsets().stream().mapToLong(Long::longValue).sum();
    }

    private void advanceUntil(Duration time, TransactionId id, Optional<Ending> ending) {
        node.advanceClock(time);
        await().atMost(PATIENCE)
                .until(() -> node.node()
                        .decisions()
                        .state()
                        .transactions()
                        .endingOf(id)
                        .equals(ending));
    }

    private static void assertFails(ErrorCode code, String message, ThrowingCallable call) {
        assertThatThrownBy(call)
                .hasMessageContaining(message)
                .isInstanceOfSatisfying(
                        ForebayException.class,
                        failure -> assertThat(failure.code()).isEqualTo(code));
    }
}
