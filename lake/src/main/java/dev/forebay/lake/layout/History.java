package dev.forebay.lake.layout;

import dev.forebay.lake.DataFile;
import dev.forebay.model.table.Position;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The way back from a table's state to earlier ones, and the files that only those hold.
 *
 * @param steps oldest first
 * @param kept files whose steps are given up, but which a savepoint held then
 * @param garbage what the last cleaning gave up, and a crash may have left
 */
public record History(List<Step> steps, List<Replaced> kept, List<Replaced> garbage) {
    static final History NONE = new History(List.of(), List.of(), List.of());

    /** The files that one instant made obsolete. */
    public record Replaced(String instant, String completedAt, List<DataFile> files) {
        public Replaced only(Predicate<DataFile> wanted) {
            return new Replaced(
                    instant, completedAt, files.stream().filter(wanted).toList());
        }
    }

    /** The state before a commit, apart from its files. */
    public record Before(
            String asOf,
            Position flushed,
            long lastEdit,
            @Nullable BucketCounts buckets) {}

    /**
     * What it takes to undo one commit.
     *
     * @param added paths
     * @param removed files that scans read before
     * @param discarded staged files and other writers', which scans of no committed state read
     */
    public record Step(
            String instant,
            String completedAt,
            Before before,
            List<String> added,
            List<DataFile> removed,
            List<DataFile> discarded,
            @Nullable String rewrite) {
        public Replaced replaced() {
            return new Replaced(
                    instant,
                    completedAt,
                    Stream.concat(removed.stream(), discarded.stream()).toList());
        }
    }

    /** All that is obsolete and not yet given up, oldest first. */
    public List<Replaced> retained() {
        return Stream.concat(kept.stream(), steps.stream().map(Step::replaced))
                .filter(replaced -> !replaced.files().isEmpty())
                .toList();
    }

    public boolean holdsRewrite(String id) {
        return steps.stream().anyMatch(step -> id.equals(step.rewrite()));
    }

    History plus(Step step) {
        List<Step> next = new ArrayList<>(steps);
        next.add(step);
        return new History(next, kept, garbage);
    }

    History after(Clean clean, String instant, String completedAt) {
        List<Replaced> loose = retained().stream()
                .filter(replaced -> replaced.completedAt().compareTo(clean.upTo()) <= 0)
                .toList();
        Predicate<DataFile> goes = file -> clean.garbage().contains(file.path());
        List<Replaced> gone = new ArrayList<>(only(loose, goes));
        // Last, since an empty base file is what hides the files before it.
        gone.add(new Replaced(instant, completedAt, clean.emptied()));
        List<Replaced> stillKept = new ArrayList<>(only(loose, goes.negate()));
        kept.stream()
                .filter(replaced -> replaced.completedAt().compareTo(clean.upTo()) > 0)
                .forEach(stillKept::add);
        return new History(
                steps.stream()
                        .filter(step -> step.completedAt().compareTo(clean.upTo()) > 0)
                        .toList(),
                stillKept,
                gone);
    }

    private static List<Replaced> only(List<Replaced> all, Predicate<DataFile> wanted) {
        return all.stream()
                .map(replaced -> replaced.only(wanted))
                .filter(replaced -> !replaced.files().isEmpty())
                .toList();
    }
}
