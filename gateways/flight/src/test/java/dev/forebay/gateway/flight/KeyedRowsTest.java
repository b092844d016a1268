package dev.forebay.gateway.flight;

import static dev.forebay.gateway.flight.TestServer.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.client.Delivery;
import dev.forebay.client.ForebayClient;
import dev.forebay.client.Row;
import dev.forebay.client.TableWriter;
import dev.forebay.client.Transaction;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.service.AtomicWrite;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.KeyPrefix;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.arrow.flight.AsyncPutListener;
import org.apache.arrow.flight.FlightClient;
import org.apache.arrow.flight.FlightDescriptor;
import org.apache.arrow.flight.Location;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Look-ups of many keys, and writes of only some columns. */
class KeyedRowsTest {
    @RegisterExtension
    static final TestServer SERVER = new TestServer();

    @Test
    void manyKeysAndAPrefixAreLookedUp() {
        ForebayClient client = SERVER.client();
        client.execute(
                "CREATE TABLE visits (site INT, page VARCHAR, PRIMARY KEY (site, page)) WITH ('key-index' = 'always')");
        client.execute("INSERT INTO visits VALUES (1, '/a/2'), (1, '/a/1'), (1, '/b'), (2, '/a/3')");

        List<Optional<Row>> rows = client.getAll("visits", List.of(List.of(3, "/a"), List.of(1, "/b")));
        KeyPrefix under = new KeyPrefix(List.of(1), Optional.of("/a/"), Optional.empty(), 100);
        List<Row> pages = client.withPrefix("visits", under).toList();

        assertThat(rows).map(row -> row.map(Row::toString).orElse("")).containsExactly("", "{site=1, page=/b}");
        assertThat(pages).map(row -> row.get("page")).containsExactly("/a/1", "/a/2");
        assertThat(client.getAll("visits", List.of())).isEmpty();
        assertFails(ErrorCode.INVALID_ARGUMENT, () -> client.get("visits", 1, null))
                .hasMessageContaining("none of them null");
        assertFails(
                        ErrorCode.LIMIT_EXCEEDED,
                        () -> client.getAll("visits", Collections.nCopies(10_001, List.of(1, ""))))
                .hasMessageContaining("10000 keys");
    }

    @Test
    void aLookUpSeesTheWritesThatTheIndexStillLacks() {
        ForebayClient client = SERVER.client();
        client.execute(
                "CREATE TABLE busy (k BIGINT PRIMARY KEY, v BIGINT) WITH ('key-index' = 'always', 'ordering' = 'v')");
        for (long round = 1; round <= 4; round++) {
            client.execute(
                    "INSERT INTO busy SELECT range %% 20000, %d + range FROM range(60000)".formatted(round * 100_000));
            for (long key = round; key < 20_000; key += 1999) {
                assertThat(client.get("busy", key).orElseThrow().get("v")).isEqualTo(round * 100_000 + 40_000 + key);
            }
        }
    }

    @Test
    void everyKindOfWriteLeavesTheOtherStreamsColumnsAlone() throws Exception {
        ForebayClient client = SERVER.client();
        TableDefinition table = createWide("profiles");
        client.execute("INSERT INTO profiles SELECT range, 0, ['kept'] FROM range(1, 9)");
        try (TableWriter writer = client.writer(table, Delivery.EXACTLY_ONCE, "web");
                Transaction transaction = client.beginTransaction("partial");
                AtomicWrite atomic = client.beginWrite(table, null, "web");
                VectorSchemaRoot batch = batchOf(table, "clicks", "id")) {
            writer.upsertColumns(Map.of("id", 1, "clicks", 1));
            writer.write(fill(batch, 2));
            writer.flush();
            transaction.upsertColumns("profiles", Map.of("ID", 3, "clicks", 3));
            transaction.write("profiles", fill(batch, 4));
            transaction.commit();
            atomic.add(fill(batch, 5));
            atomic.commit();
            putByPath("profiles", fill(batch, 6));

            Map<String, Object> withNull = new HashMap<>(Map.of("id", 8));
            withNull.put("clicks", null);
            writer.upsertColumns(withNull);
        }
        try (Connection jdbc = DriverManager.getConnection(
                        "jdbc:arrow-flight-sql://%s:%d?useEncryption=false".formatted(TestServer.HOST, SERVER.port()));
                PreparedStatement insert = jdbc.prepareStatement("INSERT INTO profiles (clicks, id) VALUES (?, ?)")) {
            insert.setInt(1, 7);
            insert.setInt(2, 7);
            insert.executeUpdate();
        }
        assertThat(SERVER.rows("SELECT list(clicks ORDER BY id), count(tags) FROM profiles"))
                .containsExactly(List.of(Arrays.asList(1, 2, 3, 4, 5, 6, 7, null), 8L));
    }

    @Test
    void aWriteThatNamesItsStreamHoldsNoOtherColumns() {
        ForebayClient client = SERVER.client();
        TableDefinition table = createWide("guarded");
        String foreign = "column 'clicks', which is not one of stream 'crm'";
        try (TableWriter writer = client.writer(table, Delivery.EXACTLY_ONCE, "crm");
                Transaction transaction = client.beginTransaction("named");
                AtomicWrite atomic = client.beginWrite(table, null, "crm");
                VectorSchemaRoot batch = fill(batchOf(table, "id", "clicks"), 1)) {
            transaction.nameStream("guarded", "crm");
            List.<ThrowableAssert.ThrowingCallable>of(
                            () -> writer.upsertColumns(Map.of("id", 1, "clicks", 1)),
                            () -> writer.upsert(1, null, null),
                            () -> writer.delete(1),
                            () -> writer.write(batch),
                            () -> transaction.write("guarded", batch),
                            () -> {
                                atomic.add(batch);
                                atomic.commit();
                            })
                    .forEach(write -> assertFails(ErrorCode.INVALID_ROW, write).hasMessageContaining(foreign));
            assertFails(ErrorCode.INVALID_ROW, () -> writer.upsertColumns(Map.of("tags", List.of())))
                    .hasMessageContaining("'id' cannot be NULL");
            assertFails(ErrorCode.INVALID_ROW, () -> writer.upsertColumns(Map.of("other", 1)))
                    .hasMessageContaining("no column 'other'");
        }
        assertFails(ErrorCode.INVALID_ARGUMENT, () -> client.writer(table, Delivery.EXACTLY_ONCE, "mail"))
                .hasMessageContaining("no stream 'mail'");
        assertThat(SERVER.count("guarded")).isZero();
    }

    private static TableDefinition createWide(String name) {
        SERVER.client()
                .execute("CREATE TABLE " + name + " (id INT PRIMARY KEY, clicks INT, tags VARCHAR[])"
                        + " WITH ('stream.web.columns' = 'clicks', 'stream.crm.columns' = 'tags')");
        return SERVER.client().table(name);
    }

    private static VectorSchemaRoot batchOf(TableDefinition table, String... columns) {
        return VectorSchemaRoot.create(
                ArrowSchemas.of(Stream.of(columns).map(table::column).toList()),
                SERVER.client().allocator());
    }

    private static VectorSchemaRoot fill(VectorSchemaRoot batch, int value) {
        batch.getFieldVectors().forEach(vector -> ((IntVector) vector).setSafe(0, value));
        batch.setRowCount(1);
        return batch;
    }

    private static void putByPath(String table, VectorSchemaRoot batch) throws InterruptedException {
        try (FlightClient stock = FlightClient.builder(
                        SERVER.client().allocator(), Location.forGrpcInsecure(TestServer.HOST, SERVER.port()))
                .build()) {
            FlightClient.ClientStreamListener put =
                    stock.startPut(FlightDescriptor.path(table), batch, new AsyncPutListener());
            put.putNext();
            put.completed();
            put.getResult();
        }
    }
}
