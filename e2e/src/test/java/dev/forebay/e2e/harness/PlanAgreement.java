package dev.forebay.e2e.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.forebay.client.ForebayClient;
import dev.forebay.client.split.FileAccess;
import dev.forebay.gateway.flight.FlightGateway;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.batch.JsonRows;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.plan.PlanningBackend;
import dev.forebay.model.plan.ReadPlan;
import dev.forebay.model.plan.ReadRequest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Stream;

/** Checks that a read plan gives the rows that the server's own scan gives. */
public final class PlanAgreement {
    private PlanAgreement() {}

    public static void check(PlanningBackend node, String table) {
        try (FlightGateway gateway = FlightGateway.start(node, "127.0.0.1", 0)) {
            check("grpc://127.0.0.1:" + gateway.port(), table);
        }
    }

    /** Also column by column, since one column can make the owner decode a whole file. */
    public static void check(String url, String table) {
        try (ForebayClient client = ForebayClient.connect(url)) {
            ReadRequest all = ReadRequest.snapshot(client.table(table));
            check(client, table, all);
            all.columns()
                    .forEach(column ->
                            check(client, table, all.select(List.of(column)).withSplitBytes(1)));
            assertThat(client.allocator().getAllocatedMemory()).isZero();
        }
    }

    /** Gives how many rows pass. */
    public static int check(PlanningBackend node, String table, Filter filter) {
        try (FlightGateway gateway = FlightGateway.start(node, "127.0.0.1", 0);
                ForebayClient client = ForebayClient.connect("grpc://127.0.0.1:" + gateway.port())) {
            check(client, table, ReadRequest.snapshot(client.table(table)).where(List.of(filter)));
            return client.scan(table, Selection.ALL.where(filter)).toList().size();
        }
    }

    private static void check(ForebayClient client, String table, ReadRequest request) {
        ReadPlan plan = client.plans().plan(request);
        assertThat(plan.splits().stream()
                        .flatMap(split -> lines(client.plans().read(split, FileAccess.LOCAL)))
                        .sorted()
                        .toList())
                .as("a plan for " + request.columns())
                .isEqualTo(lines(client.scan(table, new Selection(request.columns(), request.filters())))
                        .sorted()
                        .toList());
        client.plans().release(plan.lease());
    }

    private static Stream<String> lines(BatchStream rows) {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try (rows;
                JsonGenerator json = JsonRows.generator(text)) {
            while (rows.next()) {
                JsonRows batch = new JsonRows(rows.batch());
                for (int row = 0; row < rows.batch().getRowCount(); row++) {
                    batch.writeLine(json, row);
                }
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        return text.toString(UTF_8).lines();
    }
}
