package dev.forebay.tableserver.shard;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableName;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Lets any number of writes into a table at once, or one alone. A write leaves when it has been applied, so the one
 * that enters alone sees every change before its own.
 */
public final class WriterGate {
    private static final int EVERYONE = 1 << 24;

    private final Semaphore places = new Semaphore(EVERYONE, true);
    private final TableName table;
    private final Runnable checkWritable;
    private final Runnable checkNotFenced;
    private final LongAdder held = new LongAdder();
    private volatile boolean shut;
    private volatile @Nullable ForebayException closed;

    /**
     * @param checkWritable throws if the table takes no writes just now
     * @param checkNotFenced throws if it takes only what is decided elsewhere
     */
    WriterGate(TableName table, Runnable checkWritable, Runnable checkNotFenced) {
        this.checkNotFenced = checkNotFenced;
        this.checkWritable = checkWritable;
        this.table = table;
    }

    /** Gives what leaves again, to be run once, on any thread. */
    public Runnable enter(boolean alone, Duration maxWait) {
        Runnable leave = enterEvenIfFenced(alone, maxWait);
        try {
            // Once inside, so that none is let in behind a call of awaitWriters.
            checkNotFenced.run();
            return leave;
        } catch (ForebayException fenced) {
            leave.run();
            throw fenced;
        }
    }

    /** For a transaction whose commit is decided. */
    public Runnable enterEvenIfFenced(boolean alone, Duration maxWait) {
        Runnable leave = enterEvenIfShut(alone, maxWait);
        if (shut) {
            leave.run();
            throw new ForebayException(
                    ErrorCode.UNAVAILABLE, "Table " + table + " is being detached, and takes no writes");
        }
        return leave;
    }

    /** For another writer's commit, which a detach must still take in. */
    public Runnable enterEvenIfShut(boolean alone, Duration maxWait) {
        checkWritable.run();
        Runnable leave = acquire(alone ? EVERYONE : 1, maxWait);
        ForebayException reason = closed;
        if (reason != null) {
            leave.run();
            throw new ForebayException(reason.code(), reason.getMessage());
        }
        return leave;
    }

    /** As {@link #shut}, but for every kind of write, since the table is leaving. */
    public void close(ForebayException reason, Duration maxWait) {
        Runnable leave = acquire(EVERYONE, maxWait);
        closed = reason;
        leave.run();
    }

    /** Waits for the writes that are inside. */
    public void awaitWriters(Duration maxWait) {
        acquire(EVERYONE, maxWait).run();
    }

    public void reopen() {
        closed = null;
    }

    /** False while it turns every write away. */
    public boolean isOpen() {
        try {
            checkWritable.run();
            checkNotFenced.run();
            return !shut && closed == null;
        } catch (ForebayException refusal) {
            return false;
        }
    }

    /** How many writes have had to wait for one that entered alone. */
    public long writesHeld() {
        return held.sum();
    }

    /** Refuses writes from now on, and waits for those that are inside. */
    public void shut(Duration maxWait) {
        Runnable leave = acquire(EVERYONE, maxWait);
        shut = true;
        leave.run();
    }

    public void open() {
        shut = false;
    }

    private Runnable acquire(int count, Duration maxWait) {
        try {
            // With no time to wait, unlike with no argument, it respects the queue.
            if (places.tryAcquire(count, 0, TimeUnit.NANOSECONDS)) {
                return () -> places.release(count);
            }
            held.add(count == 1 ? 1 : 0);
            if (!places.tryAcquire(count, maxWait.toNanos(), TimeUnit.NANOSECONDS)) {
                throw new ForebayException(
                        ErrorCode.OVERLOADED,
                        "Another write has held table %s for %d s; try again".formatted(table, maxWait.toSeconds()));
            }
        } catch (InterruptedException interrupt) {
            throw ForebayException.interrupted(interrupt);
        }
        return () -> places.release(count);
    }
}
