package dev.forebay.gateway.flight;

import static dev.forebay.gateway.flight.TestServer.PATIENCE;
import static dev.forebay.gateway.flight.TestServer.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.client.ForebayClient;
import dev.forebay.client.Row;
import dev.forebay.client.TableWriter;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.key.RecordKeys;
import dev.forebay.model.service.AtomicWrite;
import dev.forebay.model.service.Start;
import dev.forebay.model.service.Subscription;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SchemaChangeTest {
    @RegisterExtension
    static final TestServer SERVER = new TestServer();

    private final ForebayClient client = SERVER.client();

    @Test
    void aWriterKeepsItsColumnsWhenTheirNamesPassToOthers() {
        client.execute("CREATE TABLE passed (id INT PRIMARY KEY, a VARCHAR, b VARCHAR, n INT)");
        try (TableWriter old = client.writer("passed")) {
            old.upsert(1, "a1", "b1", 1).join();
            alter("passed", "DROP COLUMN b", "RENAME COLUMN a TO b", "ADD COLUMN a VARCHAR", "ADD COLUMN _op INT");
            alter("passed", "ALTER COLUMN n TYPE DECIMAL(12,1)", "ALTER COLUMN id TYPE BIGINT");
            old.upsert(2, "a2", "b2", 2).join();
            SERVER.restart();
            old.upsert(3, "a3", "b3", 3);
            old.delete(2);
        }
        try (TableWriter fresh = client.writer("passed")) {
            fresh.upsert(4L, "a4", "4.5", "new", 7);
        }

        assertThat(SERVER.rows("SELECT id, b, n, a, _op FROM passed ORDER BY id"))
                .hasToString("[[1, a1, 1.0, null, null], [3, a3, 3.0, null, null], [4, a4, 4.5, new, 7]]");
        assertThat(client.get("passed", 3L).orElseThrow().values()).hasToString("[3, a3, 3.0, null, null]");
    }

    @Test
    void anAtomicWriteKeepsTheColumnsThatItBeganWith() {
        client.execute("CREATE TABLE loaded (a VARCHAR, b VARCHAR)");
        TableDefinition before = client.table("loaded");
        alter("loaded", "DROP COLUMN b", "RENAME COLUMN a TO b");
        try (VectorSchemaRoot batch = RecordKeys.oneRow(before.columns(), List.of("kept", "gone"), client.allocator());
                AtomicWrite write = client.beginWrite(before, null)) {
            write.add(batch);
            alter("loaded", "ADD COLUMN a VARCHAR");
            write.add(batch);
            assertThat(write.commit()).isEqualTo(2);
        }

        assertThat(SERVER.rows("SELECT b, a FROM loaded")).hasToString("[[kept, null], [kept, null]]");
    }

    @Test
    void aSubscriptionKeepsItsColumnsUntilOneOfThemIsLost() {
        client.execute("CREATE TABLE followed (a VARCHAR, b VARCHAR, n INT) WITH ('shards' = '1')");
        Position lost;
        try (Subscription changes = client.subscribe("followed", Start.Named.EARLIEST, Selection.of("a", "n"))) {
            alter("followed", "DROP COLUMN b", "RENAME COLUMN a TO b", "ADD COLUMN a VARCHAR");
            client.execute("INSERT INTO followed VALUES ('first', 1, 'other')");
            assertThat(next(changes)).hasToString("[first, 1]");
            SERVER.restart();
            client.execute("INSERT INTO followed VALUES ('second', 2, 'other')");
            assertThat(next(changes)).hasToString("[second, 2]");

            alter("followed", "ALTER COLUMN n TYPE BIGINT");
            client.execute("INSERT INTO followed VALUES ('third', 5000000000, 'other')");
            lost = changes.position().orElseThrow();
            assertFails(ErrorCode.CONFLICT, () -> changes.poll(PATIENCE))
                    .hasMessageContainingAll("'n'", "BIGINT", lost.toString());
        }
        try (Subscription again = client.changes("followed", new Start.At(lost), Selection.of("b", "n"))) {
            assertThat(next(again)).hasToString("[third, 5000000000]");
        }
    }

    @Test
    void readsByNameNeverMeetAnOutdatedDefinition() {
        client.execute("CREATE TABLE busy (id INT PRIMARY KEY)");
        client.execute("INSERT INTO busy VALUES (1)");
        CompletableFuture<Void> altering = CompletableFuture.runAsync(
                () -> IntStream.range(0, 15).forEach(i -> alter("busy", "ADD COLUMN c" + i + " INT")));
        do {
            assertThat(client.get("busy", 1)).isPresent();
            assertThat(client.scan("busy", Selection.ALL).toList()).hasSize(1);
        } while (!altering.isDone());
        altering.join();
    }

    private void alter(String table, String... changes) {
        Stream.of(changes).forEach(change -> client.execute("ALTER TABLE " + table + " " + change));
    }

    private static List<Object> next(Subscription changes) {
        assertThat(changes.poll(PATIENCE)).isEqualTo(Subscription.Poll.BATCH);
        List<Row> rows = Row.listOf(changes.batch());
        assertThat(rows).hasSize(1);
        return rows.get(0).values();
    }
}
