package dev.forebay.bench.trial;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.bench.measure.Figures;
import dev.forebay.bench.measure.Settings;
import dev.forebay.bench.measure.Stopwatch;
import dev.forebay.bench.rows.Digest;
import dev.forebay.bench.rows.StandardRows;
import dev.forebay.bench.table.LiveTable;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Appends for the whole duration, and then twice sums one column of the stream from its start. The figures are under {@code
 * write}, {@code first_read} and {@code read}. Forebay's clock stops when the last row is in the Hudi table.
 */
public final class AppendTrial {
    private static final Duration LONGEST = Duration.ofSeconds(60);

    private AppendTrial() {}

    public static ObjectNode run(Settings settings, LiveTable table) throws Exception {
        ObjectNode written = UpsertTrial.run(settings.atMost(LONGEST), table);
        long rows = written.required("rows").asLong();
        Digest expected = Digest.of(LongStream.range(0, rows).map(StandardRows::quantity));
        ObjectNode figures = Figures.create();
        for (String step : List.of("first_read", "read")) {
            Stopwatch watch = new Stopwatch(table.servers());
            Digest found = table.sumOfQuantities();
            figures.set(step, watch.rateOf(rows).put("rows_checked", found.verify(expected)));
        }
        return figures.set("write", written);
    }
}
