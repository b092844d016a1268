package dev.forebay.master;

import dev.forebay.model.table.TableId;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One thread learns what is due, and a small pool does it. A table has at most one task, which bounds the queue. */
final class BackgroundWork implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(BackgroundWork.class);
    private static final int THREADS =
            Math.max(2, Math.min(4, Runtime.getRuntime().availableProcessors() / 2));
    private static final Duration ROUND = Duration.ofMillis(200);

    /** A table stays due while it is being flushed, so asking again at once would spin. */
    private static final Duration PAUSE_WHILE_DUE = Duration.ofMillis(50);

    private static final Duration CLOSE_WAIT = Duration.ofSeconds(30);

    private final ServedTables tables;
    private final MasterCatalog catalog;
    private final Thread dispatcher = daemon(this::dispatchUntilClosed, "forebay-master");
    private final ExecutorService pool = Executors.newFixedThreadPool(THREADS, task -> daemon(task, "forebay-flush"));
    private final Semaphore taskEnded = new Semaphore(0);
    private final AtomicBoolean removingLeftovers = new AtomicBoolean();
    private final Backoff askingBackoff = new Backoff("learn which tables need a flush");
    private volatile boolean closed;

    BackgroundWork(ServedTables tables, MasterCatalog catalog) {
        this.tables = tables;
        this.catalog = catalog;
    }

    void start() {
        dispatcher.start();
    }

    private void dispatchUntilClosed() {
        while (!closed) {
            boolean mustPause = true;
            try {
                Set<TableId> due = Set.copyOf(tables.owner().awaitFlushesDue(ROUND));
                taskEnded.drainPermits();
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
        for (TableWork table : tables.all()) {
            table.claimBackgroundWork(due.contains(table.table().id()))
                    .ifPresent(task -> run(task, taskEnded::release));
        }
        if (catalog.wantsLeftoversRemoved() && removingLeftovers.compareAndSet(false, true)) {
            run(catalog::removeLeftoversQuietly, () -> removingLeftovers.set(false));
        }
    }

    private void run(Runnable task, Runnable afterwards) {
        pool.execute(() -> {
            try {
                if (!closed) {
                    task.run();
                }
            } finally {
                afterwards.run();
            }
        });
    }

    private void pause() {
        try {
            boolean unused = taskEnded.tryAcquire(PAUSE_WHILE_DUE.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            LOG.debug("Woken to close", e);
        }
    }

    /** Call it once the tables' work is stopped. */
    @Override
    public void close() {
        closed = true;
        dispatcher.interrupt();
        pool.shutdown();
        try {
            dispatcher.join(CLOSE_WAIT.toMillis());
            if (!pool.awaitTermination(CLOSE_WAIT.toMillis(), TimeUnit.MILLISECONDS)) {
                LOG.warn("Background work did not stop in time. The next start will finish or undo it");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static Thread daemon(Runnable task, String name) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        return thread;
    }
}
