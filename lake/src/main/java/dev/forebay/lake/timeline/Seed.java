package dev.forebay.lake.timeline;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.layout.BucketCounts;
import dev.forebay.lake.layout.FileDelta;
import dev.forebay.lake.layout.FileSet;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.layout.TableState;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.Watermark;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Gives a Hudi table that others wrote its first state. */
public final class Seed {
    private Seed() {}

    /**
     * Every instant that is complete now counts as taken in. Call it before the table is first used. Can be repeated.
     *
     * @param files for each group its base file, then logs of ours, oldest first
     */
    public static void write(
            TableContext context, List<DataFile> files, BucketCounts buckets, Position flushed, long lastEdit)
            throws IOException {
        List<Timeline.Entry> completed = new Timeline(context)
                .list().values().stream().filter(Timeline.Entry::isCompleted).toList();
        String asOf = completed.stream()
                .map(entry -> entry.last().getCompletionTime())
                .max(Comparator.naturalOrder())
                .orElse("");
        TableState empty = TableState.empty(context.table());
        Set<String> takenIn = completed.stream().map(Timeline.Entry::time).collect(Collectors.toSet());
        TableState.Progress progress = new TableState.Progress(
                flushed, lastEdit, "", empty.progress().schemas(), false, takenIn, asOf, Watermark.NONE);
        FileSet live = empty.live().after(new FileDelta(List.of(), files, List.of()));
        StateCheckpoint.write(context, new TableState(asOf, progress, live, buckets, empty.history()));
    }
}
