package dev.forebay.bench;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.client.ForebayClient;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;

/** The time from launching the script until the server says that it is ready: the median of a few launches. */
final class StartTrial {
    private static final int LAUNCHES = 3;

    private StartTrial() {}

    static ObjectNode runOnEmptyData(Settings settings, Path folder) throws IOException, InterruptedException {
        // Not measured: it may build the server, and it brings the jars into the page cache.
        new ServerProcess(settings, folder.resolve("first")).close();
        long[] nanos = new long[LAUNCHES];
        for (int launch = 0; launch < LAUNCHES; launch++) {
            try (ServerProcess server = new ServerProcess(settings, folder.resolve("empty-" + launch))) {
                nanos[launch] = server.readyNanos();
            }
        }
        return figures("ready_empty_s", nanos);
    }

    /** Each launch follows a kill, with rows in the lake and the last ones written only in the log. */
    static ObjectNode runOnUsedData(Settings settings, Path folder) throws IOException, InterruptedException {
        Path data = folder.resolve("used");
        StandardRows rows = new StandardRows(settings.keys());
        long count = settings.keys() / 2;
        try (ServerProcess server = new ServerProcess(settings, data);
                ForebayClient client = server.connect()) {
            client.execute(StandardRows.createKeyed("used", ""));
            try (RowFeed feed = new RowFeed(client, "used", rows)) {
                feed.sendUpTo(count * 4 / 5);
                client.execute("CALL flush('used')");
                feed.sendUpTo(count);
            }
            server.kill();
        }
        long[] nanos = new long[LAUNCHES];
        long checked = 0;
        for (int launch = 0; launch < LAUNCHES; launch++) {
            try (ServerProcess server = new ServerProcess(settings, data);
                    ForebayClient client = server.connect()) {
                nanos[launch] = server.readyNanos();
                if (launch == LAUNCHES - 1) {
                    checked = Digest.ofTable(client, "used").verify(rows.digestOfLatest(count));
                }
                server.kill();
            }
        }
        return figures("ready_used_s", nanos).put("rows_checked", checked);
    }

    private static ObjectNode figures(String name, long[] nanos) {
        Arrays.sort(nanos);
        return Figures.create()
                .put(name, Figures.seconds(Figures.percentile(nanos, 500)))
                .put("slowest_s", Figures.seconds(Figures.percentile(nanos, 1000)))
                .put("samples", nanos.length);
    }
}
