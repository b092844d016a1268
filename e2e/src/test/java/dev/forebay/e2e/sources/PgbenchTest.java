package dev.forebay.e2e.sources;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.forebay.e2e.harness.Launcher;
import dev.forebay.e2e.harness.ServerProcess;
import dev.forebay.node.sources.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** PostgreSQL's own benchmark moves money among four tables, whose sums agree after each of its transactions. */
@Tag("slow")
class PgbenchTest {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final String SUMS = """
            SELECT (SELECT sum(abalance) FROM pgbench_accounts), (SELECT sum(tbalance) FROM pgbench_tellers),
              (SELECT sum(bbalance) FROM pgbench_branches), (SELECT coalesce(sum(delta), 0) FROM pgbench_history)""";

    private TestDatabase postgres;
    private ServerProcess forebay;
    private Process load;

    @Test
    void theBalancesAgreeAtEveryReadAndTheMirrorsEndEqualThoughEachSideIsKilled(@TempDir Path folder) throws Exception {
        try (TestDatabase database = TestDatabase.postgres();
                ServerProcess server = new ServerProcess(folder).start()) {
            postgres = database;
            forebay = server;
            database.create("bank", "SELECT 1");
            assertThat(pgbench("--initialize").waitFor()).isZero();
            database.run("bank", "ALTER TABLE pgbench_history REPLICA IDENTITY FULL");
            startLoad();

            // So slow that the copy of the accounts outlasts both kills.
            server.http()
                    .sql("CREATE SOURCE bank WITH (%s, 'into' = 'default', 'rate' = '3000')"
                            .formatted(database.options("bank")));
            awaitCopyUnderWay();
            server.crashAndRestart();
            awaitCopyUnderWay();
            restartDatabase();
            assertThat(server.http().sql("SELECT count(*) FROM pgbench_accounts"))
                    .containsExactly("0");
            server.http().sql("ALTER SOURCE bank RESET ('rate')");
            server.http().sql("CALL sync('bank')");

            readWhileMoneyMoves();
            server.crashAndRestart();
            readWhileMoneyMoves();
            restartDatabase();
            readWhileMoneyMoves();
            assertThat(server.http().sql("CALL verify('bank')")).hasSize(4).allMatch(row -> row.contains("|true|"));

            load.destroyForcibly().waitFor();
            await().until(() -> database.rows("bank", "SELECT FROM pg_stat_activity WHERE application_name = 'pgbench'")
                    .isEmpty());
            server.http().sql("CALL sync('bank')");
            for (String rows : List.of(
                    "aid, bid, abalance FROM pgbench_accounts", "tid, bid, tbalance FROM pgbench_tellers",
                    "bid, bbalance, 0 FROM pgbench_branches", "aid, tid, delta FROM pgbench_history")) {
                String query = "SELECT " + rows + " ORDER BY 1, 2, 3";
                assertThat(server.http().sql(query).equals(database.rows("bank", query)))
                        .as(query)
                        .isTrue();
            }
            assertThat(server.log()).doesNotContain(TestDatabase.PASSWORD);
        } finally {
            Optional.ofNullable(load).ifPresent(Process::destroyForcibly);
        }
    }

    private void awaitCopyUnderWay() {
        String since = postgres.rows("bank", "SELECT now()").get(0);
        await().atMost(PATIENCE)
                .until(() -> !postgres.rows("bank", """
                SELECT FROM pg_stat_activity WHERE query LIKE '%FROM ONLY "public"."pgbench_accounts"' AND application_name = 'Forebay'
                  AND state_change > '""" + since + "'").isEmpty());
    }

    private void readWhileMoneyMoves() {
        Set<String> seen = new HashSet<>();
        await().atMost(PATIENCE)
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(10))
                .until(() -> {
                    String sums = forebay.http().sql(SUMS).get(0);
                    assertThat(Set.copyOf(List.of(sums.split("\\|")))).as(sums).hasSize(1);
                    return seen.add(sums) && seen.size() > 8;
                });
    }

    private void restartDatabase() throws IOException, InterruptedException {
        postgres.kill();
        load.waitFor();
        postgres.start();
        startLoad();
    }

    private void startLoad() throws IOException {
        load = pgbench("--no-vacuum", "--client=4", "--rate=300", "--time=600");
    }

    private Process pgbench(String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Launcher.ROOT.resolve("bin/postgres").toString(),
                "--pgbench",
                "--host=127.0.0.1",
                "--port=" + postgres.port(),
                "--username=tester"));
        command.addAll(List.of(arguments));
        command.add("bank");
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(ProcessBuilder.Redirect.DISCARD);
        builder.environment().put("PGPASSWORD", TestDatabase.PASSWORD);
        return builder.start();
    }
}
