package dev.forebay.gateway.flight;

import static dev.forebay.gateway.flight.TestServer.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.client.DirectWrite;
import dev.forebay.client.FolderAccess;
import dev.forebay.client.ForebayClient;
import dev.forebay.client.Row;
import dev.forebay.client.TableWriter;
import dev.forebay.client.Transaction;
import dev.forebay.client.split.FileAccess;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.direct.Effect;
import dev.forebay.model.direct.StagedFile;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.plan.ReadPlan;
import dev.forebay.model.plan.ReadRequest;
import dev.forebay.model.plan.Split;
import dev.forebay.model.service.AtomicWrite;
import dev.forebay.model.table.ColumnExpression;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.ColumnType.Scalar;
import dev.forebay.model.table.TableName;
import dev.forebay.model.table.TableSpec;
import dev.forebay.model.value.VectorValues;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Generated columns and new fields, through the Java client. */
class EventsTest {
    private static final LocalDateTime TEN = LocalDateTime.of(2025, 3, 1, 10, 30);
    private static final LocalDate DAY = TEN.toLocalDate();

    @RegisterExtension
    static final TestServer SERVER = new TestServer();

    private final ForebayClient client = SERVER.client();

    @Test
    void writersLeaveGeneratedColumnsOutAndDeleteByTheirValues() {
        client.execute(
                "CREATE TABLE taps (id INT, day AS ts::DATE, ts TIMESTAMP, odd AS id & 1 NOT NULL, PRIMARY KEY (id, day)) PARTITIONED BY (day) WITH ('ordering' = 'ts')");
        try (TableWriter writer = client.writer("taps");
                VectorSchemaRoot batch = batchOf("ts", Scalar.TIMESTAMP, 4, TEN.plusDays(1))) {
            writer.upsert(1, TEN);
            writer.upsert(2, DAY.minusYears(1), TEN, 9);
            writer.upsert(3, TEN);
            writer.deleteAt(TEN.plusDays(5), 3, DAY);
            writer.write(batch);
        }
        try (Transaction transaction = client.beginTransaction("taps")) {
            transaction.upsert("taps", 5, TEN);
            transaction.commit();
        }
        assertThat(SERVER.rows("SELECT id, day, odd FROM taps ORDER BY id"))
                .containsExactly(
                        List.of(1, DAY, 1), List.of(2, DAY, 0), List.of(4, DAY.plusDays(1), 0), List.of(5, DAY, 1));

        assertFails(
                        ErrorCode.UNSUPPORTED,
                        () -> client.createTable(
                                new TableSpec(
                                        TableName.of("forged"),
                                        List.of(new TableSpec.ColumnSpec(
                                                "g",
                                                Scalar.DOUBLE,
                                                true,
                                                new ColumnExpression("random()", List.of(), null))),
                                        List.of(),
                                        List.of(),
                                        Map.of()),
                                false))
                .hasMessageContaining("CREATE TABLE");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ", PRIMARY KEY (id, day)", ", PRIMARY KEY (id)"})
    void aReadPlanIsPrunedByTheInputOfItsPartitionColumn(String key) {
        String name = "planned" + key.length();
        client.execute(
                "CREATE TABLE %s (id INT, ts TIMESTAMP, day AS ts::DATE%s) PARTITIONED BY (day) WITH ('shards' = '1', 'flush.interval' = '1d')"
                        .formatted(name, key));
        client.execute("INSERT INTO %s VALUES (1, '2025-03-01 10:00'), (2, '2025-03-02 01:00'), (3, '2025-03-02 10:00')"
                .formatted(name));
        client.execute("CALL flush('%s')".formatted(name));
        client.execute("INSERT INTO %s VALUES (4, '2025-03-02 11:00'), (5, '2025-03-03 10:00'), (6, '2025-03-02 12:00')"
                .formatted(name));
        ReadPlan plan = client.plans()
                .plan(ReadRequest.snapshot(client.table(name))
                        .select(List.of("id"))
                        .where(List.of(
                                Filter.of("ts", Filter.Operator.GREATER, "2025-03-02 05:00"),
                                Filter.of("ts", Filter.Operator.LESS, "2025-03-03"))));
        List<Object> ids = new ArrayList<>();
        for (Split split : plan.splits()) {
            try (BatchStream batches = client.plans().read(split, FileAccess.LOCAL)) {
                while (batches.next()) {
                    Row.listOf(batches.batch()).forEach(row -> ids.add(row.get("id")));
                }
            }
        }
        client.plans().release(plan.lease());
        assertThat(ids).containsExactlyInAnyOrder(3, 4, 6);
        // An append table's unflushed rows have a split of their own.
        assertThat(plan.splits()).hasSize(key.isEmpty() ? 2 : 1);
    }

    @Test
    void theServerCompletesAndRoutesTheKeysOfADirectWrite() {
        client.execute("CREATE TABLE mails (address VARCHAR, id AS lower(address) PRIMARY KEY)");
        DirectWrite write = client.directWrites().begin(client.table("mails"));
        List<DirectRows.Change> rows = new ArrayList<>();
        IntStream.range(0, 20)
                .forEach(n ->
                        rows.add(new DirectRows.Change(Arrays.asList("A" + n, n % 2 == 0 ? null : "wrong"), false)));
        rows.add(new DirectRows.Change(Arrays.asList("A1", null), true));
        rows.add(new DirectRows.Change(Arrays.asList(null, "a2"), true));
        client.directWrites()
                .commit(write, DirectRows.write(client, write, FolderAccess.LOCAL, rows), new Effect.Add());

        assertThat(SERVER.count("mails WHERE id = lower(address)"))
                .isEqualTo(SERVER.count("mails"))
                .isEqualTo(18);
        assertThat(client.getAll("mails", List.of(List.of("a3"), List.of("a4"), List.of("a5"), List.of("a6"))))
                .allMatch(Optional::isPresent);

        DirectWrite update = client.directWrites().begin(client.table("mails"));
        List<StagedFile> files = DirectRows.write(
                client, update, FolderAccess.LOCAL, List.of(new DirectRows.Change(List.of("B", "a3"), false)));
        assertFails(
                        ErrorCode.INVALID_ROW,
                        () -> client.directWrites().commit(update, files, new Effect.Revise(update.position())))
                .hasMessageContaining("cannot change a key");
    }

    @Test
    void eachKindOfWriterAddsTheColumnsOfItsNewFields() {
        client.execute(
                "CREATE TABLE events (id INT PRIMARY KEY) WITH ('unknown-fields' = 'add', 'changelog' = 'full')");
        try (TableWriter writer = client.writer("events");
                VectorSchemaRoot batch = batchOf("b", Scalar.DATE, 3, DAY)) {
            writer.upsert(1);
            Map<String, Object> row = new HashMap<>(Map.of("id", 2, "a", 7));
            row.put("never", null);
            writer.upsertNamed(row);
            writer.write(batch);
            writer.upsert(4);
            writer.delete(1);
            assertFails(ErrorCode.UNSUPPORTED, () -> writer.upsertNamed(Map.of("id", 9, "odd", Map.of())))
                    .hasMessageContaining("'odd'");
        }
        try (Transaction transaction = client.beginTransaction("events")) {
            transaction.upsert("events", 5, 1, null);
            transaction.upsertNamed("events", Map.of("id", 6, "c", List.of("x")));
            transaction.commit();
        }
        try (AtomicWrite write = client.beginWrite("events");
                VectorSchemaRoot batch = batchOf("d", Scalar.FLOAT, 7, 1.5f)) {
            write.add(batch);
            write.commit();
        }
        assertThat(client.table("events").columns())
                .extracting(column -> column.name() + " " + column.type())
                .containsExactly("id INTEGER", "a BIGINT", "b DATE", "c VARCHAR[]", "d FLOAT");
        assertThat(SERVER.rows("SELECT string_agg(concat_ws(':', id, a, b, c[1], d), ' ' ORDER BY id) FROM events"))
                .containsExactly(List.of("2:7 3:2025-03-01 4 5:1 6:x 7:1.5"));
    }

    private VectorSchemaRoot batchOf(String name, ColumnType type, int id, Object value) {
        VectorSchemaRoot batch = VectorSchemaRoot.create(
                new Schema(List.of(ArrowSchemas.field("id", Scalar.INTEGER), ArrowSchemas.field(name, type))),
                client.allocator());
        VectorValues.write(batch.getVector(0), Scalar.INTEGER, 0, id);
        VectorValues.write(batch.getVector(1), type, 0, value);
        batch.setRowCount(1);
        return batch;
    }
}
