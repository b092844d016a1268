package dev.forebay.master.jobs;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.Rewrite;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The tasks of one rewrite. Each waits, is leased, and is then done or waits again. {@link TaskQueue} guards it. */
final class TaskSet {
    static final int MOST_ATTEMPTS = 4;
    private static final long FIRST_RETRY_NANOS = Duration.ofMillis(250).toNanos();

    private final TableDefinition table;
    private final TrackedJob job;
    private final BooleanSupplier urgent;
    private final Deque<Attempt> waiting = new ArrayDeque<>();
    private final List<DataFile> staged = new ArrayList<>();
    private int leased;
    private long waitingBytes;
    private long lastTurn;
    private @Nullable ForebayException failure;

    /** @param number from 1 */
    record Attempt(Rewrite.Task task, int number, long notBeforeNanos) {}

    TaskSet(TableDefinition table, Rewrite rewrite, TrackedJob job, BooleanSupplier urgent, long nowNanos) {
        this.table = table;
        this.job = job;
        this.urgent = urgent;
        job.consistsOf(rewrite.tasks());
        rewrite.tasks().forEach(task -> waiting.add(new Attempt(task, 1, nowNanos)));
        waitingBytes =
                rewrite.tasks().stream().mapToLong(Rewrite.Task::inputBytes).sum();
    }

    TableDefinition table() {
        return table;
    }

    boolean isUrgent() {
        return urgent.getAsBoolean();
    }

    /** When it last had a task leased, in the queue's count. */
    long lastTurn() {
        return lastTurn;
    }

    int waitingTasks() {
        return waiting.size();
    }

    long waitingBytes() {
        return waitingBytes;
    }

    Optional<Attempt> next(long nowNanos) {
        return waiting.stream()
                .filter(attempt -> nowNanos - attempt.notBeforeNanos() >= 0)
                .findFirst();
    }

    Attempt lease(String worker, long turn, long nowNanos) {
        Attempt attempt = next(nowNanos).orElseThrow();
        waiting.remove(attempt);
        waitingBytes -= attempt.task().inputBytes();
        leased++;
        lastTurn = turn;
        job.started(worker, attempt.number());
        return attempt;
    }

    void done(List<DataFile> files) {
        leased--;
        staged.addAll(files);
        job.taskDone();
    }

    void failed(Attempt attempt, ForebayException cause, long nowNanos) {
        leased--;
        if (failure != null) {
            return;
        }
        boolean givenBack = cause.code() == ErrorCode.CANCELLED;
        if (!givenBack && attempt.number() == MOST_ATTEMPTS) {
            fail(cause);
            return;
        }
        job.taskFailed(cause);
        long retryNanos = nowNanos + (FIRST_RETRY_NANOS << (attempt.number() - 1));
        waiting.addFirst(new Attempt(attempt.task(), attempt.number() + (givenBack ? 0 : 1), retryNanos));
        waitingBytes += attempt.task().inputBytes();
    }

    /** No more of its tasks are wanted. The first cause stands. */
    void fail(ForebayException cause) {
        if (failure == null) {
            failure = cause;
        }
        waiting.clear();
        waitingBytes = 0;
    }

    boolean hasFailed() {
        return failure != null;
    }

    /** Even one that has failed is over only when no worker may be writing for it. */
    boolean isOver() {
        return leased == 0 && waiting.isEmpty();
    }

    List<DataFile> result() {
        if (failure != null) {
            throw failure;
        }
        return List.copyOf(staged);
    }
}
