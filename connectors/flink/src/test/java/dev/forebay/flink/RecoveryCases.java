package dev.forebay.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.client.Transaction;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

interface RecoveryCases extends FlinkCases {
    @Test
    default void aJobThatIsKilledAndRescaledWritesEveryRowOnce(@TempDir Path checkpoints) throws IOException {
        server().run(
                        "CREATE TABLE events (n BIGINT)",
                        "CREATE TABLE copies (n BIGINT)",
                        "CREATE TABLE accounts (k BIGINT PRIMARY KEY, amount BIGINT)",
                        "CREATE TABLE totals (kind BIGINT PRIMARY KEY, n BIGINT, amount BIGINT)");
        write(0, 10_000);
        server().run("CALL flush('events')", "CALL flush('accounts')", "CALL compact('accounts')");
        write(10_000, 20_000);

        // At this rate the snapshot would take over half an hour.
        submit(checkpoints, 2, 10);
        Server.eventually(() -> assertThat(server().count("copies")).isGreaterThan(10));
        flink().close();
        Path midSnapshot = latest(checkpoints);
        String orphan = prepareAsItsWriter(midSnapshot, "0-of-2");
        write(20_000, 30_000);
        server().run("CALL flush('events')", "CALL flush('accounts')", "CALL compact('accounts')");

        flink().set("execution.state-recovery.path", midSnapshot.toUri());
        String job = submit(checkpoints, 3, 30_000);
        Server.eventually(() -> assertThat(server().count("copies")).isGreaterThan(20_000));
        write(30_000, 40_000);
        flink().cancel(job);
        server().run("DELETE FROM accounts WHERE k % 7 = 0");

        Path ofThree = latest(checkpoints.resolve(job));
        String orphanOfALostSubtask = prepareAsItsWriter(ofThree, "2-of-3");

        flink().set("execution.state-recovery.path", ofThree.toUri());
        submit(checkpoints, 2, 1_000_000);
        write(40_000, 41_000);

        server().awaitRows("SELECT count(*), count(DISTINCT n), min(n), max(n) FROM copies", "41000|41000|0|40999");
        server().awaitRows(
                        "FROM totals",
                        server().rows("SELECT k % 10, count(*), sum(amount)::BIGINT FROM accounts GROUP BY 1")
                                .toArray(String[]::new));
        assertThat(server().count("copies")).isEqualTo(41_000);
        for (String transaction : List.of(orphan, orphanOfALostSubtask)) {
            assertThatThrownBy(() -> server().client().commitTransaction(transaction))
                    .hasMessageContaining("aborted");
        }
    }

    @Test
    default void aTaskThatFailsAndRestartsWritesEveryRowOnce() {
        flink().sql("CREATE TABLE dividends (n INT, now AS PROCTIME())");
        server().run(
                        "CREATE TABLE divisors (n INT PRIMARY KEY, divisor INT)",
                        "CREATE TABLE quotients (n INT)",
                        "INSERT INTO dividends FROM range(100)",
                        "INSERT INTO dividends FROM range(100, 200)",
                        "INSERT INTO divisors VALUES (150, 0)");
        flink().useStreaming();
        flink().set("parallelism.default", 2);
        flink().set("execution.checkpointing.interval", "100ms");
        flink().set("restart-strategy.type", "fixed-delay");
        flink().set("restart-strategy.fixed-delay.attempts", Integer.MAX_VALUE);
        flink().set("restart-strategy.fixed-delay.delay", "100ms");
        flink().submit("""
                INSERT INTO quotients SELECT a.n / COALESCE(b.divisor, 1)
                FROM dividends /*+ OPTIONS('scan.rate-limit' = '100') */ AS a
                LEFT JOIN divisors FOR SYSTEM_TIME AS OF a.now AS b ON b.n = a.n""");
        // The second failure is that of a restarted task.
        Server.eventually(() -> assertThat(flink().log()).containsSubsequence("/ by zero", "#1", "/ by zero"));

        server().run("INSERT INTO divisors VALUES (150, 1)");

        server().awaitRows("SELECT count(DISTINCT n) FROM quotients", "200");
        assertThat(server().count("quotients")).isEqualTo(200);
    }

    private void write(int from, int to) {
        server().run(
                        "INSERT INTO events FROM range(%d, %d)".formatted(from, to),
                        "INSERT INTO accounts SELECT i // 2, i FROM range(%d, %d, 2) t(i)".formatted(from / 2, to));
    }

    private String submit(Path checkpoints, int parallelism, int rowsPerSecond) {
        flink().useStreaming();
        flink().set("parallelism.default", parallelism);
        flink().set("execution.checkpointing.interval", "100ms");
        flink().set("execution.checkpointing.dir", checkpoints.toUri());
        flink().set("execution.checkpointing.externalized-checkpoint-retention", "RETAIN_ON_CANCELLATION");
        return flink().submit("""
                EXECUTE STATEMENT SET BEGIN
                INSERT INTO copies SELECT n FROM events /*+ OPTIONS('scan.rate-limit' = '%d') */;
                INSERT INTO totals SELECT MOD(k, 10), COUNT(*), SUM(amount) FROM accounts /*+ OPTIONS('scan.rate-limit' = '%d') */ GROUP BY MOD(k, 10);
                END""".formatted(rowsPerSecond, rowsPerSecond));
    }

    /** As a writer does that dies between a checkpoint's start and its end. */
    private String prepareAsItsWriter(Path checkpoint, String subtask) throws IOException {
        Matcher name = Pattern.compile("flink-[0-9a-f-]{36}-[0-9]+-" + subtask)
                .matcher(Files.readString(checkpoint.resolve("_metadata"), StandardCharsets.ISO_8859_1));
        assertThat(name.find()).isTrue();
        try (Transaction late = server().client().beginTransaction(name.group())) {
            late.upsert("copies", -1L);
            return late.prepare();
        }
    }

    private static Path latest(Path checkpoints) throws IOException {
        try (Stream<Path> files = Files.walk(checkpoints)) {
            return files.filter(file -> file.endsWith("_metadata"))
                    .map(Path::getParent)
                    .max(Comparator.comparingLong(folder ->
                            Long.parseLong(folder.getFileName().toString().substring("chk-".length()))))
                    .orElseThrow();
        }
    }
}
