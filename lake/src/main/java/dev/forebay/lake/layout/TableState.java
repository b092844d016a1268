package dev.forebay.lake.layout;

import dev.forebay.lake.DataFile;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.Watermark;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The fold of our completed instants. It never changes, so a snapshot is one of these.
 *
 * @param asOf the completion time of the last instant in it; empty before the first
 */
public record TableState(String asOf, Progress progress, FileSet live, BucketCounts bucketCounts, History history) {
    /**
     * How far the flushes have come.
     *
     * @param lastFlush its instant; empty before the first
     * @param schemas for each schema version that Hudi was told of, the instant that did so
     * @param readById whether the last flush told stock readers to match columns by id
     * @param takenIn the outside instants on the active timeline whose changes the state holds
     * @param seededAt the instants up to this time were there before the table became ours
     */
    public record Progress(
            Position flushed,
            long lastEdit,
            String lastFlush,
            TreeMap<Integer, String> schemas,
            boolean readById,
            Set<String> takenIn,
            String seededAt,
            Watermark watermark) {
        public Progress after(String instant, Commit.Flush flush) {
            TreeMap<Integer, String> told = new TreeMap<>(schemas);
            told.putIfAbsent(flush.schemaVersion(), instant);
            return new Progress(
                    flush.to(),
                    flush.lastEdit(),
                    instant,
                    told,
                    flush.readById(),
                    plus(flush.takenIn()),
                    seededAt,
                    flush.watermark());
        }

        public Progress at(Position position, long edit) {
            return new Progress(position, edit, lastFlush, schemas, readById, takenIn, seededAt, watermark);
        }

        public Progress withTakenIn(Set<String> instants) {
            return new Progress(flushed, lastEdit, lastFlush, schemas, readById, instants, seededAt, watermark);
        }

        private Set<String> plus(List<String> instants) {
            return Stream.concat(takenIn.stream(), instants.stream()).collect(Collectors.toSet());
        }
    }

    public static TableState empty(TableDefinition table) {
        return empty(table, table.options().buckets());
    }

    public static TableState empty(TableDefinition table, int buckets) {
        return new TableState(
                "",
                new Progress(
                        Position.origin(table),
                        0,
                        "",
                        new TreeMap<>(Map.of(1, "0")),
                        false,
                        Set.of(),
                        "",
                        Watermark.NONE),
                FileSet.NONE,
                new BucketCounts(buckets, Map.of()),
                History.NONE);
    }

    public Position flushed() {
        return progress.flushed();
    }

    public long lastEdit() {
        return progress.lastEdit();
    }

    public Watermark watermark() {
        return progress.watermark();
    }

    /** The newest version that Hudi knows. */
    public int schemaVersion() {
        return progress.schemas().lastKey();
    }

    /** The version that Hudi knew at a time. */
    public int schemaVersionAt(String time) {
        return progress.schemas().entrySet().stream()
                .filter(told -> told.getValue().compareTo(time) < 0)
                .mapToInt(Map.Entry::getKey)
                .max()
                .orElse(1);
    }

    public Set<String> takenIn() {
        return progress.takenIn();
    }

    public Map<FileGroup.Id, FileGroup> groups() {
        return live.groups();
    }

    public FileGroup group(FileGroup.Id id) {
        return live.group(id);
    }

    public List<FileGroup> groupsOf(Set<String> partitionPaths) {
        return groups().values().stream()
                .filter(group -> partitionPaths.contains(group.id().partitionPath()))
                .toList();
    }

    /** Those that scans read. */
    public List<DataFile> files() {
        return groups().values().stream()
                .flatMap(group -> group.files().stream())
                .toList();
    }

    /** Also other writers' files, and the replaced ones that cleaning has not given up. */
    public List<DataFile> everyFile() {
        List<DataFile> all = new ArrayList<>(live.strays());
        groups().values().forEach(group -> all.addAll(group.filesWithOutside()));
        history.retained().forEach(replaced -> all.addAll(replaced.files()));
        return all;
    }

    public int buckets(String partitionPath) {
        return bucketCounts.of(partitionPath);
    }

    public TableState withProgress(Progress next) {
        return new TableState(asOf, next, live, bucketCounts, history);
    }

    public TableState afterCommit(String instant, String completedAt, Commit commit) {
        Set<DataFile> held = commit.files().removed().stream()
                .map(FileGroup.Id::of)
                .distinct()
                .flatMap(id -> group(id).files().stream())
                .collect(Collectors.toSet());
        List<DataFile> removed = commit.files().removed();
        BucketCounts counts = commit.buckets();
        Commit.Flush flush = commit.flush();
        History.Step step = new History.Step(
                instant,
                completedAt,
                new History.Before(asOf, flushed(), lastEdit(), counts == null ? null : bucketCounts),
                commit.files().added().stream().map(DataFile::path).toList(),
                removed.stream().filter(held::contains).toList(),
                removed.stream().filter(file -> !held.contains(file)).toList(),
                commit.rewrite());
        return new TableState(
                completedAt,
                flush == null ? progress : progress.after(instant, flush),
                live.after(commit.files()),
                counts == null ? bucketCounts : counts,
                history.plus(step));
    }

    public TableState afterClean(String instant, String completedAt, Clean clean) {
        return new TableState(
                completedAt,
                progress,
                live.after(new FileDelta(clean.emptied(), List.of(), List.of())),
                bucketCounts,
                history.after(clean, instant, completedAt));
    }

    /** The newest state in the history, this one included, that holds no change at or after {@code position}. */
    public Optional<TableState> before(Position position) {
        if (position.hasReached(flushed())) {
            return Optional.of(this);
        }
        List<History.Step> undone = new ArrayList<>();
        BucketCounts counts = bucketCounts;
        for (int i = history.steps().size() - 1; i >= 0; i--) {
            History.Before before = history.steps().get(i).before();
            undone.add(history.steps().get(i));
            counts = Objects.requireNonNullElse(before.buckets(), counts);
            if (position.hasReached(before.flushed())) {
                Progress then = progress.at(before.flushed(), before.lastEdit());
                return Optional.of(new TableState(before.asOf(), then, live.before(undone), counts, History.NONE));
            }
        }
        return Optional.empty();
    }

    public TableState withoutHistory() {
        return new TableState(asOf, progress, live, bucketCounts, History.NONE);
    }
}
