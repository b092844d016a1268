package dev.forebay.master;

import dev.forebay.lake.DataFile;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Position;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The commit protocol of one table. Hudi cannot fence a stale writer, so the master's log decides: a flush that is
 * recorded there is always completed, and any other is always rolled back. Flushes take turns.
 */
final class TableFlushes {
    private final CurrentTable table;
    private final ShardOwner owner;
    private final MasterLog log;
    private final Counters counters;
    private final Backoff backoff;
    private final Lock turn = new ReentrantLock(true);

    /** Whether the lake is known to hold no pending flush. Guarded by {@link #turn}. */
    private boolean settled;

    // Guarded by this.
    private @Nullable ForebayException stopped;
    private @Nullable Thread writingFiles;

    TableFlushes(CurrentTable table, ShardOwner owner, MasterLog log, Counters counters) {
        this.table = table;
        this.owner = owner;
        this.log = log;
        this.counters = counters;
        backoff = new Backoff("flush table " + table.name());
    }

    /** Commits all that the owner has acknowledged. False if that was nothing. */
    boolean flush() {
        takeTurn();
        try {
            Position before = state().flushed();
            settle();
            Position from = state().flushed();
            if (!owner.end(table.id()).equals(from)) {
                commitFrom(from);
            } else if (backoff.isFailing()) {
                // The failure may have been in telling the owner.
                owner.flushed(from);
            }
            backoff.succeeded();
            return !state().flushed().equals(before);
        } catch (RuntimeException | Error e) {
            checkNotStopped();
            counters.flushFailures.increment();
            backoff.failed(e);
            owner.flushFailed(table.id());
            throw ForebayException.from(e);
        } finally {
            turn.unlock();
        }
    }

    /** Runs a step while no flush is running or pending. */
    <T> T betweenFlushes(Supplier<T> step) {
        takeTurn();
        try {
            settle();
            return step.get();
        } finally {
            turn.unlock();
        }
    }

    /** @param due whether the owner asks for a flush */
    boolean wantsFlush(boolean due) {
        return backoff.isReady() && (due || backoff.isFailing());
    }

    private void settle() {
        checkNotStopped();
        log.checkStateIsCertain();
        if (!settled) {
            state().recorded().ifPresent(this::complete);
            table.lake().rollBackPendingFlushes();
            settled = true;
        }
    }

    private void commitFrom(Position from) {
        long startNanos = System.nanoTime();
        settled = false;
        String instant = table.lake().beginFlush();
        ShardOwner.Written written = writeFiles(instant, from);
        Decision.RecordCommit commit = new Decision.RecordCommit(instant, written.files(), from, written.to());
        log.decide(commit);
        complete(commit);
        settled = true;
        counters.flushNanos.add(System.nanoTime() - startNanos);
    }

    private void complete(Decision.RecordCommit commit) {
        table.lake().completeFlush(commit.instant(), commit.files(), commit.to());
        log.decide(new Decision.FinishCommit(table.id()));
        counters.flushes.increment();
        counters.flushedBytes.add(
                commit.files().stream().mapToLong(DataFile::bytes).sum());
        owner.flushed(commit.to());
    }

    /** The one long step, and the only one that {@link #stop} interrupts: it changes nothing that a reader sees. */
    private ShardOwner.Written writeFiles(String instant, Position from) {
        synchronized (this) {
            checkNotStopped();
            writingFiles = Thread.currentThread();
        }
        try {
            return owner.writeFlush(table.id(), instant, from);
        } finally {
            synchronized (this) {
                writingFiles = null;
                if (stopped != null) {
                    Thread.interrupted();
                }
            }
        }
    }

    /** The running flush, unless it is about to finish, and all later ones fail with {@code reason}. */
    synchronized void stop(ForebayException reason) {
        stopped = reason;
        if (writingFiles != null) {
            writingFiles.interrupt();
        }
    }

    /** False if a flush is still running after that time. */
    boolean awaitIdle(Duration maxWait) throws InterruptedException {
        if (!turn.tryLock(maxWait.toNanos(), TimeUnit.NANOSECONDS)) {
            return false;
        }
        turn.unlock();
        return true;
    }

    private void takeTurn() {
        try {
            turn.lockInterruptibly();
        } catch (InterruptedException e) {
            throw ForebayException.interrupted(e);
        }
    }

    private synchronized void checkNotStopped() {
        if (stopped != null) {
            throw stopped;
        }
    }

    private TableState state() {
        return log.state().table(table.id()).orElseThrow();
    }
}
