package dev.forebay.bench.trial;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.bench.measure.Settings;
import dev.forebay.bench.rows.Digest;
import dev.forebay.bench.rows.StandardRows;
import dev.forebay.bench.table.LiveTable;
import java.util.stream.LongStream;

/** Upserts as {@link UpsertTrial} does, and then checks that the stream has a before-image of each row that was replaced. */
public final class ChangelogTrial {
    private ChangelogTrial() {}

    public static ObjectNode run(Settings settings, LiveTable table) throws Exception {
        ObjectNode figures = UpsertTrial.run(settings, table);
        long sent = figures.required("rows").asLong();
        Digest all = Digest.of(LongStream.range(0, sent).map(StandardRows::quantity));
        Digest latest =
                Digest.of(table.rows().latestOf(LongStream.range(0, sent)).map(StandardRows::quantity));
        return figures.put(
                "changes_checked", table.sumOfQuantities().plus(latest).verify(all.plus(all)) - latest.rows());
    }
}
