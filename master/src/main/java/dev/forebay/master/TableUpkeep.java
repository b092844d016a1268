package dev.forebay.master;

import dev.forebay.lake.DataFile;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Cancellation;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Plans and completes one table's compactions and cleaning, one plan at a time. A plan is made between flushes and then
 * runs beside them. The Hudi timeline is the only record of a compaction: one that is pending there is planned again.
 */
final class TableUpkeep {
    /** An attempt can rewrite a whole table, and no writer waits for it. */
    private static final Duration LONGEST_RETRY_DELAY = Duration.ofMinutes(5);

    private final CurrentTable table;
    private final TableFlushes flushes;
    private final PlanQueue queue;
    private final Counters counters;
    private final CleaningSchedule cleaning;
    private final Backoff compactionBackoff;
    private final Backoff cleaningBackoff;

    /** Held from the making of a plan to its end, which comes on another thread. */
    private final Semaphore slot = new Semaphore(1, true);

    private volatile boolean mayNeedCompaction;
    private volatile boolean mayHavePendingCompaction = true;
    private volatile Cancellation current = new Cancellation();
    private volatile @Nullable ForebayException stopped;

    TableUpkeep(CurrentTable table, TableFlushes flushes, PlanQueue queue, Counters counters, Clock clock) {
        this.table = table;
        this.flushes = flushes;
        this.queue = queue;
        this.counters = counters;
        cleaning = new CleaningSchedule(clock);
        compactionBackoff = new Backoff("compact table " + table.name(), LONGEST_RETRY_DELAY);
        cleaningBackoff = new Backoff("clean table " + table.name(), LONGEST_RETRY_DELAY);
    }

    /** The lake holds flushes that no plan has looked at. */
    void flushed() {
        mayNeedCompaction = table.definition().isKeyed();
        cleaning.flushed();
    }

    boolean wantsPlan() {
        return slot.availablePermits() > 0 && !slot.hasQueuedThreads() && (wantsCleaning() || wantsCompaction());
    }

    private boolean wantsCompaction() {
        return compactionBackoff.isReady() && (mayNeedCompaction || compactionBackoff.isFailing());
    }

    private boolean wantsCleaning() {
        return cleaningBackoff.isReady() && cleaning.isDue();
    }

    /** Hands a plan to the workers if one is wanted, and does not wait for it. */
    void planInBackground() {
        if (wantsPlan() && slot.tryAcquire()) {
            // A failure is counted, logged and retried whether or not anyone waits.
            CompletableFuture<Void> unused =
                    wantsCleaning() ? start(this::planCleaning, cleaningBackoff) : startCompaction(false);
        }
    }

    /** Waits for a running plan, and then compacts every file group that has a log file. */
    void compact() {
        try {
            // A pending compaction comes first, and covers only what was there when it was planned.
            for (boolean again = table.definition().isKeyed(); again; ) {
                slot.acquire();
                again = mayHavePendingCompaction;
                startCompaction(true).get();
            }
        } catch (InterruptedException e) {
            throw ForebayException.interrupted(e);
        } catch (ExecutionException e) {
            ForebayException reason = stopped;
            throw reason != null ? reason : ForebayException.from(e);
        }
    }

    private CompletableFuture<Void> startCompaction(boolean everything) {
        return start(() -> planCompaction(everything), compactionBackoff);
    }

    /** Takes over the slot, and frees it when the plan has ended. */
    private CompletableFuture<Void> start(Supplier<CompletableFuture<Void>> planning, Backoff backoff) {
        CompletableFuture<Void> work;
        try {
            // Set before the flushes check for a stop, so that a stop either refuses the plan or cancels it.
            current = new Cancellation();
            work = flushes.betweenFlushes(planning);
        } catch (RuntimeException | Error e) {
            work = CompletableFuture.failedFuture(e);
        }
        return work.whenComplete((nothing, failure) -> {
            if (failure == null) {
                backoff.succeeded();
            } else if (!current.isCancelled() && stopped == null) {
                counters.upkeepFailures.increment();
                backoff.failed(failure);
            }
            slot.release();
        });
    }

    private CompletableFuture<Void> planCompaction(boolean everything) {
        // Both stay set until a planning finds nothing, so a plan that was cancelled is handed out again.
        mayNeedCompaction = true;
        mayHavePendingCompaction = true;
        Optional<String> instant = table.lake().planCompaction(everything);
        if (instant.isEmpty()) {
            mayHavePendingCompaction = false;
            mayNeedCompaction = false;
            return CompletableFuture.completedFuture(null);
        }
        return submit(new Plan.Compaction(table.definition(), instant.get(), current), files -> {
            table.lake().completeCompaction(instant.get(), files);
            mayHavePendingCompaction = false;
            cleaning.compacted();
            counters.compactions.increment();
        });
    }

    private CompletableFuture<Void> planCleaning() {
        return submit(new Plan.Cleaning(table.definition(), current), files -> {
            cleaning.cleaned();
            // Logs that were not worth a compaction can become so by lying idle.
            mayNeedCompaction = table.definition().isKeyed();
            counters.cleans.increment();
        });
    }

    private CompletableFuture<Void> submit(Plan plan, Consumer<List<DataFile>> completion) {
        CompletableFuture<List<DataFile>> report = new CompletableFuture<>();
        CompletableFuture<Void> completed = report.thenAccept(completion);
        queue.submit(plan, report);
        return completed;
    }

    /** Call it after stopping the flushes, which then refuse any new plan. */
    void stop(ForebayException reason) {
        stopped = reason;
        current.cancel();
    }

    /** False if a plan is still running after that time. */
    boolean awaitIdle(Duration maxWait) throws InterruptedException {
        if (!slot.tryAcquire(maxWait.toNanos(), TimeUnit.NANOSECONDS)) {
            return false;
        }
        slot.release();
        return true;
    }
}
