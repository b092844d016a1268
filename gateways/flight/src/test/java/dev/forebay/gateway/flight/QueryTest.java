package dev.forebay.gateway.flight;

import static dev.forebay.gateway.flight.TestServer.assertFails;
import static dev.forebay.gateway.flight.TestServer.awaitTrue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.forebay.client.ForebayClient;
import dev.forebay.client.Result;
import dev.forebay.client.Row;
import dev.forebay.client.TableWriter;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.service.Start;
import dev.forebay.model.service.Subscription;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import dev.forebay.model.table.TableSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class QueryTest {
    @RegisterExtension
    static final TestServer SERVER = new TestServer();

    private final ForebayClient client = SERVER.client();

    @Test
    void keepsRepeatedNamesAndEmptyResults() {
        assertThat(SERVER.rows("SELECT 1 AS a, 'x' AS a")).containsExactly(List.of(1, "x"));
        try (Result none = client.query("SELECT 1 AS a WHERE false")) {
            assertThat(none.batch().getSchema().getFields()).hasSize(1);
            assertThat(none.next()).isFalse();
        }
        try (Result noColumns = client.query("CREATE DATABASE empty")) {
            assertThat(noColumns.batch().getSchema().getFields()).isEmpty();
            assertThat(noColumns.next()).isFalse();
        }
    }

    @Test
    void errorsKeepTheirCodeAndWholeMessage() {
        String text = "é%€ ".repeat(5000) + "end";
        assertFails(ErrorCode.QUERY_FAILED, () -> client.execute("SELECT error('" + text + "')"))
                .hasMessageContaining(text);
        assertFails(ErrorCode.NOT_FOUND, () -> client.scan("absent😀", Selection.ALL))
                .hasMessage("Table absent😀 does not exist");
        assertFails(ErrorCode.INVALID_ARGUMENT, () -> client.table("a.b.c")).hasMessageContaining("not a table name");
    }

    @Test
    void createsListsAndFindsTablesOfAnyName() {
        TableName name = TableName.of("a.b \"c\" é");
        TableSpec spec = new TableSpec(
                name,
                List.of(
                        new TableSpec.ColumnSpec("k/1", ColumnType.Scalar.VARCHAR, true),
                        new TableSpec.ColumnSpec("k 2", ColumnType.Scalar.BLOB, true)),
                List.of("k/1", "k 2"),
                List.of(),
                Map.of("shards", "2"));
        TableDefinition made = client.createTable(spec, false);

        assertThat(client.tables()).contains(made);
        assertThat(client.createTable(spec, true)).isEqualTo(made);
        assertThat(client.findTable("missing")).isEmpty();
        assertFails(ErrorCode.ALREADY_EXISTS, () -> client.createTable(spec, false))
                .hasMessageContaining("already exists");
        try (TableWriter writer = client.writer(name.toString())) {
            writer.upsert("", new byte[] {0, -1});
        }
        assertThat(client.get(name.toString(), "", new byte[] {0, -1})).isPresent();
    }

    @Test
    void aQueryRunsNoFurtherAheadThanItsReaderAndStopsWhenClosed() {
        FaultyBackend backend = new FaultyBackend(SERVER.node());
        try (FlightGateway gateway = FlightGateway.start(backend, TestServer.HOST, 0);
                ForebayClient own = ForebayClient.connect("grpc://127.0.0.1:" + gateway.port())) {
            try (Result endless = own.query("SELECT * FROM range(1000000000000)")) {
                long read = 0;
                while (read < 1_000_000 && endless.next()) {
                    read += endless.batch().getRowCount();
                }
                assertThat(backend.rowsRead.get()).isBetween(1_000_000L, 4_000_000L);
            }
            awaitTrue(() -> backend.openQueries.get() == 0);
        }
    }

    @Test
    void cancellingStopsAQueryThatHasGivenNothingYet() {
        FaultyBackend backend = new FaultyBackend(SERVER.node());
        try (FlightGateway gateway = FlightGateway.start(backend, TestServer.HOST, 0);
                ForebayClient own = ForebayClient.connect("grpc://127.0.0.1:" + gateway.port())) {
            Cancellation cancellation = new Cancellation();
            CompletableFuture<List<Row>> answer = CompletableFuture.supplyAsync(
                    () -> own.query("SELECT max(hash(range)) FROM range(1000000000000)", cancellation)
                            .toList());
            awaitTrue(() -> backend.openQueries.get() == 1);
            cancellation.cancel();

            assertFails(ErrorCode.CANCELLED, answer::join).hasMessageContaining("cancelled");
            awaitTrue(() -> backend.openQueries.get() == 0);
        }
    }

    @Test
    void aClientsCallsPastItsShareAreRefusedUntilOneEndsAndOthersAreServed() {
        client.execute("CREATE TABLE watched (n INTEGER)");
        List<Subscription> open = new ArrayList<>();
        assertFails(ErrorCode.OVERLOADED, () -> {
                    while (open.size() <= CallGuard.MAX_CALLS) {
                        open.add(client.subscribe("watched", Start.Named.LATEST, Selection.ALL));
                    }
                })
                .hasMessageContaining("512 Flight calls at once, and client '127.0.0.1' has its share");
        try (ForebayClient other = ForebayClient.connect(SERVER.url(), TestServer.PATIENCE, "other")) {
            other.execute("INSERT INTO watched SELECT 1 WHERE false");
        }
        open.forEach(Subscription::close);
        await().ignoreExceptions().until(() -> SERVER.count("watched") == 0);
    }

    @Test
    void aStoppedServerIsNamedAndUsedAgainAsSoonAsItIsBack() {
        SERVER.stop();
        assertFails(ErrorCode.UNAVAILABLE, client::tables)
                .hasMessageContaining("Cannot reach Forebay at " + SERVER.url());
        assertFails(ErrorCode.UNAVAILABLE, client::tables).hasMessageContaining("Connection refused");
        SERVER.start();
        assertThat(SERVER.rows("SELECT 1")).containsExactly(List.of(1));
    }

    @Test
    void aTakenPortIsRefusedByName() {
        assertFails(ErrorCode.UNAVAILABLE, () -> FlightGateway.start(SERVER.node(), TestServer.HOST, SERVER.port()))
                .hasMessageContaining("Cannot listen for Arrow Flight on 127.0.0.1:" + SERVER.port());
    }
}
