package dev.forebay.bench;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.client.ForebayClient;
import dev.forebay.client.Row;
import dev.forebay.client.TableWriter;
import dev.forebay.model.batch.Allocators;
import dev.forebay.model.batch.JsonRows;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;

/** One Jedis connection reads keys at random, with no key more likely than another, from Forebay or from Redis. */
final class LookUpTrial implements AutoCloseable {
    private static final int PIPELINE = 1000;
    private static final int CHECK_ONE_IN = 256;
    private static final int UPSERTS_PER_SECOND = 50_000;
    private static final int UPSERTS_PER_BATCH = 500;
    private static final int PACED_PER_SECOND = 2000;
    private static final Duration LONGEST_WARM_UP = Duration.ofSeconds(10);
    private static final int QUIET_MILLIS_PER_SECOND = 100;
    private static final Duration SETTLE_LIMIT = Duration.ofMinutes(3);
    private static final Duration INDEX_LIMIT = Duration.ofMinutes(20);

    private final ServedRows rows;
    private final Duration duration;
    private final Usage server;
    private final Jedis redis;
    private final SplittableRandom random = new SplittableRandom(1);
    private long answers;

    private interface Round {
        /** Gives the number of keys that it read. */
        int run() throws IOException;
    }

    private LookUpTrial(Settings settings, int port, Usage server) {
        rows = ServedRows.of(settings);
        duration = settings.duration();
        this.server = server;
        redis = new Jedis(ServerProcess.HOST, port, 60_000);
    }

    static ObjectNode runOnRedis(Settings settings, Path folder) throws IOException, InterruptedException {
        try (RedisProcess server = new RedisProcess(folder.resolve("redis"));
                LookUpTrial trial = new LookUpTrial(settings, server.port(), server.usage());
                BufferAllocator allocator = Allocators.root()) {
            trial.rows.load(allocator, trial::setAll);
            return trial.rates();
        }
    }

    static ObjectNode runOnForebay(Settings settings, Path folder) throws IOException, InterruptedException {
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
            figures.set("own_client", trial.rate(() -> trial.getOne(client)));
            figures.set("under_upserts", trial.latencyUnderUpserts(client));
            return figures;
        }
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
            awaitTime(System.nanoTime() + TimeUnit.SECONDS.toNanos(1));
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
        Duration time = duration.dividedBy(4);
        repeat(round, Collections.min(List.of(duration.dividedBy(2), LONGEST_WARM_UP)));
        Usage clientUsage = Usage.ofClient();
        Usage serverUsage = server.fromNow();
        Duration cpuBefore = server.cpu();
        long began = System.nanoTime();
        long count = repeat(round, time);
        ObjectNode figures = Figures.ofRate(count, System.nanoTime() - began)
                .put("keys", rows.keys())
                .put(
                        "server_cpu_us_per_row",
                        Figures.round(server.cpu().minus(cpuBefore).toNanos() / 1e3 / count));
        clientUsage.addTo(figures);
        serverUsage.addTo(figures);
        return figures;
    }

    private static long repeat(Round round, Duration time) throws IOException {
        long count = 0;
        for (long began = System.nanoTime(); System.nanoTime() - began < time.toNanos(); ) {
            count += round.run();
        }
        return count;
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
        int warmUp = (int) Math.min(duration.toSeconds(), LONGEST_WARM_UP.toSeconds()) * PACED_PER_SECOND;
        long[] latencies = new long[(int) duration.toSeconds() * PACED_PER_SECOND];
        long[] roundTrips = new long[latencies.length];
        long upserts = (long) (warmUp + latencies.length) * UPSERTS_PER_SECOND / PACED_PER_SECOND;
        Usage serverUsage = server.fromNow();
        long began = System.nanoTime();
        CompletableFuture<Long> upserting = CompletableFuture.supplyAsync(() -> upsert(client, upserts, began));
        for (int n = 0; n < warmUp + latencies.length; n++) {
            long due = began + n * 1_000_000_000L / PACED_PER_SECOND;
            awaitTime(due);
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
        return figures;
    }

    /** Gives the time until the last was acknowledged. */
    private long upsert(ForebayClient client, long count, long began) {
        try (RowFeed feed = new RowFeed(client, ServedRows.TABLE, rows.upserts(), rows.keys())) {
            while (feed.sent() < count) {
                awaitTime(began + feed.sent() * 1_000_000_000L / UPSERTS_PER_SECOND);
                var unused = feed.sendBatch(UPSERTS_PER_BATCH);
            }
        }
        return System.nanoTime() - began;
    }

    private static void awaitTime(long nanoTime) {
        for (long left = nanoTime - System.nanoTime(); left > 0; left = nanoTime - System.nanoTime()) {
            LockSupport.parkNanos(left);
        }
    }
}
