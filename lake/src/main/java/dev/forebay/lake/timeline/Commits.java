package dev.forebay.lake.timeline;

import static java.util.Objects.requireNonNull;
import static org.apache.hudi.common.table.timeline.HoodieTimeline.CLEAN_ACTION;
import static org.apache.hudi.common.table.timeline.HoodieTimeline.COMMIT_ACTION;
import static org.apache.hudi.common.table.timeline.HoodieTimeline.COMPACTION_ACTION;
import static org.apache.hudi.common.table.timeline.HoodieTimeline.DELTA_COMMIT_ACTION;
import static org.apache.hudi.common.table.timeline.HoodieTimeline.ROLLBACK_ACTION;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.LakeTable;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.Markers;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.layout.TableOwnership;
import dev.forebay.lake.storage.TableGate;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Position;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hudi.avro.model.HoodieCommitMetadata;
import org.apache.hudi.avro.model.HoodieCompactionPlan;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.jspecify.annotations.Nullable;

/**
 * The commit protocol of one table. An instant goes from requested to inflight to completed, or, if it is a flush,
 * from either pending state to rolled back. One atomic rename completes it.
 *
 * <p>Every step starts from what the timeline's folder holds, not from what an earlier call meant to do. So a step
 * that failed, in this process or before a crash, can simply be taken again.
 */
public final class Commits {
    private final TableContext context;
    private final Timeline timeline;
    private final CommittedState state;
    private final Markers markers;
    private final String flushAction;
    private NavigableMap<String, Timeline.Entry> entries = new TreeMap<>();
    private @Nullable Plan plan;
    private boolean settled;

    /** A pending compaction. It merges all that its groups held before {@code instant}. */
    public record Plan(String instant, Set<FileGroup.Id> groups) {}

    public Commits(TableContext context) {
        this.context = context;
        timeline = new Timeline(
                context.files(),
                context.folder().timeline(),
                context.resources().clock());
        state = new CommittedState(context, timeline);
        markers = new Markers(context);
        flushAction = context.table().isKeyed() ? DELTA_COMMIT_ACTION : COMMIT_ACTION;
    }

    /** Touches storage only the first time. */
    public CommittedState state() throws IOException {
        if (!state.isLoaded()) {
            refresh();
        }
        return state;
    }

    public synchronized List<LakeTable.TimelineEntry> timeline() throws IOException {
        refresh();
        return entries.values().stream()
                .map(entry -> new LakeTable.TimelineEntry(
                        entry.time(),
                        entry.last().getAction(),
                        entry.last().getState().name(),
                        entry.last().getCompletionTime()))
                .toList();
    }

    public synchronized String beginFlush() throws IOException, SQLException {
        refresh();
        String instant = timeline.nextTime();
        change(() -> {
            timeline.request(
                    flushAction,
                    instant,
                    TimelineMetadata.flushRequest(state.latest().flushed()));
            timeline.start(flushAction, instant);
        });
        return instant;
    }

    public synchronized void checkFlushPending(String instant) throws IOException {
        refreshIfUnsettled();
        if (!isPending(instant, flushAction)) {
            throw notPending("flush", instant);
        }
    }

    public synchronized void completeFlush(String instant, List<DataFile> files, Position flushed)
            throws IOException, SQLException {
        refresh();
        if (isPending(instant, flushAction)) {
            markers.deleteMarkedFiles(instant, files);
            HoodieCommitMetadata commit = TimelineMetadata.flush(context.table(), state.latest(), files, flushed);
            change(() -> timeline.complete(flushAction, instant, commit));
        } else if (!entries.containsKey(instant) && state.latest().flushed().total() < flushed.total()) {
            throw notPending("flush", instant);
        }
        markers.clear(instant);
    }

    /** Files go first, so that a full disk gains room. The rollback's own instant keeps later times rising. */
    public synchronized void rollBackPendingFlushes() throws IOException, SQLException {
        refresh();
        for (Timeline.Entry flush : pendingFlushes()) {
            int deleted = markers.deleteMarkedFiles(flush.time(), List.of());
            String time = timeline.nextTime();
            change(() -> {
                timeline.complete(
                        ROLLBACK_ACTION, time, TimelineMetadata.rollback(time, flushAction, flush.time(), deleted));
                for (int i = flush.states().size() - 1; i >= 0; i--) {
                    timeline.remove(List.of(flush.states().get(i)));
                }
            });
        }
        for (String instant : markers.instants()) {
            if (!entries.containsKey(instant) || entries.get(instant).isCompleted()) {
                markers.clear(instant);
            }
        }
    }

    public synchronized Optional<Plan> pendingCompaction() throws IOException {
        refreshIfUnsettled();
        return Optional.ofNullable(plan);
    }

    public synchronized Optional<String> planCompaction(Predicate<FileGroup> wanted) throws IOException, SQLException {
        refresh();
        if (plan != null) {
            return Optional.of(plan.instant());
        }
        // A failed flush may yet be completed, and its files were not checked against the deletes that would go.
        Set<String> unfinished = new HashSet<>();
        for (Timeline.Entry flush : pendingFlushes()) {
            markers.markedFiles(flush.time()).forEach(file -> unfinished.add(FileGroup.stemOf(file)));
        }
        List<FileGroup> groups = state.latest().groups().values().stream()
                .filter(group -> !group.logs().isEmpty() && wanted.test(group))
                .filter(group -> !unfinished.contains(
                        FileGroup.stemOf(context.folder().of(group.logs().get(0)))))
                .toList();
        if (groups.isEmpty()) {
            return Optional.empty();
        }
        checkSoleWriter();
        String instant = timeline.nextTime();
        HoodieCompactionPlan planned =
                TimelineMetadata.compactionPlan(groups, state.latest().flushed());
        change(() -> timeline.request(COMPACTION_ACTION, instant, planned));
        return Optional.of(instant);
    }

    /** Empty if the compaction has completed already. */
    public synchronized Optional<Plan> startCompaction(String instant) throws IOException, SQLException {
        refresh();
        if (!isCompactionPending(instant)) {
            return Optional.empty();
        }
        change(() -> timeline.start(COMPACTION_ACTION, instant));
        return Optional.ofNullable(plan);
    }

    public synchronized void completeCompaction(String instant, List<DataFile> files) throws IOException, SQLException {
        refresh();
        if (isCompactionPending(instant)) {
            Set<FileGroup.Id> written = files.stream().map(FileGroup.Id::of).collect(Collectors.toSet());
            if (!written.equals(requireNonNull(plan).groups())) {
                throw new ForebayException(
                        ErrorCode.INTERNAL, "The files of compaction " + instant + " do not match its plan");
            }
            checkSoleWriter();
            HoodieCommitMetadata commit = TimelineMetadata.compaction(context.table(), state.latest(), files);
            change(() -> timeline.complete(COMMIT_ACTION, instant, commit));
        }
        markers.clear(instant);
    }

    public synchronized void recordClean(String earliestRetained, List<DataFile> deleted)
            throws IOException, SQLException {
        refresh();
        String time = timeline.nextTime();
        Position flushed = state.latest().flushed();
        change(() -> timeline.complete(
                CLEAN_ACTION, time, TimelineMetadata.clean(time, earliestRetained, deleted, flushed)));
    }

    public synchronized void archive() throws IOException, SQLException {
        refresh();
        List<Timeline.Entry> due = TimelineArchive.due(entries.values());
        if (due.isEmpty()) {
            return;
        }
        change(() -> {
            StateCheckpoint.write(context, state.latest());
            new TimelineArchive(context, timeline).add(due);
            // Pending states go first, or a crash would leave an instant looking unfinished. Completed ones go
            // oldest first, since a stock reader takes an instant that is missing from the middle for a failed one.
            timeline.remove(due.stream()
                    .flatMap(entry -> entry.states().stream())
                    .filter(instant -> !instant.isCompleted())
                    .toList());
            for (Timeline.Entry entry : due) {
                timeline.remove(List.of(entry.last()));
            }
        });
    }

    private synchronized void refresh() throws IOException {
        if (!settled) {
            new TableOwnership(context.files(), context.folder(), context.table()).check();
            timeline.settle();
        }
        settled = false;
        entries = timeline.list();
        state.catchUp(entries.values());
        plan = readPlan();
        settled = true;
    }

    private void refreshIfUnsettled() throws IOException {
        if (!settled) {
            refresh();
        }
    }

    private void change(TableGate.Action action) throws IOException, SQLException {
        settled = false;
        action.run();
        settled = true;
        refresh();
    }

    private @Nullable Plan readPlan() throws IOException {
        for (Timeline.Entry entry : entries.values()) {
            if (!entry.isPending(COMPACTION_ACTION)) {
                continue;
            }
            if (plan != null && plan.instant().equals(entry.time())) {
                return plan;
            }
            HoodieCompactionPlan stored = timeline.read(entry.first(), HoodieCompactionPlan.class);
            if (TimelineMetadata.flushed(stored.getExtraMetadata()).isPresent()) {
                Set<FileGroup.Id> groups = new LinkedHashSet<>();
                stored.getOperations()
                        .forEach(step -> groups.add(new FileGroup.Id(step.getPartitionPath(), step.getFileId())));
                return new Plan(entry.time(), groups);
            }
        }
        return null;
    }

    /** A stock writer leaves its requested file empty. */
    private List<Timeline.Entry> pendingFlushes() throws IOException {
        List<Timeline.Entry> ours = new ArrayList<>();
        for (Timeline.Entry entry : entries.values()) {
            HoodieInstant first = entry.first();
            if (entry.isPending(flushAction) && first.isRequested() && timeline.bytes(first).length > 0) {
                ours.add(entry);
            }
        }
        return ours;
    }

    private boolean isPending(String instant, String action) {
        Timeline.Entry entry = entries.get(instant);
        return entry != null && entry.isPending(action);
    }

    private boolean isCompactionPending(String instant) {
        if (isPending(instant, COMPACTION_ACTION)) {
            return true;
        }
        boolean archived = !entries.isEmpty() && instant.compareTo(entries.firstKey()) < 0;
        if (!entries.containsKey(instant) && !archived) {
            throw notPending("compaction", instant);
        }
        return false;
    }

    /** A new base file would hide the other writer's rows from every reader. */
    private void checkSoleWriter() {
        String outside = state.latest().outsideCommit();
        if (outside != null) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED,
                    "Cannot compact table %s: another writer made its Hudi instant %s, and outside writers are not supported"
                            .formatted(context.table().name(), outside));
        }
    }

    private ForebayException notPending(String kind, String instant) {
        return new ForebayException(
                ErrorCode.INTERNAL,
                "Table %s has no pending %s at instant %s"
                        .formatted(context.table().name(), kind, instant));
    }
}
