package dev.forebay.bench.trial;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.bench.measure.Figures;
import dev.forebay.bench.measure.Settings;
import dev.forebay.bench.measure.Stopwatch;
import dev.forebay.bench.measure.Usage;
import dev.forebay.bench.process.RedisProcess;
import dev.forebay.bench.process.ServerProcess;
import dev.forebay.bench.rows.Digest;
import dev.forebay.bench.rows.RowFeed;
import dev.forebay.bench.rows.ServedRows;
import dev.forebay.bench.rows.StandardRows;
import dev.forebay.bench.table.FlussTable;
import dev.forebay.client.ForebayClient;
import dev.forebay.client.Result;
import dev.forebay.client.Row;
import dev.forebay.client.TableWriter;
import dev.forebay.model.batch.Allocators;
import dev.forebay.model.batch.JsonRows;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;

/** One thread reads keys at random, with no key more likely than another: with Jedis, or with the system's own client. */
public final class LookUpTrial implements AutoCloseable {
    private static final int PIPELINE = 1000;
    private static final int CHECK_ONE_IN = 256;
    private static final int UPSERTS_PER_SECOND = 50_000;
    private static final int UPSERTS_PER_BATCH = 500;
    private static final int PACED_PER_SECOND = 2000;
    private static final Duration LONGEST = Duration.ofSeconds(50);
    private static final int KEYS_IN_FLIGHT = 4096;
    private static final int QUIET_MILLIS_PER_SECOND = 100;
    private static final Duration SETTLE_LIMIT = Duration.ofMinutes(3);
    private static final Duration INDEX_LIMIT = Duration.ofMinutes(20);

    private final ServedRows rows;
    private final Settings settings;
    private final Usage server;
    private final Jedis redis;
    private final SplittableRandom random = new SplittableRandom(1);
    private long answers;

    private interface Round {
        /** Gives the number of keys that it read. */
        int run() throws IOException;
    }

    private LookUpTrial(Settings settings, int port, Usage server) {
        this.settings = settings.atMost(LONGEST);
        rows = ServedRows.of(this.settings);
        this.server = server;
        redis = new Jedis(ServerProcess.HOST, port, 60_000);
    }

    public static ObjectNode runOnRedis(Settings settings, Path folder) throws IOException, InterruptedException {
        try (RedisProcess server = new RedisProcess(folder.resolve("redis"));
                LookUpTrial trial = new LookUpTrial(settings, server.port(), server.usage());
                BufferAllocator allocator = Allocators.root()) {
            trial.rows.load(allocator, trial::setAll);
            return trial.rates();
        }
    }

    public static ObjectNode runOnForebay(Settings settings, Path folder) throws IOException, InterruptedException {
        try (ServerProcess server = new ServerProcess(settings, folder.resolve("data"));
                ForebayClient client = server.connect();
                LookUpTrial trial =
                        new LookUpTrial(settings, URI.create(server.url()).getPort() + 3, server.usage())) {
            client.execute(StandardRows.createKeyed(ServedRows.TABLE, ""));
            try (TableWriter writer = client.writer(ServedRows.TABLE)) {
                trial.rows.load(client.allocator(), writer::write);
            }
            client.execute("CALL flush('%s')".formatted(ServedRows.TABLE));
            client.execute("CALL compact('%s')".formatted(ServedRows.TABLE));
            long indexNanos = buildIndex(server, client);
            long settleNanos = awaitQuiet(server.usage());
            ObjectNode figures = trial.rates();
            figures.withObjectProperty("pipelined")
                    .put("index_build_s", Figures.seconds(indexNanos))
                    .put("settle_s", Figures.seconds(settleNanos));
            figures.set(
                    "many_at_once",
                    trial.rate(manyAtOnce(
                            trial.rows, keys -> versionsOf(client, keys).checksum())));
            figures.set("own_client", trial.rate(() -> trial.getOne(client)));
            figures.set("under_upserts", trial.latencyUnderUpserts(client));
            return figures;
        }
    }

    public static ObjectNode runOnFluss(Settings settings, FlussTable table) throws IOException {
        ServedRows rows = ServedRows.of(settings.atMost(LONGEST));
        table.send(0, rows.keys(), n -> n);
        table.finish();
        awaitQuiet(table.servers());
        return Figures.create()
                .set(
                        "many_at_once",
                        rate(settings.atMost(LONGEST), table.servers(), manyAtOnce(rows, table::sumOfVersions)));
    }

    @Override
    public void close() {
        redis.close();
    }

    private static long buildIndex(ServerProcess server, ForebayClient client) throws IOException {
        long began = System.nanoTime();
        client.execute("ALTER TABLE %s SET ('key-index' = 'always')".formatted(ServedRows.TABLE));
        while (server.metric("forebay_key_index_builds_total") == 0) {
            if (System.nanoTime() - began > INDEX_LIMIT.toNanos()) {
                throw new IllegalStateException("The key index was not built");
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(200));
        }
        return System.nanoTime() - began;
    }

    /** RocksDB goes on merging a new index's files for a while, and reads are slower until then. */
    private static long awaitQuiet(Usage server) {
        long began = System.nanoTime();
        Duration before;
        do {
            before = server.cpu();
            Stopwatch.awaitTime(System.nanoTime() + TimeUnit.SECONDS.toNanos(1));
        } while (server.cpu().minus(before).toMillis() > QUIET_MILLIS_PER_SECOND
                && System.nanoTime() - began < SETTLE_LIMIT.toNanos());
        return System.nanoTime() - began;
    }

    /** Redis gets the very bytes that Forebay answers with. */
    private void setAll(VectorSchemaRoot batch) throws IOException {
        JsonRows values = new JsonRows(batch);
        ByteArrayOutputStream value = new ByteArrayOutputStream();
        try (Pipeline pipeline = redis.pipelined();
                JsonGenerator json = JsonRows.generator(value)) {
            for (int row = 0; row < batch.getRowCount(); row++) {
                values.writeObject(json, row);
                json.flush();
                pipeline.set(ServedRows.redisKey(((BigIntVector) batch.getVector(0)).get(row)), value.toByteArray());
                value.reset();
            }
        }
    }

    private ObjectNode rates() throws IOException {
        ObjectNode figures = Figures.create();
        figures.set("pipelined", rate(this::getPipelined));
        figures.set("one_at_a_time", rate(this::getOne));
        return figures;
    }

    private ObjectNode rate(Round round) throws IOException {
        return rate(settings, server, round).put("keys", rows.keys());
    }

    private static ObjectNode rate(Settings settings, Usage server, Round round) throws IOException {
        repeat(round, settings.warmUp().dividedBy(2));
        Stopwatch watch = new Stopwatch(server);
        return watch.rateOf(repeat(round, settings.duration().dividedBy(4)));
    }

    private static long repeat(Round round, Duration time) throws IOException {
        long count = 0;
        for (long began = System.nanoTime(); System.nanoTime() - began < time.toNanos(); ) {
            count += round.run();
        }
        return count;
    }

    /** Each row still has its key as its version. */
    private static Round manyAtOnce(ServedRows rows, ToLongFunction<long[]> sumOfVersions) {
        SplittableRandom random = new SplittableRandom(1);
        return () -> {
            long[] keys = random.longs(KEYS_IN_FLIGHT, 0, rows.keys()).toArray();
            if (sumOfVersions.applyAsLong(keys) != Arrays.stream(keys).sum()) {
                throw new IllegalStateException("Wrong rows for the keys " + Arrays.toString(keys));
            }
            return keys.length;
        };
    }

    private static Digest versionsOf(ForebayClient client, long[] keys) {
        Digest all = Digest.EMPTY;
        try (Result found = client.lookUpAll(
                ServedRows.TABLE, Arrays.stream(keys).mapToObj(List::of).toList())) {
            while (found.next()) {
                BigIntVector versions = (BigIntVector) found.batch().getVector("version");
                all = all.plus(
                        Digest.of(IntStream.range(0, versions.getValueCount()).mapToLong(versions::get)));
            }
        }
        return all;
    }

    private int getPipelined() throws IOException {
        int[] keys = random.ints(PIPELINE, 0, rows.keys()).toArray();
        Pipeline pipeline = redis.pipelined();
        for (int key : keys) {
            pipeline.get(ServedRows.redisKey(key));
        }
        List<Object> found = pipeline.syncAndReturnAll();
        for (int nth = 0; nth < keys.length; nth++) {
            check(keys[nth], found.get(nth));
        }
        return keys.length;
    }

    private int getOne() throws IOException {
        int key = random.nextInt(rows.keys());
        check(key, redis.get(ServedRows.redisKey(key)));
        return 1;
    }

    private int getOne(ForebayClient client) {
        long key = random.nextInt(rows.keys());
        Optional<Row> row = client.get(ServedRows.TABLE, key);
        if (row.isEmpty() || !Long.valueOf(key).equals(row.get().values().get(0))) {
            throw new IllegalStateException("Wrong row for key " + key + ": " + row);
        }
        return 1;
    }

    /** Parsing every answer would measure the client. */
    private void check(int key, @Nullable Object answer) throws IOException {
        if (!(answer instanceof byte[] json)) {
            throw new IllegalStateException("No row for key " + key + ": " + answer);
        }
        if (answers++ % CHECK_ONE_IN == 0) {
            rows.check(key, json);
        }
    }

    /** Each look-up is timed from when it was due, so a stall counts against every one that it held up. */
    private ObjectNode latencyUnderUpserts(ForebayClient client) throws IOException {
        int warmUp = (int) settings.warmUp().toSeconds() * PACED_PER_SECOND;
        long[] latencies = new long[(int) settings.duration().toSeconds() * PACED_PER_SECOND];
        long[] roundTrips = new long[latencies.length];
        long upserts = (long) (warmUp + latencies.length) * UPSERTS_PER_SECOND / PACED_PER_SECOND;
        Usage serverUsage = server.fromNow();
        long began = System.nanoTime();
        CompletableFuture<Long> upserting = CompletableFuture.supplyAsync(() -> upsert(client, upserts, began));
        for (int n = 0; n < warmUp + latencies.length; n++) {
            long due = began + n * 1_000_000_000L / PACED_PER_SECOND;
            Stopwatch.awaitTime(due);
            long asked = System.nanoTime();
            getOne();
            if (n >= warmUp) {
                latencies[n - warmUp] = System.nanoTime() - due;
                roundTrips[n - warmUp] = System.nanoTime() - asked;
            }
        }
        ObjectNode figures = Figures.ofLatencies(latencies)
                .put(
                        "round_trip_p99_ms",
                        Figures.ofLatencies(roundTrips).get("p99_ms").asDouble())
                .put("upserts_per_s", Math.round(upserts * 1e9 / upserting.join()))
                .put("keys", rows.keys());
        serverUsage.addTo(figures);
        return figures.put("rows_checked", checkEveryKey(client, rows.keys() + upserts));
    }

    /** No key may give a version but its last. */
    private long checkEveryKey(ForebayClient client, long written) {
        Digest found = Digest.EMPTY;
        for (long first = 0; first < rows.keys(); first += KEYS_IN_FLIGHT) {
            long[] keys = LongStream.range(first, Math.min(first + KEYS_IN_FLIGHT, rows.keys()))
                    .toArray();
            found = found.plus(versionsOf(client, keys));
        }
        return found.verify(Digest.of(rows.latestAfter(written)));
    }

    /** Gives the time until the last was acknowledged. */
    private long upsert(ForebayClient client, long count, long began) {
        try (RowFeed feed = new RowFeed(client, ServedRows.TABLE, rows.upserts(), rows.keys())) {
            while (feed.sent() < count) {
                Stopwatch.awaitTime(began + feed.sent() * 1_000_000_000L / UPSERTS_PER_SECOND);
                var unused = feed.sendBatch(UPSERTS_PER_BATCH);
            }
        }
        return System.nanoTime() - began;
    }
}
