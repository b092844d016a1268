package dev.forebay.gateway.flight;

import static dev.forebay.gateway.flight.TestServer.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.client.ForebayClient;
import dev.forebay.client.Transaction;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.error.ErrorCode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TransactionTest {
    @RegisterExtension
    static final TestServer SERVER = new TestServer();

    private final ForebayClient client = SERVER.client();

    @Test
    void twoTablesChangeTogether() {
        client.execute("CREATE TABLE accounts (id BIGINT PRIMARY KEY, balance BIGINT)");
        client.execute("CREATE TABLE transfers (source BIGINT, target BIGINT, amount BIGINT)");

        try (Transaction transfer = client.beginTransaction("teller-1")) {
            transfer.upsert("accounts", 1L, 70L);
            transfer.upsert("accounts", 2L, 130L);
            transfer.upsert("transfers", 1L, 2L, 30L);
            transfer.commit();
        }
        try (Transaction abandoned = client.beginTransaction("teller-1")) {
            abandoned.delete("accounts", 1L);
        }

        assertThat(SERVER.rows("SELECT balance, amount FROM accounts, transfers ORDER BY id"))
                .containsExactly(List.of(70L, 30L), List.of(130L, 30L));
    }

    @Test
    void aRestoredSinkCommitsWhatItsCheckpointHoldsAndAbortsTheRest() {
        client.execute("CREATE TABLE sunk (id BIGINT)");
        List<String> ids = new ArrayList<>();
        for (long id = 0; id < 3; id++) {
            try (Transaction each = client.beginTransaction("sink-0")) {
                each.upsert("sunk", id);
                ids.add(each.prepare());
            }
        }
        Transaction zombie = client.beginTransaction("sink-0");
        zombie.upsert("sunk", 9L);
        List<String> checkpointed = ids.subList(0, 2);
        SERVER.restart();

        try (ForebayClient restored = ForebayClient.connect(SERVER.url())) {
            Transaction next = restored.beginTransaction("sink-0");
            checkpointed.forEach(restored::commitTransaction);
            restored.preparedTransactions("sink-0").forEach(restored::abortTransaction);
            next.upsert("sunk", 3L);
            next.commit();
        }

        assertFails(ErrorCode.FENCED, zombie::commit).hasMessageContaining("newer writer");
        assertFails(ErrorCode.FENCED, () -> client.beginTransaction("sink-0")).hasMessageContaining("sink-0");
        client.commitTransaction(ids.get(0));
        client.abortTransaction(ids.get(2));
        assertFails(ErrorCode.ABORTED, () -> client.commitTransaction(ids.get(2)))
                .hasMessageContaining("was aborted");
        assertThat(SERVER.rows("SELECT id FROM sunk ORDER BY id"))
                .containsExactly(List.of(0L), List.of(1L), List.of(3L));
    }

    @Test
    void rowsAndBatchesKeepTheirOrderAcrossRequestsAndARestart() {
        client.execute("CREATE TABLE wide (id BIGINT PRIMARY KEY, text VARCHAR)");
        try (Transaction large = client.beginTransaction("loader");
                VectorSchemaRoot batch = VectorSchemaRoot.create(
                        ArrowSchemas.of(client.table("wide").columns()), client.allocator())) {
            LongStream.range(0, 3000).forEach(id -> large.upsert("wide", id, "x".repeat(1000)));
            SERVER.restart();
            ((BigIntVector) batch.getVector(0)).setSafe(0, 2999);
            batch.setRowCount(1);
            large.write("default.WIDE", batch);
            large.delete("wide", 0L);
            assertThat(SERVER.count("wide")).isZero();
            large.commit();
            assertFails(ErrorCode.INVALID_ARGUMENT, () -> large.upsert("wide", 1L, ""))
                    .hasMessageContaining("no more rows");
            assertFails(ErrorCode.ALREADY_COMMITTED, large::abort).hasMessageContaining("is committed");
        }

        assertThat(SERVER.rows("SELECT count(*), count(text) FROM wide")).containsExactly(List.of(2999L, 2998L));
    }

    @Test
    void aRefusedRowAbortsAllOfIt() {
        client.execute("CREATE TABLE ordered (id BIGINT PRIMARY KEY, ts BIGINT) WITH ('ordering' = 'ts')");
        try (Transaction blind = client.beginTransaction("strict");
                Transaction misfit = client.beginTransaction("strict");
                Transaction good = client.beginTransaction("strict")) {
            blind.upsert("ordered", 1L, 1L);
            blind.delete("ordered", 2L);
            assertFails(ErrorCode.UNSUPPORTED, blind::prepare).hasMessageContaining("ordering column 'ts'");
            assertFails(ErrorCode.ABORTED, () -> client.commitTransaction(blind.id()))
                    .hasMessageContaining("aborted");

            misfit.upsert("ordered", 3L, 1L);
            assertFails(ErrorCode.INVALID_ROW, () -> misfit.upsert("ordered", "four", 1L));
            assertFails(ErrorCode.INVALID_ROW, misfit::commit).hasMessageContaining("column 'id'");

            good.upsert("ordered", 5L, 5L);
            good.upsert("ordered", 6L, 5L);
            good.deleteAt("ordered", 4L, 5L);
            good.deleteAt("ordered", 5L, 6L);
            good.commit();
        }
        assertThat(SERVER.rows("SELECT id FROM ordered")).containsExactly(List.of(5L));
    }

    @Test
    void aCommitWithNoAnswerIsNotCalledFailed() {
        try (ForebayClient hasty = ForebayClient.connect(SERVER.url(), Duration.ofMillis(100))) {
            String id = client.beginTransaction("empty").prepare();
            SERVER.stop();
            assertFails(ErrorCode.OUTCOME_UNKNOWN, () -> hasty.commitTransaction(id))
                    .hasMessageContaining("may or may not");
            SERVER.start();
            client.commitTransaction(id);
        }
    }

    @Test
    void badNamesIdsAndTimeOutsAreRefused() {
        assertFails(ErrorCode.INVALID_ARGUMENT, () -> client.beginTransaction(""))
                .hasMessageContaining("1 to 200");
        assertFails(ErrorCode.INVALID_ARGUMENT, () -> client.beginTransaction("x".repeat(201)))
                .hasMessageContaining("1 to 200");
        assertFails(ErrorCode.INVALID_ARGUMENT, () -> client.beginTransaction("x", Duration.ofDays(2)))
                .hasMessageContaining("24 hours");
        assertFails(ErrorCode.INVALID_ARGUMENT, () -> client.beginTransaction("x", Duration.ofDays(-2)))
                .hasMessageContaining("above 0");
        assertFails(ErrorCode.INVALID_ARGUMENT, () -> client.commitTransaction("17"))
                .hasMessageContaining("not the id");
        assertFails(ErrorCode.NOT_FOUND, () -> client.abortTransaction("17-3fa4c2d09b1e7785"))
                .hasMessageContaining("unknown");
    }
}
