package dev.forebay.bench;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.LongStream;

/** The same upserts through the stock Hudi Java write client. */
final class HudiUpsertTrial {
    /** Large, so that the fixed cost of a commit hardly counts. */
    private static final int MAX_COMMIT_ROWS = 250_000;

    private HudiUpsertTrial() {}

    static ObjectNode run(Settings settings, Path folder) throws IOException {
        StandardRows rows = new StandardRows(settings.keys());
        int commitRows = Math.min(MAX_COMMIT_ROWS, settings.keys() / 10);
        try (StockHudiTable table = new StockHudiTable(folder.resolve("hudi"))) {
            Usage usage = Usage.ofClient();
            LongStream.Builder commits = LongStream.builder();
            long began = System.nanoTime();
            long sent = 0;
            while (System.nanoTime() - began < settings.duration().toNanos()) {
                long offered = System.nanoTime();
                table.upsert(rows, sent, commitRows);
                commits.add(System.nanoTime() - offered);
                sent += commitRows;
            }
            ObjectNode figures = Figures.ofRate(sent, System.nanoTime() - began);
            usage.addTo(figures);
            figures.setAll(Figures.ofLatencies(commits.build().toArray()));
            return figures.put("rows_checked", table.digest(settings.keys()).verify(rows.digestOfLatest(sent)));
        }
    }
}
