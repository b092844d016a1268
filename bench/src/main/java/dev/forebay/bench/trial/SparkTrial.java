package dev.forebay.bench.trial;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.bench.measure.Figures;
import dev.forebay.bench.measure.Settings;
import dev.forebay.bench.process.ServerProcess;
import dev.forebay.bench.process.SparkProcess;
import dev.forebay.bench.rows.Digest;
import dev.forebay.bench.rows.RowFeed;
import dev.forebay.bench.rows.StandardRows;
import dev.forebay.client.ForebayClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * Spark with the connector against the same Spark without it. One process has both, and the two sides take turns, so that
 * neither has a warmer JVM. Each gives its figures as {@code ours} and {@code theirs}.
 */
public final class SparkTrial {
    private static final String SOURCE = "source";
    private static final String COLUMNS = "id, version, quantity, amount, created, region, token, note";
    private static final int KEYS_PER_UPDATE = 10;
    private static final int LEAST_ROUNDS = 3;

    /** Less than the time after which idle logs are compacted. */
    private static final Duration LONGEST = Duration.ofMinutes(1);

    private final Settings settings;
    private final Path folder;
    private final ServerProcess server;
    private final ForebayClient client;
    private final SparkProcess spark;
    private int targets;

    private interface Body {
        ObjectNode run(SparkTrial trial) throws IOException;
    }

    /** One run of one side. It gives what checks its result and tidies up, which is not timed. */
    private interface Side {
        Check run() throws IOException;
    }

    private interface Check {
        void run() throws IOException;
    }

    private SparkTrial(Settings settings, Path folder, ServerProcess server, ForebayClient client, SparkProcess spark) {
        this.settings = settings;
        this.folder = folder;
        this.server = server;
        this.client = client;
        this.spark = spark;
    }

    public static ObjectNode runScans(Settings settings, Path folder) throws Exception {
        return run(settings, folder, SparkTrial::scan);
    }

    public static ObjectNode runMergedScans(Settings settings, Path folder) throws Exception {
        return run(settings, folder, SparkTrial::scanMerged);
    }

    public static ObjectNode runWrites(Settings settings, Path folder) throws Exception {
        return run(settings, folder, SparkTrial::write);
    }

    private static ObjectNode run(Settings settings, Path folder, Body body) throws Exception {
        try (ServerProcess server = new ServerProcess(settings, folder.resolve("data"));
                ForebayClient client = server.connect();
                SparkProcess spark = SparkProcess.withConnector(settings, folder, Map.of("url", server.url()))) {
            SparkTrial trial = new SparkTrial(settings, folder, server, client, spark);
            trial.load();
            return body.run(trial);
        }
    }

    /** Leaves a compacted table, and its files as the view {@code plain}. */
    private void load() throws IOException {
        client.execute(StandardRows.createKeyed(SOURCE, ""));
        try (RowFeed feed = new RowFeed(client, SOURCE, StandardRows.DISTINCT)) {
            feed.sendUpTo(settings.keys());
        }
        client.execute("CALL flush('" + SOURCE + "')");
        client.execute("CALL compact('" + SOURCE + "')");
        Path plain = Files.createDirectory(folder.resolve("plain"));
        for (Path file : filesOf("base")) {
            Files.createLink(plain.resolve(file.getFileName()), file);
        }
        spark.open("plain", "parquet", plain);
    }

    private ObjectNode scan() throws IOException {
        String expected = checkedTotals("plain", 0);
        return compare(3, scanOf("forebay.default." + SOURCE, expected), scanOf("plain", expected));
    }

    private ObjectNode scanMerged() throws IOException {
        client.execute("UPDATE %s SET version = version + 1, amount = amount + 1 WHERE version %% %d = 0"
                .formatted(SOURCE, KEYS_PER_UPDATE));
        client.execute("CALL flush('" + SOURCE + "')");
        spark.open("stock", "hudi", folder.resolve("data/warehouse/default/" + SOURCE));
        String expected = checkedTotals("stock", (settings.keys() + KEYS_PER_UPDATE - 1) / KEYS_PER_UPDATE);
        ObjectNode figures = compare(1, scanOf("forebay.default." + SOURCE, expected), scanOf("stock", expected));
        if (filesOf("log").size() < StandardRows.BUCKETS) {
            throw new IllegalStateException("The updates were compacted while the scans ran");
        }
        return figures;
    }

    private ObjectNode write() throws IOException {
        String totals = checkedTotals("plain", 0);
        Digest digest = StandardRows.DISTINCT.digestOfAll(settings.keys());
        LongStream.Builder untilReadable = LongStream.builder();
        ObjectNode figures = compare(1, () -> writeToForebay(digest, untilReadable), () -> writeToHudi(totals));
        figures.withObjectProperty("ours")
                .set(
                        "readable_ms",
                        Figures.ofLatencies(untilReadable.build().skip(1).toArray())
                                .get("p50_ms"));
        return figures;
    }

    /** The clock stops when every row is in the Hudi table, which is later than Spark's statement returns. */
    private Check writeToForebay(Digest expected, LongStream.Builder untilReadable) throws IOException {
        long began = System.nanoTime();
        String table = "target_" + targets++;
        client.execute(StandardRows.createKeyed(table, ""));
        spark.sql("INSERT INTO forebay.default.%s SELECT %s FROM plain".formatted(table, COLUMNS));
        untilReadable.add(System.nanoTime() - began);
        client.execute("CALL flush('" + table + "')");
        return () -> {
            Digest.ofTable(client, table).verify(expected);
            client.execute("DROP TABLE " + table);
        };
    }

    private Check writeToHudi(String expected) throws IOException {
        Path table = folder.resolve("target_" + targets++);
        spark.write(
                "SELECT " + COLUMNS + " FROM plain",
                Map.of(
                        "path", table.toString(),
                        "hoodie.table.name", "target",
                        "hoodie.datasource.write.operation", "bulk_insert",
                        "hoodie.datasource.write.table.type", "MERGE_ON_READ",
                        "hoodie.datasource.write.recordkey.field", "id",
                        "hoodie.table.ordering.fields", "version",
                        "hoodie.metadata.enable", "false",
                        "hoodie.parquet.compression.codec", "snappy",
                        "hoodie.time.generator.max_expected_clock_skew_ms", "1"));
        return () -> {
            spark.open("written", "hudi", table);
            scanOf("written", expected).run().run();
        };
    }

    private Side scanOf(String relation, String expected) {
        return () -> {
            String found = totals(relation);
            return () -> verify(found, expected);
        };
    }

    private String totals(String relation) throws IOException {
        return spark.sql("SELECT count(*), sum(version), bit_xor(xxhash64(%s)) FROM %s".formatted(COLUMNS, relation))
                .get(0);
    }

    /** The peer's answer, whose checksum is Spark's own, and whose count and sum can be worked out. */
    private String checkedTotals(String relation, long updates) throws IOException {
        String totals = totals(relation);
        long rows = settings.keys();
        verify(totals.substring(0, totals.lastIndexOf('|')), rows + "|" + (rows * (rows - 1) / 2 + updates));
        return totals;
    }

    private ObjectNode compare(int warmUps, Side ours, Side theirs) throws IOException {
        for (int round = 0; round < warmUps; round++) {
            ours.run().run();
            theirs.run().run();
        }
        Runs ourRuns = new Runs();
        Runs theirRuns = new Runs();
        long limitNanos = Collections.min(List.of(LONGEST, settings.duration())).toNanos();
        for (long began = System.nanoTime(), round = 0;
                round < LEAST_ROUNDS || System.nanoTime() - began < limitNanos;
                round++) {
            ourRuns.add(ours);
            theirRuns.add(theirs);
        }
        ObjectNode figures = Figures.create();
        figures.set("ours", ourRuns.figures());
        figures.set("theirs", theirRuns.figures());
        return figures;
    }

    private List<Path> filesOf(String kind) {
        return client
                .query("SELECT location FROM \"%s$files\" WHERE kind = '%s'".formatted(SOURCE, kind))
                .toList()
                .stream()
                .map(row -> Path.of((String) row.values().get(0)))
                .toList();
    }

    private static void verify(String found, String expected) {
        if (!found.equals(expected)) {
            throw new IllegalStateException("Wrong rows: found %s, expected %s".formatted(found, expected));
        }
    }

    /** The timed runs of one side. */
    private final class Runs {
        private final LongStream.Builder nanos = LongStream.builder();
        private Duration cpu = Duration.ZERO;

        void add(Side side) throws IOException {
            Duration cpuBefore = cpuOfBoth();
            long began = System.nanoTime();
            Check check = side.run();
            nanos.add(System.nanoTime() - began);
            cpu = cpu.plus(cpuOfBoth().minus(cpuBefore));
            check.run();
        }

        ObjectNode figures() {
            long[] all = nanos.build().toArray();
            return Figures.ofLatencies(all)
                    .retain("samples", "p50_ms", "max_ms")
                    .put("cpu_s_per_run", Figures.seconds(cpu.toNanos() / all.length))
                    .put("rows_checked", settings.keys());
        }

        private Duration cpuOfBoth() {
            return server.usage().cpu().plus(spark.usage().cpu());
        }
    }
}
