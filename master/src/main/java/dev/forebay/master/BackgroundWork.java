package dev.forebay.master;

import dev.forebay.model.table.TableId;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One thread learns what is due, and starts it in its {@link Lanes lane}. It never touches storage itself. */
final class BackgroundWork implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(BackgroundWork.class);
    private static final Duration ROUND = Duration.ofMillis(100);
    /** A table stays due while it is being flushed, so asking again at once would spin. */
    private static final Duration PAUSE_WHILE_DUE = Duration.ofMillis(50);

    private static final Duration CLOSE_WAIT = Duration.ofSeconds(30);

    private final ServedTables tables;
    private final MasterCatalog catalog;
    private final TableMoves moves;
    private final Thread dispatcher = new Thread(this::dispatchUntilClosed, "forebay-master");
    private final Lanes lanes = new Lanes();
    private final Semaphore flushEnded = new Semaphore(0);
    private final AtomicBoolean removingLeftovers = new AtomicBoolean();
    private final Backoff askingBackoff = new Backoff("learn which tables need a flush");
    private volatile boolean closed;

    BackgroundWork(ServedTables tables, MasterCatalog catalog, TableMoves moves) {
        this.moves = moves;
        this.tables = tables;
        this.catalog = catalog;
    }

    void start() {
        dispatcher.setDaemon(true);
        dispatcher.start();
    }

    private void dispatchUntilClosed() {
        while (!closed) {
            boolean mustPause = true;
            try {
                Set<TableId> due = Set.copyOf(tables.owner().awaitFlushesDue(ROUND));
                flushEnded.drainPermits();
                dispatch(due);
                askingBackoff.succeeded();
                mustPause = !due.isEmpty();
            } catch (RuntimeException | Error e) {
                if (!closed) {
                    askingBackoff.failed(e);
                }
            }
            if (mustPause) {
                pause();
            }
        }
    }

    private void dispatch(Set<TableId> due) {
        long nowNanos = System.nanoTime();
        Runnable afterFlush = flushEnded::release;
        for (TableWork table : tables.all()) {
            table.startDueWork(due, nowNanos, lanes, afterFlush);
        }
        if ((moves.wantsToSettle()
                        || catalog.wantsLeftoversRemoved()
                        || tables.records().wantsToCatchUp())
                && removingLeftovers.compareAndSet(false, true)) {
            lanes.cleaning.execute(this::removeLeftovers);
        }
        lanes.all().forEach(GrowingPool::resize);
    }

    private void removeLeftovers() {
        try {
            if (!closed && moves.wantsToSettle()) {
                moves.settleQuietly();
            }
            if (!closed && catalog.wantsLeftoversRemoved()) {
                catalog.removeLeftoversQuietly();
            }
            if (!closed && tables.records().wantsToCatchUp()) {
                tables.records().catchUpQuietly();
            }
        } finally {
            removingLeftovers.set(false);
        }
    }

    private void pause() {
        try {
            boolean unused = flushEnded.tryAcquire(PAUSE_WHILE_DUE.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            LOG.debug("Woken to close", e);
        }
    }

    /** Call it once the tables' work is stopped. */
    @Override
    public void close() {
        closed = true;
        dispatcher.interrupt();
        long deadlineNanos = System.nanoTime() + CLOSE_WAIT.toNanos();
        try {
            dispatcher.join(CLOSE_WAIT.toMillis());
            for (GrowingPool lane : lanes.all()) {
                if (!lane.shutDown(Duration.ofNanos(deadlineNanos - System.nanoTime()))) {
                    LOG.warn("Background work did not stop in time. The next start will finish or undo it");
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
