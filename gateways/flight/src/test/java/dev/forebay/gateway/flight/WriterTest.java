package dev.forebay.gateway.flight;

import static dev.forebay.gateway.flight.TestServer.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.client.ForebayClient;
import dev.forebay.client.TableWriter;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.error.ErrorCode;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WriterTest {
    @RegisterExtension
    static final TestServer SERVER = new TestServer();

    private final ForebayClient client = SERVER.client();

    @Test
    void everyTypeComesBackAsItWasWritten() {
        client.execute("""
                CREATE TABLE typed (id INTEGER, a BOOLEAN, b TINYINT, c SMALLINT, d BIGINT, e FLOAT, f DOUBLE,
                  g DECIMAL(38,10), h VARCHAR, i JSON, j BLOB, k UUID, l DATE, m TIME, n TIMESTAMP, o TIMESTAMPTZ,
                  p VARCHAR[], q MAP(VARCHAR, INTEGER), r STRUCT(x INTEGER, y VARCHAR[]), PRIMARY KEY (id))""");
        Object[] full = {
            1,
            true,
            Byte.MIN_VALUE,
            Short.MAX_VALUE,
            Long.MIN_VALUE,
            Float.NaN,
            Double.NEGATIVE_INFINITY,
            new BigDecimal("-9999999999999999999999999999.9999999999"),
            "é\0😀",
            "{\"a\":1}",
            new byte[] {0, -1},
            new UUID(-1, 7),
            LocalDate.of(1, 1, 1),
            LocalTime.of(23, 59, 59, 999_999_000),
            LocalDateTime.of(1969, 12, 31, 23, 59, 59, 1000),
            Instant.parse("9999-12-31T23:59:59.999999Z"),
            Arrays.asList("", null),
            Map.of("k", 1),
            Map.of("x", 1, "y", List.of())
        };
        Object[] nulls = new Object[full.length];
        nulls[0] = 2;
        try (TableWriter writer = client.writer("typed")) {
            for (int round = 0; round < 300; round++) {
                writer.upsert(round % 3 == 0 ? full : nulls);
            }
        }
        assertThat(client.get("typed", 1).orElseThrow().values().toArray()).isEqualTo(full);
        assertThat(client.get("typed", 2).orElseThrow().values().toArray()).isEqualTo(nulls);
    }

    @Test
    void aBadRowIsRefusedAloneAndLeavesNoTrace() {
        client.execute(
                "CREATE TABLE strict (id INTEGER, tags VARCHAR[], name VARCHAR, n TINYINT NOT NULL, PRIMARY KEY (id))");
        try (TableWriter writer = client.writer("strict")) {
            for (int id = 0; id < 50; id++) {
                writer.upsert(id, null, null, 1);
                assertFails(ErrorCode.INVALID_ROW, () -> writer.upsert(-1, List.of("left"), "over", 300))
                        .hasMessageContainingAll("strict", "'n'", "300");
            }
            assertFails(ErrorCode.INVALID_ROW, () -> writer.upsert(-1, null, null, null))
                    .hasMessage("Table strict, column 'n' cannot be NULL");
            assertFails(ErrorCode.INVALID_ROW, () -> writer.upsert(-1)).hasMessageContaining("has 4 columns");
            assertFails(ErrorCode.INVALID_ROW, () -> writer.delete(1, 2)).hasMessageContaining("has 1 key columns");
            assertFails(ErrorCode.INVALID_ROW, () -> writer.deleteAt(5, 1)).hasMessageContaining("no ordering column");
            assertFails(ErrorCode.LIMIT_EXCEEDED, () -> writer.upsert(-1, null, "€".repeat(12 << 20), 1))
                    .hasMessageContaining("over the limit of 32 MiB");
            writer.upsert(50, null, null, 1);
        }
        assertThat(SERVER.rows("SELECT count(*), min(id), count(tags), count(name) FROM strict"))
                .containsExactly(List.of(51L, 0, 0L, 0L));
    }

    @Test
    void deletesFollowTheOrderingColumnOnlyWhenGivenAValue() {
        client.execute("CREATE TABLE ordered (id INTEGER, v BIGINT, PRIMARY KEY (id)) WITH ('ordering' = 'v')");
        try (TableWriter writer = client.writer("ordered")) {
            for (int id = 1; id <= 3; id++) {
                writer.upsert(id, 10);
            }
            writer.deleteAt(9, 1);
            writer.deleteAt(10, 2);
            writer.delete(3);
        }
        assertThat(SERVER.rows("SELECT id FROM ordered")).containsExactly(List.of(1));
    }

    @Test
    void batchesAndRowsKeepTheirOrderAndABatchMayBeReusedAtOnce() {
        client.execute("CREATE TABLE mixed (id INTEGER, v INTEGER, PRIMARY KEY (id))");
        try (TableWriter writer = client.writer("mixed");
                VectorSchemaRoot batch =
                        VectorSchemaRoot.create(ArrowSchemas.forWrite(writer.table()), client.allocator())) {
            for (int id = 0; id < 200; id++) {
                writer.upsert(id, -1);
                ((IntVector) batch.getVector(0)).setSafe(0, id);
                ((IntVector) batch.getVector(1)).setSafe(0, id);
                ((BitVector) batch.getVector(2)).setSafe(0, id % 2);
                batch.setRowCount(1);
                writer.write(batch);
            }
            batch.getVector(0).setNull(0);
            assertFails(ErrorCode.INVALID_ROW, () -> writer.write(batch))
                    .hasMessage("Table mixed, column 'id' cannot be NULL (row 1 of the batch)");
            assertFails(
                            ErrorCode.INVALID_ROW,
                            () -> writer.write(VectorSchemaRoot.of(batch.getVector(1), batch.getVector(0))))
                    .hasMessageContaining("Column 1 of a batch for table mixed must be id");
        }
        assertThat(SERVER.rows("SELECT count(*), bool_and(id = v AND id % 2 = 0) FROM mixed"))
                .containsExactly(List.of(100L, true));
    }

    @Test
    void threadsShareAWriterAcrossRestartsWithNoRowLostDoubledOrReordered() {
        client.execute("CREATE TABLE events (thread INTEGER, n INTEGER) WITH ('shards' = '1')");
        AtomicBoolean stop = new AtomicBoolean();
        AtomicLong written = new AtomicLong();
        try (TableWriter writer = client.writer("events")) {
            List<CompletableFuture<Void>> threads = IntStream.range(0, 3)
                    .mapToObj(thread -> CompletableFuture.runAsync(
                            () -> {
                                for (int n = 0; !stop.get(); n++) {
                                    CompletableFuture<Void> stored = writer.upsert(thread, n);
                                    written.incrementAndGet();
                                    if (n % 500 == 0) {
                                        stored.join();
                                    }
                                }
                            },
                            task -> new Thread(task).start()))
                    .toList();
            for (int restarts = 0; restarts < 3; restarts++) {
                long before = written.get();
                TestServer.awaitTrue(() -> written.get() > before + 5000);
                SERVER.restart();
            }
            stop.set(true);
            threads.forEach(CompletableFuture::join);
        }
        assertThat(SERVER.rows("""
                        SELECT count(*), bool_and(n = place) FROM (
                          SELECT n, row_number() OVER (PARTITION BY thread ORDER BY _offset) - 1 AS place
                          FROM "events$changes")""")).containsExactly(List.of(written.get(), true));
    }

    @Test
    void aBatchThatTheServerRefusesStopsTheWriterThere() {
        client.execute("CREATE TABLE documents (body JSON)");
        TableWriter writer = client.writer("documents");
        CompletableFuture<Void> before = writer.upsert("1");
        try (VectorSchemaRoot batch =
                VectorSchemaRoot.create(ArrowSchemas.of(writer.table().columns()), client.allocator())) {
            ((VarCharVector) batch.getVector(0)).setSafe(0, "{oops".getBytes(UTF_8));
            batch.setRowCount(1);
            assertFails(ErrorCode.INVALID_ROW, writer.write(batch)::join).hasMessageContaining("{oops");
        }
        assertThat(before).isCompleted();
        assertFails(ErrorCode.INVALID_ROW, () -> writer.upsert("2")).hasMessageContaining("{oops");
        assertFails(ErrorCode.INVALID_ROW, writer::close).hasMessageContaining("{oops");
        assertThat(SERVER.count("documents")).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTableThatTookTheNameGetsNothing(boolean reconnect) {
        String table = "reborn_" + reconnect;
        client.execute("CREATE TABLE " + table + " (n INTEGER)");
        TableWriter writer = client.writer(table);
        writer.upsert(1).join();
        client.execute("DROP TABLE " + table);
        client.execute("CREATE TABLE " + table + " (n INTEGER)");
        if (reconnect) {
            SERVER.restart();
        }
        writer.upsert(2);
        assertFails(ErrorCode.NOT_FOUND, writer::close).hasMessageContaining(table);
        assertThat(SERVER.count(table)).isZero();
    }

    @Test
    void closingTheClientFlushesItsWriters() {
        client.execute("CREATE TABLE forgotten (n INTEGER)");
        TableWriter writer;
        try (ForebayClient own = ForebayClient.connect(SERVER.url())) {
            writer = own.writer("forgotten");
            writer.upsert(1);
        }
        assertThat(SERVER.count("forgotten")).isEqualTo(1);
        assertFails(ErrorCode.CANCELLED, () -> writer.upsert(2)).hasMessage("The writer is closed");
    }
}
