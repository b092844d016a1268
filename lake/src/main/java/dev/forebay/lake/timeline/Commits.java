package dev.forebay.lake.timeline;

import static java.util.Objects.requireNonNull;
import static org.apache.hudi.common.table.timeline.HoodieTimeline.CLEAN_ACTION;
import static org.apache.hudi.common.table.timeline.HoodieTimeline.COMMIT_ACTION;
import static org.apache.hudi.common.table.timeline.HoodieTimeline.COMPACTION_ACTION;
import static org.apache.hudi.common.table.timeline.HoodieTimeline.REPLACE_COMMIT_ACTION;
import static org.apache.hudi.common.table.timeline.HoodieTimeline.ROLLBACK_ACTION;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.LakeTable;
import dev.forebay.lake.layout.BucketCounts;
import dev.forebay.lake.layout.Checksums;
import dev.forebay.lake.layout.Clean;
import dev.forebay.lake.layout.Commit;
import dev.forebay.lake.layout.FileDelta;
import dev.forebay.lake.layout.HashingConfig;
import dev.forebay.lake.layout.Markers;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.layout.TableOwnership;
import dev.forebay.lake.layout.TableState;
import dev.forebay.lake.storage.TableGate;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hudi.common.table.timeline.HoodieInstant;

/**
 * The commit protocol of one table, for all versions of its definition. An instant goes from requested to inflight to
 * completed, or from either pending state to rolled back. One file that appears atomically completes it.
 *
 * <p>Every step starts from what the timeline's folder holds, not from what an earlier call meant to do. So a step
 * that failed, in this process or before a crash, can simply be taken again.
 */
public final class Commits {
    private final TableContext context;
    private final Timeline timeline;
    private final TimelineLock lock;
    private final CommittedState state;
    private final Markers markers;
    private final Map<String, Optional<Intent>> intents = new HashMap<>();
    private final Set<String> begunHere = new HashSet<>();
    private NavigableMap<String, Timeline.Entry> entries = new TreeMap<>();
    private boolean settled;
    private boolean locked;
    private volatile boolean hasPendingOutside;

    /** Instants whose completion failed, and may yet land on remote storage. True for those that were rolled back since. */
    private final Map<String, Boolean> inDoubt = new HashMap<>();

    public Commits(TableContext context) {
        this.context = context;
        timeline = new Timeline(context);
        lock = new TimelineLock(context);
        state = new CommittedState(context, timeline);
        markers = new Markers(context);
    }

    /** Touches storage only the first time. */
    public CommittedState state() throws IOException {
        if (!state.isLoaded()) {
            refresh();
        }
        return state;
    }

    /** Holds every commit of ours that is complete, also one whose call failed. */
    public synchronized TableState latest() throws IOException {
        refreshIfUnsettled();
        return state.latest();
    }

    public synchronized List<LakeTable.TimelineEntry> timeline() throws IOException {
        refresh();
        return Stream.concat(entries.values().stream(), timeline.savepoints().stream())
                .sorted(Comparator.comparing(Timeline.Entry::time))
                .map(entry -> new LakeTable.TimelineEntry(
                        entry.time(),
                        entry.last().getAction(),
                        entry.last().getState().name(),
                        entry.last().getCompletionTime()))
                .toList();
    }

    /** Lists the timeline, and runs {@code work} while nothing of ours changes it. */
    public synchronized <T> T exclusively(TableGate.Work<T> work) throws IOException, SQLException {
        refresh();
        return work.run();
    }

    /** As {@link #exclusively}, and under Hudi's lock, so stock writers should neither begin nor complete. */
    public synchronized <T> T locked(TableGate.Work<T> work) throws IOException, SQLException {
        if (locked) {
            return work.run();
        }
        refreshIfUnsettled();
        boolean acquired = lock.acquire();
        locked = true;
        try {
            return exclusively(work);
        } finally {
            locked = false;
            if (acquired) {
                lock.release();
            }
        }
    }

    /** Our pending instants of one kind, oldest first. */
    public synchronized List<Intent.Pending> pending(Intent.Kind kind) throws IOException {
        refreshIfUnsettled();
        List<Intent.Pending> found = new ArrayList<>();
        for (Timeline.Entry entry : entries.values()) {
            intentOf(entry)
                    .filter(intent -> intent.kind() == kind)
                    .ifPresent(intent -> found.add(
                            new Intent.Pending(entry.time(), entry.last().getAction(), intent)));
        }
        return found;
    }

    public synchronized Optional<Intent.Pending> pending(Intent.Kind kind, String instant) throws IOException {
        return pending(kind).stream()
                .filter(found -> found.instant().equals(instant))
                .findFirst();
    }

    public synchronized boolean isCompleted(String instant) throws IOException {
        refreshIfUnsettled();
        Timeline.Entry entry = entries.get(instant);
        return entry != null && entry.isCompleted();
    }

    /** At the last listing: other writers' completed instants, in the order of their completion. */
    public synchronized List<ForeignInstant> completedOutside() {
        return entries.values().stream()
                .filter(entry -> entry.isCompleted() && state.isForeign(entry))
                .sorted(Comparator.comparing(entry -> entry.last().getCompletionTime()))
                .map(Commits::foreign)
                .toList();
    }

    /** Those of {@link #completedOutside} that a state has not taken in. */
    public synchronized List<ForeignInstant> waiting(TableState of) {
        return completedOutside().stream()
                .filter(instant -> !of.takenIn().contains(instant.time()))
                .toList();
    }

    /** At the last listing. */
    public synchronized List<ForeignInstant> pendingOutside() {
        return entries.values().stream()
                .filter(entry -> !entry.isCompleted() && intentOf(entry).isEmpty())
                .map(Commits::foreign)
                .toList();
    }

    /** Whether {@link #pendingOutside} has any. It waits for nothing. */
    public boolean hasPendingOutside() {
        return hasPendingOutside;
    }

    /**
     * Puts a pending instant on the timeline, later than every time there. A rearrangement that a failure left pending
     * is rolled back first: its base files would hide from stock readers every log that completes after it.
     */
    public String begin(String action, Intent intent) throws IOException, SQLException {
        return locked(() -> {
            rollBackAll(Intent.Kind.REARRANGEMENT);
            String instant = timeline.nextTime();
            begunHere.add(instant);
            change(() -> {
                timeline.request(
                        action,
                        instant,
                        TimelineMetadata.request(action, intent, state.latest().flushed()));
                if (intent.kind() != Intent.Kind.COMPACTION) {
                    timeline.start(action, instant);
                }
            });
            return instant;
        });
    }

    /** Takes a compaction from requested to inflight. */
    public synchronized void start(Intent.Pending pending) throws IOException, SQLException {
        change(() -> timeline.start(pending.action(), pending.instant()));
    }

    /**
     * Removes the marked files that are not committed, and completes the instant.
     *
     * @param table has the intent's schema version, or a later one
     * @param written the files that bear the instant
     */
    public void complete(TableDefinition table, Intent.Pending pending, Commit commit, List<DataFile> written)
            throws IOException, SQLException {
        String instant = pending.instant();
        deleteMarkedFiles(instant, written);
        locked(() -> {
            if (pending(pending.intent().kind(), instant).isEmpty()) {
                throw new ForebayException(
                        ErrorCode.CONFLICT,
                        "The instant %s of table %s was rolled back before it completed"
                                .formatted(instant, table.name()));
            }
            TableState before = state.latest();
            if (commit.buckets() != null) {
                new HashingConfig(context).write(instant, before.bucketCounts(), commit.buckets());
            }
            if (commit.flush() != null) {
                new SchemaHistory(context).write(table, before.progress().after(instant, commit.flush()));
            }
            inDoubt.put(instant, false);
            String action = pending.action().equals(COMPACTION_ACTION) ? COMMIT_ACTION : pending.action();
            change(() ->
                    timeline.complete(action, instant, CommitMetadata.of(table, before, pending, commit, written)));
            inDoubt.remove(instant);
            return instant;
        });
        markers.clear(instant);
    }

    /** Begins a replacecommit that changes no row. */
    public synchronized Intent.Pending beginRearrangement() throws IOException, SQLException {
        TableState state = latest();
        Intent intent =
                new Intent(Intent.Kind.REARRANGEMENT, state.schemaVersion(), List.of(), List.of(), state.watermark());
        return new Intent.Pending(begin(REPLACE_COMMIT_ACTION, intent), REPLACE_COMMIT_ACTION, intent);
    }

    /** Changes only bucket counts, of partitions that hold no file. */
    public synchronized void commitBuckets(TableDefinition table, BucketCounts counts)
            throws IOException, SQLException {
        complete(table, beginRearrangement(), new Commit(FileDelta.NONE, null, counts, null), List.of());
    }

    /**
     * Rolls back what earlier owners left pending. Their compactions are not resumed, since on S3 an owner that was
     * abandoning one may yet remove files that bear its instant.
     */
    public synchronized void rollBackInherited() throws IOException, SQLException {
        for (Intent.Kind kind : context.files().isFenced() ? Intent.Kind.values() : new Intent.Kind[0]) {
            for (Intent.Pending pending : pending(kind)) {
                if (!begunHere.contains(pending.instant())) {
                    rollBack(pending.instant());
                }
            }
        }
    }

    public synchronized void rollBackAll(Intent.Kind kind) throws IOException, SQLException {
        for (Intent.Pending pending : pending(kind)) {
            rollBack(pending.instant());
        }
    }

    /**
     * Takes a pending instant off the timeline. Files go first, so that a full disk gains room. The rollback's own
     * instant keeps later times rising.
     */
    public synchronized void rollBack(String instant) throws IOException, SQLException {
        Timeline.Entry entry = entries.get(instant);
        if (entry == null || entry.isCompleted()) {
            return;
        }
        inDoubt.replace(instant, true);
        int deleted = deleteMarkedFiles(instant, List.of());
        new HashingConfig(context).remove(instant);
        new SchemaHistory(context).remove(instant::equals);
        locked(() -> {
            String time = timeline.nextTime();
            change(() -> {
                timeline.complete(
                        ROLLBACK_ACTION,
                        time,
                        TimelineMetadata.rollback(time, entry.last().getAction(), instant, deleted));
                for (int i = entry.states().size() - 1; i >= 0; i--) {
                    timeline.remove(
                            List.of(entry.states().get(i)), intentOf(entry).isEmpty());
                }
            });
            return time;
        });
        markers.clear(instant);
    }

    /**
     * A stock writer cannot complete an instant whose inflight file is gone, so that goes before its data does.
     *
     * @return false if the instant is no longer pending
     */
    public boolean rollBackOutside(String instant) throws IOException, SQLException {
        boolean pending = locked(() -> {
            Timeline.Entry entry = entries.get(instant);
            if (entry != null && entry.last().isInflight() && entry.first().isRequested()) {
                change(() -> timeline.remove(List.of(entry.last()), true));
            }
            return entry != null && !entry.isCompleted();
        });
        rollBack(instant);
        return pending;
    }

    /** Takes another writer's completed instant off the timeline, as if it had never been. */
    public synchronized void erase(String instant) throws IOException, SQLException {
        Timeline.Entry entry = requireNonNull(entries.get(instant));
        new HashingConfig(context).remove(instant);
        change(() -> remove(List.of(entry)));
    }

    /**
     * Removes the markers of instants which are no longer pending. A writer that was taken for dead may have gone on
     * after its rollback, so the files of an instant that is off the timeline go too, unless the table holds them.
     */
    public synchronized void clearStaleMarkers() throws IOException {
        List<String> marked = markers.instants();
        // A stock writer's instant is on the timeline before its markers are made, so the timeline is listed second.
        refresh();
        for (String instant : marked) {
            Timeline.Entry entry = entries.get(instant);
            if (entry == null) {
                deleteMarkedFiles(instant, state.latest().everyFile());
            }
            if (entry == null || (entry.isCompleted() && !state.isForeign(entry))) {
                markers.clear(instant);
            }
        }
    }

    public void recordClean(Clean clean, List<DataFile> deleted, String earliestRetained)
            throws IOException, SQLException {
        locked(() -> {
            String time = timeline.nextTime();
            Position flushed = state.latest().flushed();
            change(() -> timeline.complete(
                    CLEAN_ACTION, time, TimelineMetadata.clean(time, earliestRetained, clean, deleted, flushed)));
            return time;
        });
    }

    /** Runs a step that puts another warehouse's timeline in the place of this one, and reads it afresh. */
    public synchronized void reloadAfter(TableGate.Action step) throws IOException, SQLException {
        settled = false;
        state.startOver();
        step.run();
        refresh();
    }

    /** What the file that completed an instant holds. */
    public synchronized byte[] metadataOf(ForeignInstant completed) throws IOException {
        return timeline.bytes(requireNonNull(entries.get(completed.time())).last());
    }

    Timeline files() {
        return timeline;
    }

    synchronized Collection<Timeline.Entry> entries() {
        return entries.values();
    }

    synchronized void change(TableGate.Action action) throws IOException, SQLException {
        settled = false;
        action.run();
        settled = true;
        refresh();
    }

    /**
     * Pending states go first, or a crash would leave an instant looking unfinished. Completed ones go oldest first,
     * since a stock reader takes an instant that is missing from the middle for a failed one.
     */
    void remove(List<Timeline.Entry> gone) throws IOException {
        List<HoodieInstant> pending = gone.stream()
                .flatMap(entry -> entry.states().stream().limit(entry.states().size() - 1L))
                .toList();
        timeline.remove(pending, gone.stream().anyMatch(state::isForeign));
        for (Timeline.Entry entry : gone) {
            timeline.remove(List.of(entry.last()), state.isForeign(entry));
        }
    }

    private int deleteMarkedFiles(String instant, List<DataFile> kept) throws IOException {
        Set<String> marked = markers.markedFiles(instant);
        kept.forEach(file -> marked.remove(file.path()));
        List<Path> paths = new ArrayList<>();
        for (String path : marked) {
            paths.addAll(Checksums.along(List.of(context.folder().root().resolve(path))));
            if (path.endsWith(".parquet") && context.table().orderingColumn().isPresent()) {
                paths.add(context.folder().tombstonesOf(new DataFile("", "", path, false, 0, 0, 0, 0)));
            }
        }
        context.files().delete(paths);
        paths.forEach(context.resources().cache()::forget);
        return marked.size();
    }

    private synchronized void refresh() throws IOException {
        if (!settled) {
            new TableOwnership(context.files(), context.folder(), context.table()).check();
            timeline.settle();
        }
        settled = false;
        entries = timeline.list();
        removeLateCompletions();
        state.catchUp(entries);
        intents.keySet()
                .removeIf(
                        time -> !entries.containsKey(time) || entries.get(time).isCompleted());
        for (Timeline.Entry entry : entries.values()) {
            if (!entry.isCompleted() && !intents.containsKey(entry.time())) {
                intents.put(entry.time(), timeline.intentOf(entry));
            }
        }
        begunHere.retainAll(intents.keySet());
        hasPendingOutside = intents.containsValue(Optional.<Intent>empty());
        settled = true;
    }

    /**
     * One that was rolled back has lost its files. One that a later instant has overtaken can no longer be folded in, so
     * it becomes pending again.
     */
    private void removeLateCompletions() throws IOException {
        for (String instant : List.copyOf(inDoubt.keySet())) {
            while (entries.containsKey(instant) && entries.get(instant).isCompleted()) {
                Timeline.Entry entry = entries.get(instant);
                boolean rolledBack = inDoubt.getOrDefault(instant, false);
                if (!rolledBack && !state.hasPassed(entry)) {
                    inDoubt.remove(instant);
                    break;
                }
                timeline.remove(rolledBack ? entry.states() : List.of(entry.last()), false);
                entries = timeline.list();
            }
        }
    }

    private void refreshIfUnsettled() throws IOException {
        if (!settled) {
            refresh();
        }
    }

    private Optional<Intent> intentOf(Timeline.Entry entry) {
        return intents.getOrDefault(entry.time(), Optional.empty());
    }

    private static ForeignInstant foreign(Timeline.Entry entry) {
        HoodieInstant last = entry.last();
        return new ForeignInstant(entry.time(), last.getAction(), last.isCompleted() ? last.getCompletionTime() : null);
    }
}
