package dev.forebay.e2e.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.e2e.harness.Launcher;
import dev.forebay.e2e.harness.Outcome;
import dev.forebay.e2e.harness.RunningCommand;
import dev.forebay.e2e.harness.ServerExtension;
import dev.forebay.e2e.harness.ServerProcess;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@Tag("slow")
@ExtendWith(ServerExtension.class)
class TailAndGetTest {
    private static ServerProcess server;

    @BeforeAll
    static void start(ServerProcess started) {
        server = started;
    }

    @Test
    void tailResumesWhereItSaysItStopped() {
        server.http().sql("CREATE TABLE gates (k INT PRIMARY KEY, v VARCHAR) WITH ('shards' = '1')");
        server.http().sql("INSERT INTO gates VALUES (1, 'a')");
        server.http().sql("INSERT INTO gates VALUES (1, 'b')");

        Outcome first = server.run("tail", "gates", "--columns", "_offset,v", "--format", "csv")
                .succeeded();
        assertThat(first.out()).isEqualTo("_offset,v\n0,a\n1,b\n");
        assertThat(server.run("tail", "gates", "--from", "snapshot", "--columns", "v")
                        .out())
                .isEqualTo("{\"v\":\"b\"}\n");

        server.http().sql("DELETE FROM gates");
        Outcome rest = server.run("tail", "gates", "--from", positionIn(first), "--columns", "_op,k")
                .succeeded();
        assertThat(rest.out()).isEqualTo("{\"_op\":\"delete\",\"k\":1}\n");
    }

    @Test
    void followingOutlivesACrashOfTheServerAndEndsOnASignal() {
        server.http().sql("CREATE TABLE beats AS SELECT 1 AS n");
        try (RunningCommand tail =
                new RunningCommand(server.clientCommand("tail", "beats", "--follow", "--columns=n"))) {
            tail.awaitUntil(() -> tail.out().contains("1"));
            server.crashAndRestart();
            server.http().sql("INSERT INTO beats VALUES (2)");
            tail.awaitUntil(() -> tail.out().contains("2"));

            Outcome stopped = tail.terminate().succeeded();
            assertThat(stopped.out()).isEqualTo("{\"n\":1}\n{\"n\":2}\n");
            assertThat(server.run("tail", "beats", "--from", positionIn(stopped))
                            .succeeded()
                            .out())
                    .isEmpty();
        }
    }

    @Test
    void tailEndsQuietlyWhenItsReaderDoes() {
        server.http().sql("CREATE TABLE many AS SELECT 7 AS n FROM range(200000)");
        ProcessBuilder tail = server.clientCommand("tail", "many", "--follow", "--columns=n");
        assertThat(Outcome.of(Launcher.pipedInto("head -n 1", tail), "")).isEqualTo(new Outcome(0, "{\"n\":7}\n", ""));
    }

    @Test
    void getTakesAKeyAsValuesOrAsAnArray() {
        server.http().sql("CREATE TABLE visits (who VARCHAR, day DATE, fee DECIMAL(4,2), PRIMARY KEY (who, day))");
        server.http().sql("INSERT INTO visits VALUES ('@pom.xml', '2030-05-06', 1.5)");
        Outcome row = new Outcome(0, "{\"who\":\"@pom.xml\",\"day\":\"2030-05-06\",\"fee\":1.50}\n", "");

        assertThat(server.run("get", "visits", "@pom.xml", "2030-05-06")).isEqualTo(row);
        assertThat(server.run("get", "VISITS", "[\"@pom.xml\",\"2030-05-06\"]")).isEqualTo(row);
        assertThat(server.run("get", "visits", "--", "--x", "2030-05-06").refusal())
                .contains("no row", "--x");
        assertThat(server.run("get", "visits", "x").refusal()).contains("(who, day)");
    }

    @Test
    void mistakesAreNamed() {
        assertThat(server.run("tail", "absent").refusal()).contains("absent");
        assertThat(server.run("tail", "t", "--from", "whenever").usageError()).contains("whenever", "earliest");
    }

    private static String positionIn(Outcome tail) {
        assertThat(tail.err()).matches("Resume with --from p\\S+\n");
        return tail.err().strip().replaceFirst(".* ", "");
    }
}
