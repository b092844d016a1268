package dev.forebay.bench;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.client.ForebayClient;
import java.io.IOException;
import java.nio.file.Path;

/** The share of one core that a server uses while it holds many tables, and nobody asks anything of it. */
final class IdleTablesTrial {
    private static final int MOST_TABLES = 1000;
    private static final int KEYS_PER_TABLE = 1000;
    private static final int FLUSHES = 3;
    private static final int ROWS_PER_FLUSH = 10;
    private static final long MOST_MILLIS = 20_000;

    private IdleTablesTrial() {}

    static ObjectNode run(Settings settings, Path folder) throws IOException, InterruptedException {
        int tables = Math.min(MOST_TABLES, settings.keys() / KEYS_PER_TABLE);
        long millis = Math.min(MOST_MILLIS, settings.duration().toMillis());
        try (ServerProcess server = new ServerProcess(settings, folder.resolve("data"));
                ForebayClient client = server.connect()) {
            for (int nth = 0; nth < tables; nth++) {
                fill(client, "idle_" + nth, nth % 2 == 0);
            }
            // A table is cleaned one and two minutes after its last flush, and then ever more rarely.
            Thread.sleep(millis);
            double whileCleaning = corePercent(server, millis);
            Thread.sleep(5 * millis);
            double settled = corePercent(server, millis);
            long checked = Digest.ofTable(client, "idle_" + (tables - 1))
                    .verify(StandardRows.DISTINCT.digestOfAll(FLUSHES * ROWS_PER_FLUSH));
            return Figures.create()
                    .put("core_percent", settled)
                    .put("while_cleaning_percent", whileCleaning)
                    .put("tables", tables)
                    .put("rows_checked", checked);
        }
    }

    private static double corePercent(ServerProcess server, long millis) throws InterruptedException {
        ObjectNode used = Figures.create();
        Usage usage = server.usage().fromNow();
        Thread.sleep(millis);
        usage.addTo(used);
        // The system counts CPU time in hundredths of a second, and a ratio needs more than none.
        double cpuSeconds = Math.max(0.01, used.required("server_cpu_s").asDouble());
        return Figures.round(100 * cpuSeconds / (millis / 1e3));
    }

    private static void fill(ForebayClient client, String table, boolean keyed) {
        client.execute(
                keyed
                        ? StandardRows.createKeyed(table, "")
                        : "CREATE TABLE %s (%s)".formatted(table, StandardRows.COLUMNS));
        try (RowFeed feed = new RowFeed(client, table, StandardRows.DISTINCT)) {
            for (int nth = 1; nth <= FLUSHES; nth++) {
                feed.sendUpTo((long) nth * ROWS_PER_FLUSH);
                client.execute("CALL flush('%s')".formatted(table));
            }
        }
    }
}
