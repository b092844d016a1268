package dev.forebay.client;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.forebay.client.GroupEntry.Share;
import dev.forebay.client.wire.GroupActions;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a consumer in its group, on a thread of its own, however long the consumer works on a batch. A share that the
 * consumer has taken is given up only when it says so, or has not polled for too long.
 *
 * <pre>
 * no share -- entered -> offered -- take -> taken -- a rebalance -> ending -- release -> no share
 * offered -- a rebalance -> no share
 * </pre>
 */
final class GroupSession implements AutoCloseable {
    private static final long LONGEST_BEAT_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long WATCH_TOPICS_EVERY_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final GroupCalls calls;
    private final GroupEntry entry;
    private final long beatNanos;
    private final long maxPollNanos;
    private final Thread thread = new Thread(this::run, "forebay-consumer");
    private long watchedNanos;

    // Guarded by this.
    private @Nullable Share share;
    private @Nullable ForebayException failure;
    private boolean taken;
    private boolean ending;
    private boolean polling;
    private long polledNanos;
    private boolean closed;

    GroupSession(GroupCalls calls, ConsumerSettings settings, TableDefinition table) {
        this.calls = calls;
        entry = new GroupEntry(calls, settings, table);
        beatNanos = Math.min(LONGEST_BEAT_NANOS, settings.sessionTimeout().toNanos() / 5);
        maxPollNanos = settings.maxPollInterval().toNanos();
        thread.setDaemon(true);
    }

    /** Whether the error says that the group has moved on without this member's share. */
    static boolean endsShare(ForebayException error) {
        return error.code() == ErrorCode.REBALANCING
                || error.code() == ErrorCode.STALE_GENERATION
                || error.code() == ErrorCode.UNKNOWN_MEMBER;
    }

    /** The first one joins the group. */
    synchronized void beginPoll() {
        checkAlive();
        polling = true;
        if (thread.getState() == Thread.State.NEW) {
            thread.start();
        }
        notifyAll();
    }

    synchronized void endPoll() {
        polling = false;
        polledNanos = System.nanoTime();
    }

    /** Null if there is none in time. */
    synchronized @Nullable Share take(long maxWaitNanos) {
        awaitAsConsumer(() -> share != null, maxWaitNanos);
        taken = share != null;
        return share;
    }

    /** Whether the share that was taken must be released. */
    synchronized boolean awaitEnding(long maxWaitNanos) {
        awaitAsConsumer(() -> ending, maxWaitNanos);
        return ending;
    }

    synchronized void endShare() {
        if (taken) {
            ending = true;
            notifyAll();
        } else {
            release();
        }
    }

    synchronized void release() {
        share = null;
        taken = false;
        ending = false;
        notifyAll();
    }

    /** Leaves the group. */
    @Override
    public void close() {
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
            notifyAll();
            // Under the lock, so that it cannot hit the call that leaves.
            thread.interrupt();
        }
        try {
            thread.join();
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
        }
    }

    private void run() {
        try {
            while (!isClosed()) {
                step();
            }
        } catch (InterruptedException closing) {
            // All that is left is to leave.
        } catch (RuntimeException | Error thrown) {
            fail(ForebayException.from(thrown));
        } finally {
            Thread.interrupted();
            entry.leave();
        }
    }

    private void step() throws InterruptedException {
        if (isNeglected()) {
            endShare();
            entry.leave();
            await(() -> !isNeglected() && share == null, Long.MAX_VALUE);
        }
        Share held = present();
        try {
            if (held == null) {
                offer(entry.enter());
                watchedNanos = System.nanoTime();
            } else if (!await(() -> share == null, beatNanos)) {
                beat(held);
            }
        } catch (ForebayException error) {
            if (!endsShare(error)) {
                throw error;
            }
            if (error.code() == ErrorCode.UNKNOWN_MEMBER) {
                entry.startAnew();
            }
            endShare();
        }
    }

    private void beat(Share held) {
        calls.ask(GroupActions.HEARTBEAT, held.caller());
        if (System.nanoTime() - watchedNanos > WATCH_TOPICS_EVERY_NANOS) {
            watchedNanos = System.nanoTime();
            if (entry.isOutdated()) {
                endShare();
            }
        }
    }

    private synchronized boolean isClosed() {
        return closed;
    }

    private synchronized boolean isNeglected() {
        return !polling && System.nanoTime() - polledNanos > maxPollNanos;
    }

    private synchronized @Nullable Share present() {
        return share;
    }

    private synchronized void offer(Share next) {
        share = next;
        notifyAll();
    }

    private synchronized void fail(ForebayException cause) {
        failure = cause;
        notifyAll();
    }

    private void checkAlive() {
        if (closed) {
            throw new ForebayException(ErrorCode.CANCELLED, "The consumer is closed");
        }
        if (failure != null) {
            throw new ForebayException(failure.code(), failure.getMessage(), failure);
        }
    }

    private void awaitAsConsumer(BooleanSupplier condition, long maxWaitNanos) {
        try {
            await(() -> closed || failure != null || condition.getAsBoolean(), maxWaitNanos);
        } catch (InterruptedException interrupt) {
            throw ForebayException.interrupted(interrupt);
        }
        checkAlive();
    }

    @CanIgnoreReturnValue
    private synchronized boolean await(BooleanSupplier condition, long maxWaitNanos) throws InterruptedException {
        long began = System.nanoTime();
        for (long left = maxWaitNanos; left > 0 && !condition.getAsBoolean(); ) {
            TimeUnit.NANOSECONDS.timedWait(this, left);
            left = maxWaitNanos - (System.nanoTime() - began);
        }
        return condition.getAsBoolean();
    }
}
