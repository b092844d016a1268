package dev.forebay.tableserver.shard;

import dev.forebay.model.error.ForebayException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** Keeps a table's edits apart from each other, and from the rewrites that would take their files. */
public final class EditTurns {
    private final Lock logging = new ReentrantLock(true);
    private final Lock takingIn = new ReentrantLock(true);

    // Guarded by this.
    private final Set<Open> open = new HashSet<>();
    /** By partition, the number of the last edit that replaced it. Kept only while some edit is open. */
    private final Map<String, Long> replacedBy = new HashMap<>();

    /** Runs a step while no other edit is logged. */
    public <T> T alone(Supplier<T> step) {
        return holding(logging, step);
    }

    /** Outside commits are taken in one at a time, so that they keep their order. */
    public <T> T takingIn(Supplier<T> step) {
        return holding(takingIn, step);
    }

    /** Says that an edit has begun, until the result is run. */
    public Runnable announce() {
        Open edit = new Open();
        alone(() -> begin(edit));
        return () -> end(edit);
    }

    public synchronized boolean anyAnnounced() {
        return !open.isEmpty();
    }

    /** False if an edit that is open now is still open after that time. */
    public synchronized boolean awaitAnnounced(Duration maxWait) {
        Set<Open> earlier = Set.copyOf(open);
        return Waits.until(this, () -> Collections.disjoint(open, earlier), maxWait);
    }

    public synchronized void noteReplaced(Set<String> partitions, long edit) {
        partitions.forEach(partition -> replacedBy.put(partition, edit));
    }

    /** Only an edit that was announced before it saw {@code edit} may ask. */
    public synchronized boolean anyReplacedAfter(Set<String> partitions, long edit) {
        return partitions.stream().anyMatch(partition -> replacedBy.getOrDefault(partition, 0L) > edit);
    }

    private synchronized boolean begin(Open edit) {
        return open.add(edit);
    }

    private synchronized void end(Open edit) {
        open.remove(edit);
        if (open.isEmpty()) {
            replacedBy.clear();
        }
        notifyAll();
    }

    private static final class Open {}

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
