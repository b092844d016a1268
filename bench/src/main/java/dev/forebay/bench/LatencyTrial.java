package dev.forebay.bench;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.client.ForebayClient;
import dev.forebay.client.TableWriter;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.service.Start;
import dev.forebay.model.service.Subscription;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/**
 * Single rows at a steady pace, timed to their arrival at a subscriber. Each is timed from when it was due, not from
 * when it left, so a stall counts against every row that it held up.
 */
final class LatencyTrial {
    private static final int ROWS_PER_SECOND = 50_000;
    private static final long NANOS_PER_ROW = 1_000_000_000 / ROWS_PER_SECOND;
    private static final long MAX_WARM_UP_SECONDS = 10;

    /** The sender wakes this often and sends all that is due. The wait counts as latency. */
    private static final long TICK_NANOS = 500_000;

    private final StandardRows rows;
    private final int warmUpRows;
    private final long[] latencies;
    private final int totalRows;
    private final long began = System.nanoTime();

    private LatencyTrial(Settings settings, long[] latencies) {
        this.latencies = latencies;
        rows = new StandardRows(settings.keys());
        warmUpRows = (int) Math.min(MAX_WARM_UP_SECONDS, settings.duration().toSeconds()) * ROWS_PER_SECOND;
        totalRows = warmUpRows + latencies.length;
    }

    static ObjectNode run(Settings settings, Path folder) throws IOException, InterruptedException {
        long[] latencies = new long[(int) settings.duration().toSeconds() * ROWS_PER_SECOND];
        try (ServerProcess server = new ServerProcess(settings, folder.resolve("data"));
                ForebayClient client = server.connect()) {
            client.execute(StandardRows.createKeyed("paced", ", 'flush.interval' = '5s'"));
            try (Subscription changes = client.subscribe("paced", Start.Named.LATEST, Selection.ALL);
                    TableWriter writer = client.writer("paced")) {
                // Keeps the collector from copying the samples in the middle of the run.
                System.gc();
                Usage clientUsage = Usage.ofClient();
                Usage serverUsage = server.usage().fromNow();
                LatencyTrial trial = new LatencyTrial(settings, latencies);
                CompletableFuture<Void> sending = CompletableFuture.runAsync(() -> trial.send(writer));
                Digest received = trial.receive(changes, sending);
                sending.join();

                ObjectNode figures = Figures.create().put("rows_per_s", ROWS_PER_SECOND);
                clientUsage.addTo(figures);
                serverUsage.addTo(figures);
                figures.setAll(Figures.ofLatencies(latencies));
                return figures.put(
                                "lake_commits",
                                client.query("SELECT * FROM \"paced$timeline\"")
                                        .toList()
                                        .size())
                        .put("rows_checked", received.verify(trial.rows.digestOfAll(trial.totalRows)));
            }
        }
    }

    private void send(TableWriter writer) {
        for (long n = 0; n < totalRows; n++) {
            while (System.nanoTime() - due(n) < 0) {
                LockSupport.parkNanos(TICK_NANOS);
            }
            writer.upsert(rows.values(n));
        }
        writer.flush();
    }

    private Digest receive(Subscription changes, CompletableFuture<Void> sending) {
        Digest received = Digest.EMPTY;
        while (received.rows() < totalRows) {
            boolean allSent = sending.isDone();
            if (changes.poll(Duration.ofSeconds(30)) == Subscription.Poll.BATCH) {
                record(changes.batch(), System.nanoTime());
                received = received.plus(Digest.of(changes.batch()));
            } else if (allSent) {
                break;
            }
        }
        return received;
    }

    private void record(VectorSchemaRoot batch, long arrived) {
        BigIntVector versions = (BigIntVector) batch.getVector("version");
        for (int row = 0; row < batch.getRowCount(); row++) {
            long n = versions.get(row);
            if (n >= warmUpRows) {
                latencies[(int) n - warmUpRows] = arrived - due(n);
            }
        }
    }

    private long due(long n) {
        return began + n * NANOS_PER_ROW;
    }
}
