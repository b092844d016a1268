package dev.forebay.node;

import static dev.forebay.node.SimulatedNode.row;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.forebay.model.service.Cancellation;
import dev.forebay.model.service.TransactionId;
import dev.forebay.model.service.TransactionService;
import dev.forebay.model.table.RawTopic;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import dev.forebay.node.SimulatedNode.Change;
import dev.forebay.sql.duckdb.Runs;
import dev.forebay.tableserver.TableEdit;
import dev.forebay.tableserver.server.Limits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Watermarks. Event times are written as minutes after {@link #START}. */
class EventTimeTest {
    private static final Limits SMALL_IS_LARGE =
            new Limits(8 << 20, 1 << 30, 1 << 30, 4 << 20, 1 << 30, 1 << 30, 100_000, 1000, 10_000);
    private static final Instant START = Instant.parse("2020-01-01T00:00:00Z");
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @TempDir
    Path folder;

    private SimulatedNode node;

    @BeforeEach
    void start() {
        node = new SimulatedNode(folder, 1, SMALL_IS_LARGE);
    }

    @AfterEach
    void nothingLeaks() {
        node.close();
    }

    @Test
    void itIsTheLeastOverShardsUntilOneIsIdleAndDowntimeIsNotIdleness() {
        create("'shards' = '3', 'event-time.idle' = '1h'");
        beat(0, 30);
        beat(1, 20);
        assertThat(read("watermark, held_by")).isEqualTo(row(null, "shard 2"));
        beat(2, 10);
        assertThat(read("watermark, held_by")).isEqualTo(row(at(10), "shard 2"));

        node.cutPower();
        node.advanceClock(Duration.ofDays(1));
        node.start();
        node.advanceClock(Duration.ofMinutes(40));
        beat(0, 40);
        beat(1, 25);
        assertThat(read("watermark")).containsExactly(at(10));

        node.advanceClock(Duration.ofMinutes(40));
        awaitRead("watermark, held_by", at(25), "shard 1");
        node.advanceClock(Duration.ofMinutes(40));
        awaitRead("watermark, held_by", at(40), null);

        beat(2, 90);
        assertThat(read("watermark, held_by")).isEqualTo(row(at(40), "shard 1"));
        assertSurvivesRestarts();
    }

    @Test
    void lateAndFutureRowsAreKeptAndCountedOnceOnEveryPath() {
        TableDefinition table = create("'shards' = '1', 'lateness' = '10m'");
        Change future =
                Change.upsert(0, node.now().truncatedTo(ChronoUnit.SECONDS).plus(Duration.ofHours(2)));
        UUID writer = UUID.randomUUID();
        node.write(table, event(100), Change.upsert(0, null), future);
        for (int attempt = 0; attempt < 2; attempt++) {
            node.stream(table, writer, 0, List.of(event(89), event(90)));
            node.write(table, "parts", List.of(List.of(event(110)), List.of(event(80), future), List.of(event(95))));
        }
        assertThat(read("complete_until, late_rows, future_rows")).isEqualTo(row(at(100), 2L, 2L));

        double logged = node.metric("wal_bytes");
        node.write(table, null, List.of(events(0, 2000), List.of(future)));
        assertThat(node.metric("wal_bytes") - logged).isLessThan(2000);
        assertThat(read("complete_until, late_rows, future_rows")).isEqualTo(row(at(1989), 102L, 3L));
        assertThat(node.count("t")).isEqualTo(2010);
        assertSurvivesRestarts();

        node.sql("INSERT OVERWRITE t VALUES (1, '%s'), (2, '%s')".formatted(at(5), at(3000)));
        node.sql("TRUNCATE t");
        assertThat(read("complete_until, late_rows, future_rows")).isEqualTo(row(at(2990), 103L, 3L));
    }

    @Test
    void aBatchIsJudgedByThoseBeforeItThoughTheyAreStillInFlight() {
        TableDefinition table = create("'shards' = '1'");
        UUID writer = UUID.randomUUID();
        List<CompletableFuture<Void>> stored = new ArrayList<>();
        for (int nth = 0; nth < 200; nth++) {
            try (VectorSchemaRoot batch = node.batchOf(table, List.of(event(10 * nth), event(10 * nth - 11)))) {
                stored.add(node.node().writes().write(table, batch, writer, nth));
            }
        }
        stored.forEach(CompletableFuture::join);

        assertThat(read("watermark, late_rows")).isEqualTo(row(at(1990), 199L));
    }

    @Test
    void aReplayKeepsTheOptionsThatEachRowMet() {
        TableDefinition table = create("'shards' = '1', 'lateness' = '30m'");
        node.write(table, event(100));
        node.write(table, event(80));
        node.sql("ALTER TABLE t SET ('lateness' = '5m')");
        node.write(table, event(80));
        node.sql("ALTER TABLE t SET ('lateness' = '1h')");
        node.sql("ALTER TABLE t DROP COLUMN n");
        node.write(table, event(120));

        assertThat(read("watermark, complete_until, late_rows")).isEqualTo(row(at(120), at(95), 1L));
        assertSurvivesRestarts();
    }

    @Test
    void aReplayKeepsTheWatermarkOfATopicThatHasSinceGainedShards() {
        node.node()
                .catalog()
                .createTable(RawTopic.spec(TableName.of("t"), 1, Map.of("event-time", "timestamp")), false);
        beat(0, 10);
        node.sql("ALTER TABLE t SET ('shards' = '2', 'event-time.idle' = '1h')");
        beat(0, 20);
        assertThat(read("watermark, held_by")).isEqualTo(row(at(10), "shard 1"));
        assertSurvivesRestarts();
    }

    @Test
    void callsThatWaitLeaveTheirPlacesToQueries() {
        create("'shards' = '1'");
        List<CompletableFuture<?>> jobs = new ArrayList<>();
        while (jobs.size() < Runs.MAX_AT_ONCE + 1) {
            jobs.add(CompletableFuture.runAsync(
                    () -> node.sql("CALL await_complete('t', '%s')".formatted(at(60))),
                    task -> new Thread(task).start()));
        }
        await().atMost(PATIENCE).until(() -> threadsWaitingForAWatermark() == jobs.size());
        beat(0, 60);
        jobs.forEach(CompletableFuture::join);
        assertThat(read("lake_complete_until")).containsExactly(at(60));
    }

    @Test
    void stagedRowsHoldTheWatermarkUntilTheirTransactionEnds() {
        TableDefinition table = create("'shards' = '1', 'lateness' = '5m'");
        node.write(table, event(10));
        TransactionId first = prepare(table, event(1), event(20), event(70));
        TransactionId second = prepare(table, event(30), event(500));
        node.write(table, event(60));
        assertThat(read("complete_until, late_rows, held_by")).isEqualTo(row(at(20), 0L, "a transaction"));
        assertSurvivesRestarts();

        node.node().transactions().commit(first);
        assertThat(read("complete_until, late_rows")).isEqualTo(row(at(30), 1L));
        node.node().transactions().abort(second);
        awaitRead("complete_until, late_rows, held_by", at(65), 1L, "shard 0");
        assertSurvivesRestarts();
    }

    @Test
    void aTransactionThatWasOpenBeforeThereWasAnEventTimeHoldsItWithItsLaterRows() {
        TableDefinition table = node.create("t", "(n INT, seen TIMESTAMPTZ) WITH ('shards' = '1')");
        TransactionService service = node.node().transactions();
        TransactionId id = service.begin("early", UUID.randomUUID(), false, Duration.ofHours(1));
        try (VectorSchemaRoot batch = node.batchOf(table, List.of(event(30)))) {
            service.write(id, table, batch, 0);
            node.sql("ALTER TABLE t SET ('event-time' = 'seen')");
            service.write(id, table, batch, 1);
        }

        beat(0, 120);

        assertThat(read("complete_until, held_by")).isEqualTo(row(at(30), "a transaction"));
        assertSurvivesRestarts();
    }

    @Test
    void aTableThatTurnsItsWritersAwayIsNotIdle() {
        TableDefinition table = create("'shards' = '2', 'event-time.idle' = '1h', 'quota.bytes' = '1'");
        node.create("witness", "(seen TIMESTAMPTZ) WITH ('event-time' = 'seen', 'event-time.idle' = '1h')");
        beat(0, 600);
        beat(1, 500);
        node.write(table, null, List.of(events(0, 100)));

        for (int round = 0; round < 3; round++) {
            node.sql("CALL heartbeat('witness', '%s')".formatted(at(round)));
            node.advanceClock(Duration.ofHours(2));
            await().atMost(PATIENCE)
                    .until(() -> node.sql("FROM \"witness$watermarks\" WHERE held_by IS NOT NULL"), List::isEmpty);
        }
        assertThat(read("watermark, held_by")).isEqualTo(row(at(500), "shard 1"));

        node.sql("ALTER TABLE t SET ('quota.bytes' = 'none')");
        await().atMost(PATIENCE).until(() -> {
            node.advanceClock(Duration.ofHours(2));
            return read("watermark").equals(row(at(600)));
        });
    }

    @Test
    void rowsThatAnOverwriteGivesAgainAreNotLate() {
        TableDefinition table =
                node.create("t", "(n INT PRIMARY KEY, seen TIMESTAMPTZ) WITH ('event-time' = 'seen', 'shards' = '1')");
        node.write(table, event(0));
        for (int rows : List.of(10, 100_000)) {
            try (TableEdit overwrite = node.node().shards().beginEdit(table)) {
                node.write(table, null, List.of(events(rows, 2 * rows)));
                overwrite.commitReplacingAll();
            }
            assertThat(node.count("t")).isEqualTo(rows);
            assertThat(read("late_rows")).containsExactly(0L);
        }
    }

    @Test
    void noHudiCommitClaimsARowThatItLacks() throws IOException {
        TableDefinition table =
                node.create("t", "(n INT PRIMARY KEY, seen TIMESTAMPTZ) WITH ('event-time' = 'seen', 'shards' = '1')");
        node.write(table, event(0));
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
            for (int minute = 1; !done.get(); minute++) {
                node.write(table, event(minute));
            }
        });
        for (int round = 0; round < 6; round++) {
            node.sql(round == 3 ? "CALL compact('t')" : "CALL flush('t')");
        }
        done.set(true);
        writer.join();

        List<String> commits = completedCommits();
        assertThat(commits).hasSizeGreaterThan(2);
        for (String commit : commits) {
            // The row at offset n has minute n.
            int flushed = Integer.parseInt(find(commit, "forebay\\.flushed.p\\d+:(\\d+)"));
            Instant claimed = Instant.parse(find(commit, "forebay\\.watermark.(.{27})"));
            assertThat(claimed).isBeforeOrEqualTo(at(flushed - 1));
        }
    }

    @Test
    void theWaitEndsWithACommitThatSaysSoEvenWithNoRows() throws IOException {
        create("'lateness' = '15m', 'flush.interval' = '1d'");
        String call = "CALL await_complete('t', '%s'".formatted(at(60));
        CompletableFuture<?> job = CompletableFuture.runAsync(() -> node.sql(call + ")"));
        node.sql("CALL heartbeat('t', '%s')".formatted(at(74)));
        assertThatThrownBy(() -> node.sql(call + ", timeout => '10ms')"))
                .hasMessageStartingWith("Table t was not complete until 2020-01-01T01:00:00Z within 10ms");
        Cancellation cancellation = new Cancellation();
        CompletableFuture<?> impatient = CompletableFuture.runAsync(
                () -> node.node().statements().execute(call + ")", cancellation).close(),
                task -> new Thread(task).start());
        cancellation.cancel();
        assertThatThrownBy(impatient::join).hasMessageContaining("cancelled");
        assertThat(job).isNotDone();

        node.sql("CALL heartbeat('t', '%s')".formatted(at(75)));
        job.join();
        assertThat(completedCommits())
                .singleElement()
                .satisfies(commit -> assertThat(find(commit, "forebay\\.complete-until.(.{27})"))
                        .isEqualTo("2020-01-01T01:00:00.000000Z"));

        node.sql("CALL heartbeat('t', '%s')".formatted(at(99)));
        node.node().checkpoint();
        node.crashAndRestart();
        awaitRead("lake_complete_until", at(84));
        node.sql("CALL heartbeat('t', '%s')".formatted(at(115)));
        node.advanceClock(Duration.ofDays(1));
        awaitRead("lake_complete_until", at(100));
        node.sql("CALL flush('t')");
        assertThat(completedCommits()).hasSize(3);
    }

    private TableDefinition create(String options) {
        return node.create("t", "(n INT, seen TIMESTAMPTZ) WITH ('event-time' = 'seen', " + options + ")");
    }

    private static long threadsWaitingForAWatermark() {
        return Thread.getAllStackTraces().values().stream()
                .filter(stack ->
                        Stream.of(stack).anyMatch(frame -> frame.getClassName().endsWith("EventClock")))
                .count();
    }

    private void beat(int shard, int minute) {
        node.sql("CALL heartbeat('t', '%s', shard => %d)".formatted(at(minute), shard));
    }

    private TransactionId prepare(TableDefinition table, Change... rows) {
        TransactionService service = node.node().transactions();
        UUID writer = UUID.randomUUID();
        TransactionId id = service.begin(writer.toString(), writer, false, Duration.ofHours(1));
        for (int sequence : List.of(0, 0)) {
            try (VectorSchemaRoot batch = node.batchOf(table, List.of(rows))) {
                service.write(id, table, batch, sequence);
            }
        }
        service.prepare(id, Map.of(table.id(), 1));
        return id;
    }

    private List<Object> read(String columns) {
        return node.sql("SELECT " + columns + " FROM \"t$watermarks\"").get(0);
    }

    private void awaitRead(String columns, Object... expected) {
        await().atMost(PATIENCE).untilAsserted(() -> assertThat(read(columns)).isEqualTo(row(expected)));
    }

    /** From the log, and then from a checkpoint. */
    private void assertSurvivesRestarts() {
        String all = "* EXCLUDE (lake_complete_until)";
        List<Object> before = read(all);
        for (int restart = 0; restart < 2; restart++) {
            node.crashAndRestart();
            assertThat(read(all)).isEqualTo(before);
            node.node().checkpoint();
        }
    }

    private List<String> completedCommits() throws IOException {
        List<String> commits = new ArrayList<>();
        try (Stream<Path> files = Files.list(folder.resolve("warehouse/default/t/.hoodie/timeline"))) {
            for (Path file : files.toList()) {
                if (file.getFileName().toString().matches("\\d+_\\d+\\.\\w*commit")) {
                    commits.add(Files.readString(file, ISO_8859_1));
                }
            }
        }
        return commits;
    }

    private static String find(String commit, String pattern) {
        Matcher found = Pattern.compile(pattern, Pattern.DOTALL).matcher(commit);
        assertThat(found.find()).as(pattern).isTrue();
        return found.group(1);
    }

    private static List<Change> events(int from, int to) {
        return IntStream.range(from, to).mapToObj(EventTimeTest::event).toList();
    }

    private static Change event(int minute) {
        return Change.upsert(minute, at(minute));
    }

    private static Instant at(int minute) {
        return START.plus(Duration.ofMinutes(minute));
    }
}
