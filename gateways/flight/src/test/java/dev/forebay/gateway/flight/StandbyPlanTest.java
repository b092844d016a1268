package dev.forebay.gateway.flight;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.client.ForebayClient;
import dev.forebay.model.plan.ReadPlan;
import dev.forebay.model.plan.ReadRequest;
import dev.forebay.model.service.Start;
import dev.forebay.node.Region;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Engines read a standby as they read its primary, and cannot write to it. */
class StandbyPlanTest {
    @Test
    void aStandbysPlansGiveItsRowsAndKeepThemWhileItFollows(@TempDir Path folder) throws IOException {
        try (Region primary = new Region(folder.resolve("primary")).start();
                Region standby = new Region(folder.resolve("standby")).start();
                FlightGateway gateway = FlightGateway.start(standby.node(), TestServer.HOST, 0);
                ForebayClient client = ForebayClient.connect("grpc://" + TestServer.HOST + ":" + gateway.port())) {
            primary.sql("CREATE TABLE k " + Region.KEYED, "CREATE TABLE a " + Region.APPENDED);
            standby.follow(primary);
            PlannedRows rows = new PlannedRows(client);
            churn(primary, standby, 0, 3);
            for (String table : List.of("k", "a")) {
                rows.assertSame(ReadRequest.snapshot(client.table(table)), "FROM " + table);
                rows.assertSame(
                        ReadRequest.changes(client.table(table), Start.Named.EARLIEST, Start.Named.LATEST),
                        "FROM " + table + "$changes");
            }

            List<String> before = rows.of("FROM k");
            ReadPlan plan = client.plans().plan(ReadRequest.snapshot(client.table("k")));
            churn(primary, standby, 3, 5);

            PlannedRows.assertSameRows(rows.of(plan, PlannedRows.NO_STORAGE), before, "an older plan");
            assertThatThrownBy(() -> client.directWrites().begin(client.table("k")))
                    .hasMessageContaining("this is a standby");
        }
    }

    private static void churn(Region primary, Region standby, int fromRound, int toRound) {
        for (int round = fromRound; round < toRound; round++) {
            Region.churn(primary.node(), round);
        }
        Region.awaitSame(standby.node(), primary.node(), "k", "a");
    }
}
