package dev.forebay.worker;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.Lake;
import dev.forebay.lake.LakeTable;
import dev.forebay.master.Plan;
import dev.forebay.master.Plans;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Pulls plans from the master and carries them out one after another, on a thread of its own. */
public final class Worker implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Worker.class);
    private static final Duration PULL_WAIT = Duration.ofSeconds(10);
    private static final Duration CLOSE_WAIT = Duration.ofSeconds(30);

    private final Plans plans;
    private final Lake lake;
    private final Thread thread = new Thread(this::workUntilClosed, "forebay-worker");

    // Guarded by this.
    private @Nullable Plan running;
    private boolean closed;

    private Worker(Plans plans, Lake lake) {
        this.plans = plans;
        this.lake = lake;
    }

    public static Worker start(Plans plans, Lake lake) {
        Worker worker = new Worker(plans, lake);
        worker.thread.setDaemon(true);
        worker.thread.start();
        return worker;
    }

    private void workUntilClosed() {
        while (becomeIdle()) {
            try {
                plans.takePlan(PULL_WAIT).ifPresent(this::run);
            } catch (InterruptedException e) {
                LOG.debug("Woken to close", e);
            }
        }
    }

    /** False once closed. */
    private synchronized boolean becomeIdle() {
        running = null;
        return !closed;
    }

    private void run(Plan plan) {
        List<DataFile> files;
        try {
            begin(plan);
            files = carryOut(plan);
        } catch (RuntimeException | Error e) {
            plans.planFailed(plan, ForebayException.from(e));
            return;
        }
        plans.planDone(plan, files);
    }

    private synchronized void begin(Plan plan) {
        running = plan;
        if (closed) {
            plan.cancellation().cancel();
        }
        if (plan.cancellation().isCancelled()) {
            throw new ForebayException(ErrorCode.CANCELLED, "The plan was cancelled");
        }
    }

    private List<DataFile> carryOut(Plan plan) {
        LakeTable table = lake.table(plan.table());
        if (plan instanceof Plan.Compaction compaction) {
            return table.writeCompaction(compaction.instant(), compaction.cancellation());
        }
        table.clean();
        return List.of();
    }

    /** Cancels the running plan, which the master hands out again later. */
    @Override
    public void close() {
        synchronized (this) {
            closed = true;
            // Only the wait is interrupted: a plan may be in the middle of a change to the timeline.
            if (running == null) {
                thread.interrupt();
            } else {
                running.cancellation().cancel();
            }
        }
        try {
            thread.join(CLOSE_WAIT.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        if (thread.isAlive()) {
            LOG.warn("The worker did not stop in time. The next start will take up its plan again");
        }
    }
}
