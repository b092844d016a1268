package dev.forebay.lake.timeline;

import static java.util.Objects.requireNonNull;

import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.layout.TableState;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hudi.avro.model.HoodieCleanMetadata;
import org.apache.hudi.avro.model.HoodieCommitMetadata;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.jspecify.annotations.Nullable;

/** A table's latest committed state, kept in memory, and the older states that snapshots still hold. */
public final class CommittedState {
    private static final Set<String> WRITES = Set.of(HoodieTimeline.COMMIT_ACTION, HoodieTimeline.DELTA_COMMIT_ACTION);

    private final TableContext context;
    private final Timeline timeline;
    private final Set<String> outsideInstants = new HashSet<>();
    private final NavigableMap<String, Integer> pinsByTime = new TreeMap<>();
    private volatile @Nullable TableState latest;

    CommittedState(TableContext context, Timeline timeline) {
        this.context = context;
        this.timeline = timeline;
    }

    boolean isLoaded() {
        return latest != null;
    }

    public TableState latest() {
        return requireNonNull(latest);
    }

    public synchronized TableState pin() {
        TableState state = latest();
        pin(state);
        return state;
    }

    /** Adds a pin to a state that has one. */
    public synchronized void pin(TableState state) {
        pinsByTime.merge(state.asOf(), 1, Integer::sum);
    }

    public synchronized void unpin(TableState state) {
        pinsByTime.computeIfPresent(state.asOf(), (time, pins) -> pins == 1 ? null : pins - 1);
    }

    public synchronized boolean isPinnedBefore(String completionTime) {
        return pinsByTime.lowerKey(completionTime) != null;
    }

    /** Folds in the instants that have completed since the last call. One thread at a time calls it. */
    void catchUp(Collection<Timeline.Entry> entries) throws IOException {
        TableState state = isLoaded() ? latest() : StateCheckpoint.read(context);
        String asOf = state.asOf();
        List<HoodieInstant> unseen = entries.stream()
                .map(Timeline.Entry::last)
                .filter(instant -> instant.isCompleted()
                        && instant.getCompletionTime().compareTo(asOf) > 0
                        && !outsideInstants.contains(instant.requestedTime()))
                .sorted(Comparator.comparing(HoodieInstant::getCompletionTime))
                .toList();
        List<String> outside = new ArrayList<>();
        for (HoodieInstant instant : unseen) {
            Optional<TableState> next = apply(state, instant);
            if (next.isEmpty()) {
                outside.add(instant.requestedTime());
            }
            state = next.isPresent() ? next.get() : state.afterOutsideCommit(instant.requestedTime());
        }
        outsideInstants.addAll(outside);
        synchronized (this) {
            latest = state;
        }
    }

    /** Empty if another writer changed the table's files. */
    private Optional<TableState> apply(TableState state, HoodieInstant instant) throws IOException {
        String completedAt = instant.getCompletionTime();
        if (WRITES.contains(instant.getAction())) {
            HoodieCommitMetadata commit = timeline.read(instant, HoodieCommitMetadata.class);
            return TimelineMetadata.flushed(commit.getExtraMetadata())
                    .map(flushed -> state.afterCommit(
                            instant.requestedTime(), completedAt, flushed, TimelineMetadata.files(commit)));
        }
        if (instant.getAction().equals(HoodieTimeline.CLEAN_ACTION)) {
            HoodieCleanMetadata clean = timeline.read(instant, HoodieCleanMetadata.class);
            return TimelineMetadata.flushed(clean.getExtraMetadata())
                    .map(flushed -> state.afterClean(completedAt, clean.getEarliestCommitToRetain()));
        }
        return instant.getAction().equals(HoodieTimeline.ROLLBACK_ACTION) ? Optional.of(state) : Optional.empty();
    }
}
