package dev.forebay.gateway.flight;

import static dev.forebay.gateway.flight.TestServer.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.client.ForebayClient;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.service.AtomicWrite;
import java.util.Collections;
import java.util.List;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AtomicWriteTest {
    @RegisterExtension
    static final TestServer SERVER = new TestServer();

    private final ForebayClient client = SERVER.client();

    @BeforeEach
    void createTable() {
        client.execute("DROP TABLE IF EXISTS t");
        client.execute("CREATE TABLE t (n INTEGER NOT NULL, padding VARCHAR)");
    }

    @Test
    void rowsAppearOnlyOnCommitAndOnceForAKey() {
        for (int attempt = 0; attempt < 2; attempt++) {
            try (AtomicWrite write = client.beginWrite("t", "file é 1")) {
                add(write, "n", "1", "2");
                add(write, "n", "3");
                assertThat(SERVER.count("t")).isEqualTo(3L * attempt);
                assertThat(write.commit()).isEqualTo(3);
                assertFails(ErrorCode.INVALID_ARGUMENT, write::commit).hasMessageContaining("already ended");
            }
        }
        assertThat(SERVER.count("t")).isEqualTo(3);
    }

    @Test
    void anEmptyWriteCommitsAndAnAbandonedOneStoresNothing() {
        try (AtomicWrite abandoned = client.beginWrite("t")) {
            add(abandoned, "n", "1");
        }
        try (AtomicWrite empty = client.beginWrite("t")) {
            assertThat(empty.commit()).isZero();
        }
        assertThat(SERVER.count("t")).isZero();
    }

    @Test
    void aBadRowIsCountedAcrossBatchesAndUndoesThemAll() {
        try (AtomicWrite write = client.beginWrite("t")) {
            add(write, "n", "1", "2");
            add(write, "n", "three");
            assertFails(ErrorCode.INVALID_ROW, write::commit).hasMessageContainingAll("row 3", "three");
        }
        assertThat(SERVER.count("t")).isZero();
    }

    @Test
    void aRestartBeforeTheCommitStoresNothing() {
        try (AtomicWrite write = client.beginWrite("t")) {
            add(write, "n", "1");
            SERVER.restart();
            assertThatThrownBy(write::commit).hasMessageContaining("Cannot reach Forebay");
        }
        assertThat(SERVER.count("t")).isZero();
    }

    @Test
    void aBatchLargerThanAMessageIsSplit() {
        client.execute("CREATE TABLE wide (padding VARCHAR)");
        try (AtomicWrite write = client.beginWrite("wide")) {
            add(write, "padding", Collections.nCopies(701, "x".repeat(100_000)).toArray(String[]::new));
            assertThat(write.commit()).isEqualTo(701);
        }
        assertThat(SERVER.rows("SELECT count(*), min(length(padding)) FROM wide"))
                .containsExactly(List.of(701L, 100_000L));
    }

    @Test
    void aRowLargerThanAMessageIsRefusedAndEndsTheWrite() {
        try (AtomicWrite write = client.beginWrite("t")) {
            assertFails(ErrorCode.LIMIT_EXCEEDED, () -> add(write, "padding", "x".repeat(64 << 20)))
                    .hasMessageContaining("over the limit of 64 MiB");
            assertFails(ErrorCode.INVALID_ARGUMENT, write::commit).hasMessageContaining("already ended");
        }
    }

    private void add(AtomicWrite write, String column, String... values) {
        try (VarCharVector vector = new VarCharVector(column, client.allocator())) {
            for (int row = 0; row < values.length; row++) {
                vector.setSafe(row, values[row].getBytes(UTF_8));
            }
            vector.setValueCount(values.length);
            write.add(VectorSchemaRoot.of(vector));
        }
    }
}
