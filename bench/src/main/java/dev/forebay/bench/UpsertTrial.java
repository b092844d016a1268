package dev.forebay.bench;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.client.ForebayClient;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Upserts for the whole duration. The clock stops when the last row is in the Hudi table, as the peer's does. */
final class UpsertTrial {
    private UpsertTrial() {}

    static ObjectNode run(Settings settings, Path folder) throws IOException, InterruptedException {
        StandardRows rows = new StandardRows(settings.keys());
        try (ServerProcess server = new ServerProcess(settings, folder.resolve("data"));
                ForebayClient client = server.connect()) {
            client.execute(StandardRows.createKeyed("upserts", ""));
            Usage clientUsage = Usage.ofClient();
            Usage serverUsage = server.usage().fromNow();
            List<CompletableFuture<Long>> waits = new ArrayList<>();
            long began = System.nanoTime();
            long sent;
            try (RowFeed feed = new RowFeed(client, "upserts", rows)) {
                while (System.nanoTime() - began < settings.duration().toNanos()) {
                    long offered = System.nanoTime();
                    waits.add(feed.sendBatch(RowFeed.BATCH_ROWS).thenApply(stored -> System.nanoTime() - offered));
                }
                sent = feed.sent();
            }
            long acknowledged = System.nanoTime();
            client.execute("CALL flush('upserts')");
            long flushed = System.nanoTime();

            ObjectNode figures =
                    Figures.ofRate(sent, flushed - began).put("final_flush_s", Figures.seconds(flushed - acknowledged));
            clientUsage.addTo(figures);
            serverUsage.addTo(figures);
            figures.setAll(Figures.ofLatencies(
                    waits.stream().mapToLong(CompletableFuture::join).toArray()));
            return figures.put("rows_checked", Digest.ofTable(client, "upserts").verify(rows.digestOfLatest(sent)));
        }
    }
}
