package dev.forebay.tableserver.shard;

import dev.forebay.model.error.ForebayException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** Keeps a table's edits apart from each other, and from the rewrites that would take their files. */
public final class EditTurns {
    private final Lock logging = new ReentrantLock(true);
    private final Lock takingIn = new ReentrantLock(true);
    private final AtomicInteger open = new AtomicInteger();

    /** Runs a step while no other edit is logged. */
    public <T> T alone(Supplier<T> step) {
        return holding(logging, step);
    }

    /** Outside commits are taken in one at a time, so that they keep their order. */
    public <T> T takingIn(Supplier<T> step) {
        return holding(takingIn, step);
    }

    /** Says that an edit is choosing files to remove, until the result is run. */
    public Runnable announce() {
        alone(open::incrementAndGet);
        return open::decrementAndGet;
    }

    public boolean anyAnnounced() {
        return open.get() > 0;
    }

    private static <T> T holding(Lock lock, Supplier<T> step) {
        try {
            lock.lockInterruptibly();
        } catch (InterruptedException interrupt) {
            throw ForebayException.interrupted(interrupt);
        }
        try {
            return step.get();
        } finally {
            lock.unlock();
        }
    }
}
