package dev.forebay.tableserver.shard;

import dev.forebay.lake.LakeSnapshot;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Position;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The cuts at which flushes of one table must stop, because an edit wants a snapshot of the lake that holds exactly what
 * came before it began. Its monitor is taken before its table's.
 */
public final class FlushStops {
    private final HostedTable table;
    private final Deque<Stop> stops = new ArrayDeque<>();
    /** How many changes lie before the furthest stop or flush so far. */
    private long furthest;

    FlushStops(HostedTable table) {
        this.table = table;
    }

    /** Stops flushes at the present end. */
    public synchronized Stop add() {
        return add(table.cut());
    }

    /** Stops flushes at the position that {@code start} finds the table at, unless more than writes have come since. */
    public Stop addAt(Supplier<Position> start) {
        TableCut before = table.cut();
        Position position = start.get();
        synchronized (this) {
            TableCut now = table.cut();
            if (position.total() < furthest
                    || !position.hasReached(before.position())
                    || !now.position().hasReached(position)
                    || !now.edits().equals(before.edits())) {
                throw new ForebayException(
                        ErrorCode.CONFLICT,
                        "Table " + table.definition().name() + " was flushed or replaced as the statement began");
            }
            return add(new TableCut(position, now.edits(), before.time()));
        }
    }

    private Stop add(TableCut cut) {
        furthest = cut.position().total();
        stops.add(new Stop(cut));
        return stops.getLast();
    }

    /** How far the flush that starts now may go. From there on, changes count towards the next one. */
    public TableCut cutForFlush() {
        passReached();
        synchronized (this) {
            TableCut cut = table.cutForFlush(stops.isEmpty() ? null : stops.getFirst().cut);
            furthest = Math.max(furthest, cut.position().total());
            return cut;
        }
    }

    /** Gives the stops that the lake has reached their snapshots, and lets flushes go past them. */
    private void passReached() {
        for (Stop first = first(); first != null; first = first()) {
            // Outside the monitor, since the first pin after a start reads storage.
            LakeSnapshot lake = table.lake().pin();
            if (!offer(first, lake)) {
                lake.close();
                if (first.equals(first())) {
                    return;
                }
            }
        }
    }

    private synchronized @Nullable Stop first() {
        return stops.peekFirst();
    }

    private synchronized boolean offer(Stop stop, LakeSnapshot lake) {
        if (!stop.cut.isIn(lake) || !stops.remove(stop)) {
            return false;
        }
        stop.snapshot = lake;
        return true;
    }

    /** One cut. Closing it lets flushes go on. */
    public final class Stop implements AutoCloseable {
        private final TableCut cut;
        private @Nullable LakeSnapshot snapshot;

        private Stop(TableCut cut) {
            this.cut = cut;
        }

        public TableCut cut() {
            return cut;
        }

        /** Hands over the lake as it was at this cut, if a flush has brought it there. */
        public Optional<LakeSnapshot> takeSnapshot() {
            passReached();
            synchronized (FlushStops.this) {
                Optional<LakeSnapshot> taken = Optional.ofNullable(snapshot);
                snapshot = null;
                return taken;
            }
        }

        @Override
        public void close() {
            synchronized (FlushStops.this) {
                stops.remove(this);
                if (snapshot != null) {
                    snapshot.close();
                    snapshot = null;
                }
            }
        }
    }
}
