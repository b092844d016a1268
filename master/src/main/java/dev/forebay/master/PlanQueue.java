package dev.forebay.master;

import static java.util.Objects.requireNonNull;

import dev.forebay.lake.DataFile;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Holds at most one plan for each table, from its making until a worker has reported on it. */
final class PlanQueue implements Plans {
    private final BlockingQueue<Plan> waiting = new LinkedBlockingQueue<>();
    private final Map<Plan, CompletableFuture<List<DataFile>>> reports = new ConcurrentHashMap<>();

    /** Completes {@code report} on the worker's thread. A plan that is cancelled while it waits fails at once. */
    void submit(Plan plan, CompletableFuture<List<DataFile>> report) {
        reports.put(plan, report);
        waiting.add(plan);
        plan.cancellation().onCancel(() -> {
            if (waiting.remove(plan)) {
                planFailed(plan, new ForebayException(ErrorCode.CANCELLED, "The plan was cancelled"));
            }
        });
    }

    @Override
    public Optional<Plan> takePlan(Duration maxWait) throws InterruptedException {
        return Optional.ofNullable(waiting.poll(maxWait.toNanos(), TimeUnit.NANOSECONDS));
    }

    @Override
    public void planDone(Plan plan, List<DataFile> files) {
        requireNonNull(reports.remove(plan)).complete(files);
    }

    @Override
    public void planFailed(Plan plan, ForebayException cause) {
        requireNonNull(reports.remove(plan)).completeExceptionally(cause);
    }
}
