package dev.forebay.e2e.spark;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A stream, Spark's backfills, compactions and a rescale, all at once on one table. No two changes have the same ordering
 * value, so the model needs no knowledge of who came first.
 */
final class RacingWriters {
    static final int BUCKETS = 8;

    private static final int KEYS = 1000;
    private static final int BACKFILLS = 6;
    private static final int STREAM_BATCH = 10;

    private final SharedTable table;
    private final Map<Integer, Version> winners = new ConcurrentHashMap<>();
    private final AtomicLong changes = new AtomicLong();
    private final AtomicLong streamTime = new AtomicLong();
    private volatile boolean backfilling = true;

    /** @param writer empty for a delete */
    private record Version(long ts, String writer) {}

    RacingWriters(SharedTable table) {
        this.table = table;
    }

    void run() {
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            List<CompletableFuture<Void>> others = new ArrayList<>();
            others.add(CompletableFuture.runAsync(this::stream, threads));
            Random random = new Random(2);
            for (int round = 1; round <= BACKFILLS; round++) {
                String service = round == BACKFILLS / 2 ? "CALL rescale('@', " + BUCKETS + ")" : "CALL compact('@')";
                others.add(CompletableFuture.runAsync(() -> table.forebay(service), threads));
                backfill(round, random);
            }
            backfilling = false;
            others.forEach(CompletableFuture::join);
        } finally {
            backfilling = false;
            threads.shutdown();
        }
    }

    List<String> liveRows() {
        return winners.entrySet().stream()
                .filter(key -> !key.getValue().writer().isEmpty())
                .map(key -> key.getKey() + "|" + key.getValue().writer() + "|"
                        + key.getValue().ts())
                .toList();
    }

    long changes() {
        return changes.get();
    }

    /** The stream's ordering values end in 0. It leaves a part of the keys to the backfills alone. */
    private void stream() {
        Random random = new Random(1);
        while (backfilling) {
            String[] lines = new String[STREAM_BATCH];
            for (int i = 0; i < lines.length; i++) {
                int id = (int) (KEYS * 0.9 * Math.pow(random.nextDouble(), 4));
                Version version = record(id, 10 * streamTime.incrementAndGet(), random.nextInt(5) == 0 ? "" : "stream");
                lines[i] = version.writer().isEmpty()
                        ? "{\"_op\":\"delete\",\"id\":%d,\"p\":%d,\"ts\":%d}".formatted(id, id % 2, version.ts())
                        : "{\"id\":%d,\"p\":%d,\"v\":\"stream\",\"ts\":%d}".formatted(id, id % 2, version.ts());
            }
            table.send(lines);
        }
    }

    /** A backfill's ordering values end in its round, and lie both behind the stream and ahead of it. */
    private void backfill(int round, Random random) {
        StringJoiner rows = new StringJoiner(", ");
        for (int id = round % 3; id < KEYS; id += 1 + random.nextInt(4)) {
            long ts = 10 * (long) (random.nextDouble() * (3 * streamTime.get() + 1000)) + round;
            Version version = record(id, ts, random.nextInt(5) == 0 ? "" : "batch");
            rows.add("(%d, 'batch', %dL, %d, %b)"
                    .formatted(id, ts, id % 2, version.writer().isEmpty()));
        }
        table.dataFrame("SELECT * FROM VALUES " + rows + " AS t(id, v, ts, p, _hoodie_is_deleted)");
    }

    private Version record(int id, long ts, String writer) {
        Version version = new Version(ts, writer);
        winners.merge(id, version, (held, other) -> held.ts() > other.ts() ? held : other);
        changes.incrementAndGet();
        return version;
    }
}
