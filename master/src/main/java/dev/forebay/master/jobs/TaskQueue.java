package dev.forebay.master.jobs;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.Rewrite;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.service.Metric;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Leases the tasks of rewrites to workers: those that a CALL waits for first, and otherwise each rewrite in turn. It has
 * no thread of its own. Leases expire whenever someone calls, and the threads that wait in it look again every 100 ms.
 */
public final class TaskQueue implements Leases {
    private static final long LOOK_AGAIN_NANOS = Duration.ofMillis(100).toNanos();
    private static final int MOST_WORKERS = 1000;

    // The backlog that is worth one more thread of a worker.
    private static final int TASKS_PER_THREAD = 8;
    private static final long BYTES_PER_THREAD = 128L << 20;

    private final Duration term;
    private final LongSupplier nanos;

    // Guarded by this.
    private final List<TaskSet> sets = new ArrayList<>();
    private final Map<String, Held> leases = new HashMap<>();
    private final Map<String, Long> lastSeenNanos = new HashMap<>();
    private long granted;
    private long expired;
    private long failures;
    private @Nullable ForebayException closed;

    private record Held(Lease lease, String worker, TaskSet set, TaskSet.Attempt attempt, long sinceNanos) {}

    /** @param nanos a clock that never jumps */
    public TaskQueue(Duration term, LongSupplier nanos) {
        this.term = term;
        this.nanos = nanos;
    }

    /**
     * Has every task run, and gives what one run of each staged. Fails when a task has failed too often, or there has
     * been no worker for two terms.
     *
     * @param urgent whether a CALL waits for it just now
     */
    public List<DataFile> run(
            TableDefinition table, Rewrite rewrite, TrackedJob job, BooleanSupplier urgent, Cancellation cancellation) {
        TaskSet set = new TaskSet(table, rewrite, job, urgent, nanos.getAsLong());
        cancellation.onCancel(
                () -> fail(set, new ForebayException(ErrorCode.CANCELLED, "The table was taken out of service")));
        return await(set);
    }

    private synchronized List<DataFile> await(TaskSet set) {
        sets.add(set);
        notifyAll();
        try {
            long attendedNanos = nanos.getAsLong();
            while (!set.isOver()) {
                if (closed != null) {
                    throw closed;
                }
                TimeUnit.NANOSECONDS.timedWait(this, LOOK_AGAIN_NANOS);
                if (hasWorkers()) {
                    attendedNanos = nanos.getAsLong();
                } else if (nanos.getAsLong() - attendedNanos > 2 * term.toNanos()) {
                    set.fail(noWorker(set.table()));
                }
            }
            return set.result();
        } catch (InterruptedException e) {
            ForebayException failure = ForebayException.interrupted(e);
            set.fail(failure);
            throw failure;
        } finally {
            sets.remove(set);
        }
    }

    private synchronized void fail(TaskSet set, ForebayException cause) {
        set.fail(cause);
        notifyAll();
    }

    private static ForebayException noWorker(TableDefinition table) {
        return new ForebayException(
                ErrorCode.UNAVAILABLE,
                "No worker is there to rewrite table %s. Start one with 'forebay worker', or give the server the worker role"
                        .formatted(table.name()));
    }

    /** Whether some worker has been heard from within a term. */
    public synchronized boolean hasWorkers() {
        expire();
        return !lastSeenNanos.isEmpty();
    }

    @Override
    public synchronized Optional<Lease> take(String worker, int leastThreads, Duration maxWait)
            throws InterruptedException {
        long startNanos = System.nanoTime();
        while (true) {
            if (closed != null) {
                throw closed;
            }
            expire();
            hearFrom(worker);
            Optional<TaskSet> next = leastThreads == 0 ? Optional.empty() : nextFor(worker, leastThreads);
            long leftNanos = maxWait.toNanos() - (System.nanoTime() - startNanos);
            if (next.isPresent() || leftNanos <= 0) {
                return next.map(set -> grant(set, worker));
            }
            TimeUnit.NANOSECONDS.timedWait(this, Math.min(leftNanos, LOOK_AGAIN_NANOS));
        }
    }

    private void hearFrom(String worker) {
        if (lastSeenNanos.size() < MOST_WORKERS || lastSeenNanos.containsKey(worker)) {
            lastSeenNanos.put(worker, nanos.getAsLong());
        }
    }

    private Optional<TaskSet> nextFor(String worker, int leastThreads) {
        long busy = leases.values().stream()
                .filter(held -> held.worker().equals(worker))
                .count();
        boolean takesAny = busy < leastThreads
                || waitingTasks() >= busy * TASKS_PER_THREAD
                || waitingBytes() >= busy * BYTES_PER_THREAD;
        long now = nanos.getAsLong();
        return sets.stream()
                .filter(set -> (takesAny || set.isUrgent()) && set.next(now).isPresent())
                .min(Comparator.comparing((TaskSet set) -> !set.isUrgent()).thenComparingLong(TaskSet::lastTurn));
    }

    private Lease grant(TaskSet set, String worker) {
        long now = nanos.getAsLong();
        TaskSet.Attempt attempt = set.lease(worker, ++granted, now);
        Lease lease = new Lease(UUID.randomUUID().toString(), set.table(), attempt.task(), term);
        leases.put(lease.id(), new Held(lease, worker, set, attempt, now));
        return lease;
    }

    @Override
    public synchronized boolean renew(String lease) {
        expire();
        Held held = leases.get(lease);
        if (held == null || held.set().hasFailed() || closed != null) {
            return false;
        }
        hearFrom(held.worker());
        leases.put(lease, new Held(held.lease(), held.worker(), held.set(), held.attempt(), nanos.getAsLong()));
        return true;
    }

    @Override
    public synchronized void done(String lease, List<DataFile> staged) {
        release(lease)
                .ifPresent(held -> StagedNames.fault(held.lease(), staged)
                        .ifPresentOrElse(
                                fault -> retry(held, ErrorCode.INTERNAL, "reported " + fault),
                                () -> held.set().done(staged)));
    }

    @Override
    public synchronized void failed(String lease, ForebayException cause) {
        release(lease).ifPresent(held -> retry(held, cause));
    }

    private Optional<Held> release(String lease) {
        expire();
        notifyAll();
        return Optional.ofNullable(leases.remove(lease));
    }

    private void expire() {
        long now = nanos.getAsLong();
        lastSeenNanos.values().removeIf(seen -> now - seen > term.toNanos());
        for (Held held : List.copyOf(leases.values())) {
            if (now - held.sinceNanos() > term.toNanos()) {
                leases.remove(held.lease().id());
                expired++;
                retry(held, ErrorCode.UNAVAILABLE, "did not renew its lease within " + term.toMillis() + " ms");
            }
        }
    }

    private void retry(Held held, ErrorCode code, String deed) {
        TableName table = held.lease().table().name();
        retry(
                held,
                new ForebayException(code, "Worker %s, rewriting table %s, %s".formatted(held.worker(), table, deed)));
    }

    private void retry(Held held, ForebayException cause) {
        if (cause.code() != ErrorCode.CANCELLED) {
            failures++;
        }
        held.set().failed(held.attempt(), cause, nanos.getAsLong());
    }

    private long waitingTasks() {
        return sets.stream().mapToLong(TaskSet::waitingTasks).sum();
    }

    private long waitingBytes() {
        return sets.stream().mapToLong(TaskSet::waitingBytes).sum();
    }

    public synchronized List<Metric> metrics() {
        expire();
        return List.of(
                metric("workers", "Workers heard from within a lease's term.", lastSeenNanos.size()),
                metric("tasks_waiting", "Tasks of rewrites that no worker has taken.", waitingTasks()),
                metric("tasks_waiting_bytes", "Bytes that the waiting tasks will read.", waitingBytes()),
                metric("leases", "Tasks that workers hold.", leases.size()),
                metric("leases_granted_total", "Tasks handed to workers.", granted),
                metric("leases_expired_total", "Leases that were not renewed in time.", expired),
                metric("task_failures_total", "Runs of a task that failed or expired.", failures));
    }

    private static Metric metric(String name, String help, long value) {
        return new Metric("forebay_" + name, help, Map.of(), (double) value);
    }

    /** Ends every wait with {@code reason}, without waiting for the workers. */
    public synchronized void close(ForebayException reason) {
        closed = reason;
        notifyAll();
    }
}
