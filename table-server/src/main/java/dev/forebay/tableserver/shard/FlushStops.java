package dev.forebay.tableserver.shard;

import dev.forebay.lake.LakeSnapshot;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The cuts at which flushes of one table must stop, because an edit wants a snapshot of the lake that holds exactly what
 * came before it began. Its monitor is taken before its table's.
 */
public final class FlushStops {
    private final HostedTable table;
    private final Deque<Stop> stops = new ArrayDeque<>();

    FlushStops(HostedTable table) {
        this.table = table;
    }

    /** Stops flushes at the present end. */
    public synchronized Stop add() {
        stops.add(new Stop(table.cut()));
        return stops.getLast();
    }

    /** How far the flush that starts now may go. From there on, changes count towards the next one. */
    public TableCut cutForFlush() {
        passReached();
        synchronized (this) {
            return table.cutForFlush(stops.isEmpty() ? null : stops.getFirst().cut);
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
