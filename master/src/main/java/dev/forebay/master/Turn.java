package dev.forebay.master;

import dev.forebay.model.error.ForebayException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** Lets one thread at a time do some kind of work on a table, in the order in which they asked. */
final class Turn {
    private final CurrentTable table;
    private final ReentrantLock lock = new ReentrantLock(true);

    Turn(CurrentTable table) {
        this.table = table;
    }

    /** Once the table is stopped, no step starts, and one that fails gives the reason for the stop. */
    <T> T call(Supplier<T> step) {
        try {
            lock.lockInterruptibly();
        } catch (InterruptedException e) {
            throw ForebayException.interrupted(e);
        }
        try {
            table.checkInService();
            return step.get();
        } catch (RuntimeException | Error e) {
            table.checkInService();
            throw ForebayException.from(e);
        } finally {
            lock.unlock();
        }
    }

    void run(Runnable step) {
        call(() -> {
            step.run();
            return true;
        });
    }

    boolean isFree() {
        return !lock.isLocked() && !lock.hasQueuedThreads();
    }

    /** False if a step is still running after that time. */
    boolean awaitIdle(Duration maxWait) throws InterruptedException {
        if (!lock.tryLock(maxWait.toNanos(), TimeUnit.NANOSECONDS)) {
            return false;
        }
        lock.unlock();
        return true;
    }
}
