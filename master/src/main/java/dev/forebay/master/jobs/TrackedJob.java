package dev.forebay.master.jobs;

import dev.forebay.lake.Rewrite;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Job;
import dev.forebay.model.table.TableName;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The progress of one job. It goes from waiting to running, and ends as done, failed or cancelled. */
public final class TrackedJob {
    private static final int MOST_WORKER_NAMES = 32;

    private final long id;
    private final TableName table;
    private final String kind;
    private final Instant planned;
    private final Set<String> workers = new LinkedHashSet<>();
    private String state = "waiting";
    private int tasks = 1;
    private int tasksDone;
    private long inputBytes;
    private int attempts;
    private @Nullable Instant ended;
    private @Nullable String error;

    TrackedJob(long id, TableName table, String kind, Instant planned) {
        this.id = id;
        this.table = table;
        this.kind = kind;
        this.planned = planned;
    }

    synchronized void consistsOf(List<Rewrite.Task> planned) {
        tasks = planned.size();
        inputBytes = planned.stream().mapToLong(Rewrite.Task::inputBytes).sum();
    }

    /** @param attempt of the task that has started, from 1 */
    synchronized void started(String worker, int attempt) {
        state = "running";
        attempts = Math.max(attempts, attempt);
        if (workers.size() < MOST_WORKER_NAMES) {
            workers.add(worker);
        }
    }

    synchronized void taskDone() {
        tasksDone++;
    }

    /** Shown until the job ends, since the task may yet succeed. */
    synchronized void taskFailed(ForebayException cause) {
        error = cause.getMessage();
    }

    synchronized void end(Instant now, @Nullable ForebayException failure) {
        ended = now;
        if (failure == null) {
            state = "done";
            tasksDone = tasks;
            error = null;
        } else {
            state = failure.code() == ErrorCode.CANCELLED ? "cancelled" : "failed";
            error = failure.getMessage();
        }
    }

    synchronized Job row() {
        return new Job(
                id,
                table,
                kind,
                state,
                tasksDone,
                tasks,
                inputBytes,
                List.copyOf(workers),
                attempts,
                planned,
                ended,
                error);
    }
}
