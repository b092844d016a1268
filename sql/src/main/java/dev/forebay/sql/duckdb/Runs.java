package dev.forebay.sql.duckdb;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.session.FairPlaces;
import dev.forebay.model.table.TableName;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Bounds how many statements run at once, and stops those that pass the time limit. */
public final class Runs implements AutoCloseable {
    public static final int MAX_AT_ONCE = 64;

    private static final Logger LOG = LoggerFactory.getLogger(Runs.class);
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);
    private static final long WATCH_MILLIS = 50;

    private final Duration timeLimit;
    private final FairPlaces places = new FairPlaces(MAX_AT_ONCE, "statements and scans");
    private final Set<Run> running = ConcurrentHashMap.newKeySet();
    private final ScheduledExecutorService watchdog = Executors.newSingleThreadScheduledExecutor(task -> {
        Thread thread = new Thread(task, "forebay-sql-watchdog");
        thread.setDaemon(true);
        return thread;
    });
    private final AtomicBoolean watching = new AtomicBoolean();
    private volatile boolean closed;

    public Runs(Duration timeLimit) {
        this.timeLimit = timeLimit;
    }

    /** A run that must end within the time limit. */
    public Run startStatement(Cancellation cancellation) {
        return start(cancellation, "its own work", false);
    }

    /** A run of any length that must give a batch, and be asked for the next, within the time limit. */
    public Run startScan(TableName table, Cancellation cancellation) {
        return start(cancellation, FairPlaces.holderOf(table), true);
    }

    /** Stops every run, and waits a while for them to end. */
    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        running.forEach(run -> run.stop(new ShuttingDown()));
        try {
            if (!places.drain(LONGEST_WAIT)) {
                LOG.warn("{} statements were still running at shutdown", running.size());
            }
        } catch (InterruptedException interrupted) {
            throw ForebayException.interrupted(interrupted);
        } finally {
            watchdog.shutdown();
        }
    }

    /** The engine refused or stopped a run because it is closing. The run has stored nothing. */
    public static final class ShuttingDown extends ForebayException {
        private static final long serialVersionUID = 1L;

        ShuttingDown() {
            super(ErrorCode.UNAVAILABLE, "The server is shutting down");
        }
    }

    private Run start(Cancellation cancellation, String holder, boolean limitsEachBatch) {
        Run run = new Run(
                timeLimit, limitsEachBatch, takePlace(cancellation.holder().orElse(holder)), running::remove);
        running.add(run);
        if (closed) {
            run.close();
            throw new ShuttingDown();
        }
        watchSoon();
        cancellation.onCancel(() -> run.stop(new ForebayException(ErrorCode.CANCELLED, "The statement was cancelled")));
        return run;
    }

    private Runnable takePlace(String holder) {
        try {
            return places.take(holder, timeLimit.compareTo(LONGEST_WAIT) < 0 ? timeLimit : LONGEST_WAIT);
        } catch (ForebayException refusal) {
            throw closed ? new ShuttingDown() : refusal;
        }
    }

    /** An idle server is not woken. */
    private void watchSoon() {
        if (!running.isEmpty() && watching.compareAndSet(false, true)) {
            try {
                var unused = watchdog.schedule(this::watch, WATCH_MILLIS, TimeUnit.MILLISECONDS);
            } catch (RejectedExecutionException shutDown) {
                LOG.debug("Closing has stopped every run", shutDown);
            }
        }
    }

    private void watch() {
        watching.set(false);
        watchSoon();
        for (Run run : running) {
            try {
                run.watch();
            } catch (RuntimeException failure) {
                LOG.error("Could not stop a statement", failure);
            }
        }
    }
}
