package dev.forebay.e2e.engines;

import dev.forebay.client.Row;
import dev.forebay.e2e.harness.ServerProcess;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.arrow.flight.FlightClient;
import org.apache.arrow.flight.FlightInfo;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.Location;
import org.apache.arrow.flight.sql.FlightSqlClient;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandStatementIngest.TableDefinitionOptions;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Arrow's own Flight SQL client, on which its JDBC and ADBC drivers are built. */
record StockFlightSql(ServerProcess server) {
    List<Row> query(String query) {
        List<Row> rows = new ArrayList<>();
        forEachBatch(query, (client, batch) -> rows.addAll(Row.listOf(batch)));
        return rows;
    }

    /** Reads a query's batches, and sends them back into a table. */
    void copy(String query, String table) {
        TableDefinitionOptions appending = TableDefinitionOptions.newBuilder()
                .setIfExists(TableDefinitionOptions.TableExistsOption.TABLE_EXISTS_OPTION_APPEND)
                .build();
        forEachBatch(
                query,
                (client, batch) -> client.executeIngest(
                        batch, new FlightSqlClient.ExecuteIngestOptions(table, appending, null, null, null)));
    }

    private void forEachBatch(String query, BiConsumer<FlightSqlClient, VectorSchemaRoot> action) {
        Location address = Location.forGrpcInsecure("127.0.0.1", server.port() + 1);
        try (BufferAllocator allocator = new RootAllocator();
                FlightSqlClient client = new FlightSqlClient(
                        FlightClient.builder(allocator, address).build())) {
            FlightInfo started = client.execute(query);
            try (FlightStream batches =
                    client.getStream(started.getEndpoints().get(0).getTicket())) {
                while (batches.next()) {
                    action.accept(client, batches.getRoot());
                }
            }
        } catch (Exception failure) {
            throw new AssertionError(query, failure);
        }
    }
}
