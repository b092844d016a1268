package dev.forebay.e2e.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.e2e.harness.Outcome;
import dev.forebay.e2e.harness.RunningCommand;
import dev.forebay.e2e.harness.ServerProcess;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A server with no worker of its own, and worker processes that die or stall. */
@Tag("slow")
class WorkerCommandTest {
    private static final int BUCKETS = 16;

    private Path folder;
    private ServerProcess server;

    @BeforeEach
    void startServer(@TempDir Path temporary) {
        folder = temporary;
        server = new ServerProcess(folder).start("--roles", "master,table-server", "--worker-lease", "5s");
        sql("CREATE TABLE t (id INT PRIMARY KEY, v INT) WITH ('buckets' = '%d')".formatted(BUCKETS));
        sql("INSERT INTO t SELECT i, 1 FROM range(10000) r(i)");
        sql("CALL flush('t')");
    }

    @AfterEach
    void stopServer() {
        server.close();
    }

    private List<String> sql(String statement) {
        return server.http().sql(statement);
    }

    private RunningCommand startWorker(String name) {
        RunningCommand worker = new RunningCommand(server.clientCommand(
                "worker",
                "--name",
                name,
                "--threads",
                "2",
                "--scratch",
                folder.resolve(name).toString()));
        worker.awaitUntil(() -> worker.err().contains("Ready as " + name));
        return worker;
    }

    private CompletableFuture<List<String>> compactUntilATaskRunsIn(RunningCommand worker) {
        CompletableFuture<List<String>> call = CompletableFuture.supplyAsync(() -> sql("CALL compact('t')"));
        worker.awaitUntil(() -> worker.err().contains("Rewriting"));
        return call;
    }

    private void assertCompactedAfterASecondAttempt() {
        assertThat(sql("SELECT count(*), sum(v) FROM t")).containsExactly("10000|10000");
        assertThat(sql("SELECT count(*), sum(rows) FROM \"t$files\" WHERE path LIKE '%.parquet'"))
                .containsExactly(BUCKETS + "|10000");
        assertThat(sql("SELECT len(workers), attempts > 1 FROM system.jobs WHERE kind = 'compact' AND state = 'done'"))
                .containsExactly("2|true");
    }

    private static void signal(String name, RunningCommand process) {
        Outcome.of(new ProcessBuilder("bash", "-c", "kill -" + name + " " + process.pid()), "")
                .succeeded();
    }

    @Test
    void aWorkerKilledMidPlanIsReplacedByAnother() {
        Outcome alone = server.run("sql", "CALL compact('t')");
        assertThat(alone.err()).contains("No worker", "forebay worker");

        CompletableFuture<List<String>> call;
        try (RunningCommand killed = startWorker("killed")) {
            call = compactUntilATaskRunsIn(killed);
        }
        try (RunningCommand other = startWorker("other")) {
            call.join();
            sql("CREATE INDEX by_v ON t USING BLOOM (v)");
            sql("CALL index('t')");
            assertThat(sql("SELECT state, files FROM \"t$indexes\"")).containsExactly("built|" + BUCKETS);
            assertThat(other.terminate().succeeded().err()).contains("Stopped");
        }

        assertCompactedAfterASecondAttempt();
    }

    @Test
    void aWorkerPausedPastItsLeaseHarmsNothingAndWorksAgain() {
        try (RunningCommand paused = startWorker("paused")) {
            CompletableFuture<List<String>> call = compactUntilATaskRunsIn(paused);
            signal("STOP", paused);
            try (RunningCommand other = startWorker("other")) {
                call.join();
                assertCompactedAfterASecondAttempt();
            }

            signal("CONT", paused);
            sql("UPDATE t SET v = 2");
            sql("CALL rescale('t', 32)");
            sql("CALL clean('t')");

            assertThat(sql("SELECT count(*), sum(v) FROM t")).containsExactly("10000|20000");
        }
    }
}
