package dev.forebay.e2e.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.e2e.harness.Launcher;
import dev.forebay.e2e.harness.Outcome;
import dev.forebay.e2e.harness.RunningCommand;
import dev.forebay.e2e.harness.ServerExtension;
import dev.forebay.e2e.harness.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
@ExtendWith(ServerExtension.class)
class SqlCommandTest {
    static final String ENDLESS_QUERY = "SELECT sum(hash(n)) FROM range(1000000000000000) numbers(n)";

    private static ServerProcess server;

    @TempDir
    Path folder;

    @BeforeAll
    static void start(ServerProcess started) {
        server = started;
    }

    @Test
    void aStatementPrintsOnlyItsResultWhateverTheLocale() {
        ProcessBuilder command = server.clientCommand("sql", "SELECT 'Grüße' AS word, length('水') AS n;");
        command.environment().put("LC_ALL", "C");
        assertThat(Outcome.of(command, "")).isEqualTo(new Outcome(0, """
                 word  │ n
                ───────┼───
                 Grüße │ 1
                (1 row)
                """, ""));
    }

    @Test
    void aScriptMayComeFromWindows() throws IOException {
        Path script = Files.writeString(
                folder.resolve("my script.sql"),
                "\uFEFF-- first;\r\nCREATE TABLE notes (v VARCHAR);\r\nINSERT INTO notes\r\nVALUES ('a;b');\r\nFROM notes");
        assertThat(server.run("sql", "-f", script.toString(), "--format", "csv"))
                .isEqualTo(new Outcome(0, "v\na;b\n", ""));
    }

    @Test
    void aScriptOnStandardInputStopsAtItsFirstFailure() {
        Outcome outcome = Outcome.of(
                server.clientCommand("sql", "--format", "jsonl"),
                "SELECT 1 AS n; FROM absent; CREATE TABLE never (n INT);");

        assertThat(outcome.exitCode()).isEqualTo(1);
        assertThat(outcome.out()).isEqualTo("{\"n\":1}\n");
        assertThat(outcome.err()).contains("Statement 2 of 3 (FROM absent)", "does not exist");
        assertThat(server.http().sql("SHOW TABLES")).noneMatch(row -> row.contains("never"));
    }

    @Test
    void aSignalCancelsTheStatement() {
        try (RunningCommand sql = new RunningCommand(server.clientCommand("sql", "SELECT 'begun'; " + ENDLESS_QUERY))) {
            sql.awaitUntil(() -> sql.out().contains("1 row"));
            Outcome outcome = sql.terminate();
            assertThat(outcome.exitCode()).isEqualTo(1);
            assertThat(outcome.err()).contains("Cancelled").hasLineCount(1);
        }
    }

    @Test
    void aClosedPipeEndsAnEndlessResultQuietly() {
        ProcessBuilder sql = server.clientCommand("sql", "--format=csv", "FROM range(1000000000000000)");
        assertThat(Outcome.of(Launcher.pipedInto("head -n 2", sql), "")).isEqualTo(new Outcome(0, "range\n0\n", ""));
    }

    @Test
    void aDataFolderNeedsNoServer() {
        String data = folder.resolve("data").toString();
        assertThat(Launcher.run("sql", "--data", data, "CREATE TABLE t (k INT PRIMARY KEY); INSERT INTO t VALUES (-5)"))
                .isEqualTo(new Outcome(0, "", ""));
        assertThat(Launcher.run("get", "--data", data, "t", "-5")).isEqualTo(new Outcome(0, "{\"k\":-5}\n", ""));
    }

    @Test
    void mistakesAreNamed() {
        String nobody = new ServerProcess(folder).url();
        assertThat(Launcher.run("sql", "--url", nobody, "SELECT 1").refusal()).contains(nobody);
        assertThat(server.run("sql", "-f", "absent.sql").refusal()).contains("absent.sql: No such file");
        assertThat(server.run("sql", "--format", "xml", "SELECT 1").usageError())
                .contains("xml");
        assertThat(server.run("sql", "--data", folder.toString(), "SELECT 1").usageError())
                .contains("--url or --data");
    }
}
