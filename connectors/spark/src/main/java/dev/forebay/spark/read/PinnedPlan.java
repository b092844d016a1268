package dev.forebay.spark.read;

import dev.forebay.client.ReadPlans;
import dev.forebay.model.plan.Lease;
import dev.forebay.model.plan.ReadPlan;
import dev.forebay.model.plan.ReadRequest;
import java.lang.ref.Cleaner;
import java.util.concurrent.ForkJoinPool;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd;

/**
 * A plan whose lease lasts until it is released, or until the driver can no longer reach this object. Spark never says
 * that a scan is over, and runs it again for another action on the same Dataset, or to recompute a lost partition.
 */
final class PinnedPlan {
    private static final Cleaner CLEANER = Cleaner.create();

    private final ReadPlan plan;
    private final Cleaner.Cleanable release;

    PinnedPlan(ReadPlans plans, ReadRequest request) {
        plan = plans.plan(request);
        Lease lease = plan.lease();
        plans.keepAlive(lease);
        // Neither the cleaner's thread nor that of Spark's listeners may wait for a server.
        release = CLEANER.register(this, () -> ForkJoinPool.commonPool().execute(() -> plans.release(lease)));
    }

    void release() {
        release.clean();
    }

    void releaseAfter(SparkContext context, long execution) {
        context.addSparkListener(new ReleaseAtEnd(context, execution, release));
    }

    ReadPlan plan() {
        return plan;
    }

    private static final class ReleaseAtEnd extends SparkListener {
        private final SparkContext context;
        private final long execution;
        private final Cleaner.Cleanable release;

        ReleaseAtEnd(SparkContext context, long execution, Cleaner.Cleanable release) {
            this.context = context;
            this.execution = execution;
            this.release = release;
        }

        @Override
        public void onOtherEvent(SparkListenerEvent event) {
            if (event instanceof SparkListenerSQLExecutionEnd end && end.executionId() == execution) {
                release.clean();
                context.removeSparkListener(this);
            }
        }
    }
}
