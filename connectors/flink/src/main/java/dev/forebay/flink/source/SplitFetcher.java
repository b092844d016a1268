package dev.forebay.flink.source;

import dev.forebay.client.ReadPlans;
import dev.forebay.client.split.FileAccess;
import dev.forebay.model.error.ForebayException;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.apache.flink.connector.base.source.reader.RecordsBySplits;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.connector.base.source.reader.splitreader.SplitReader;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsChange;
import org.jspecify.annotations.Nullable;

/** Reads a subtask's splits on a thread of its own: first all their snapshots, one after the other, and then their changes. */
final class SplitFetcher implements SplitReader<Chunk, TableSplit> {
    private final SourceSpec spec;
    private final ReadPlans plans;
    private final FileAccess files;

    /** Each as it will be once all that was fetched has been emitted. */
    private final Map<String, TableSplit> splits = new LinkedHashMap<>();

    private final Deque<TableSplit> snapshotsToRead = new ArrayDeque<>();
    private final Set<String> paused = new HashSet<>();
    private final Semaphore wakeUps = new Semaphore(0);
    private @Nullable SnapshotReader snapshot;
    private @Nullable ChangeReader changes;
    private long rowsFetched;

    SplitFetcher(SourceSpec spec, ReadPlans plans, FileAccess files) {
        this.spec = spec;
        this.plans = plans;
        this.files = files;
    }

    @Override
    public RecordsWithSplitIds<Chunk> fetch() {
        RecordsBySplits.Builder<Chunk> fetched = new RecordsBySplits.Builder<>();
        Consumer<Chunk> output = chunk -> {
            fetched.add(chunk.rest(), chunk);
            splits.put(chunk.rest().splitId(), chunk.rest());
            rowsFetched += chunk.rows().size();
        };
        if (snapshot != null || !snapshotsToRead.isEmpty()) {
            readSnapshot(output);
        } else {
            readChanges(output);
        }
        List<String> done = splits.values().stream()
                .filter(TableSplit::isDone)
                .map(TableSplit::splitId)
                .toList();
        if (!done.isEmpty()) {
            fetched.addFinishedSplits(done);
            done.forEach(splits::remove);
            closeChanges();
        }
        return fetched.build();
    }

    @Override
    public void handleSplitsChanges(SplitsChange<TableSplit> change) {
        for (TableSplit split : change.splits()) {
            splits.put(split.splitId(), split);
            if (!split.parts().isEmpty()) {
                snapshotsToRead.add(split);
            }
        }
        closeChanges();
    }

    /** For watermark alignment. A snapshot has no watermark yet, so only changes pause. */
    @Override
    public void pauseOrResumeSplits(Collection<TableSplit> toPause, Collection<TableSplit> toResume) {
        toPause.forEach(split -> paused.add(split.splitId()));
        toResume.forEach(split -> paused.remove(split.splitId()));
        closeChanges();
    }

    /** A read waits only for a moment anyway. */
    @Override
    public void wakeUp() {
        wakeUps.release();
    }

    @Override
    public void close() {
        closeChanges();
        if (snapshot != null) {
            snapshot.close();
        }
    }

    private void readSnapshot(Consumer<Chunk> output) {
        if (snapshot == null) {
            snapshot = new SnapshotReader(spec, plans, files, snapshotsToRead.remove());
        }
        boolean enough = spec.options().bounded() && rowsFetched >= spec.limit();
        if (enough || !snapshot.read(output)) {
            output.accept(snapshot.last());
            snapshot.close();
            snapshot = null;
        }
    }

    private void readChanges(Consumer<Chunk> output) {
        List<TableSplit> open = splits.values().stream()
                .filter(split -> !split.isDone() && !paused.contains(split.splitId()))
                .toList();
        if (!open.isEmpty()) {
            if (changes == null) {
                changes = new ChangeReader(spec, plans, open);
            }
            changes.read(output);
        } else if (splits.values().stream().noneMatch(TableSplit::isDone)) {
            awaitWakeUp();
        }
    }

    private void awaitWakeUp() {
        try {
            wakeUps.acquire();
            wakeUps.drainPermits();
        } catch (InterruptedException interrupt) {
            throw ForebayException.interrupted(interrupt);
        }
    }

    private void closeChanges() {
        if (changes != null) {
            changes.close();
            changes = null;
        }
    }
}
