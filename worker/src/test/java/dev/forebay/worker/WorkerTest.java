package dev.forebay.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.lake.DataFile;
import dev.forebay.master.MasterRig;
import dev.forebay.master.Plan;
import dev.forebay.master.Plans;
import dev.forebay.master.RigTest;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class WorkerTest extends RigTest {
    private Worker startWorker() {
        return Worker.start(rig.master(), rig.lake());
    }

    private void assertCompacted(TableDefinition table, long rows) {
        assertThat(rig.files(table)).singleElement().matches(file -> !file.isLog() && file.rows() == rows);
    }

    @Test
    void compactsOnRequestAndLaterCleansWhatWasReplaced() throws IOException {
        TableDefinition table = rig.create("t");
        try (Worker worker = startWorker()) {
            rig.master().compact(table);
            rig.writeAndFlush(table, 3);
            rig.writeAndFlush(table, 2);
            rig.master().compact(table);
            rig.master().compact(table);
            assertCompacted(table, 5);
            assertThat(rig.metric("forebay_compactions_total")).isEqualTo(1);

            await(() -> rig.metric("forebay_cleans_total") == 1);
            assertThat(rig.filesOnDisk(table)).hasSize(3);
            rig.advanceClock(Duration.ofHours(1));
            await(() -> rig.filesOnDisk(table).size() == 1);
            assertCompacted(table, 5);
        }
    }

    @Test
    void compactsUnaskedOnceLogFilesPileUp() {
        TableDefinition table = rig.create("t");
        try (Worker worker = startWorker()) {
            for (int flush = 0; flush < 32; flush++) {
                rig.writeAndFlush(table, 1);
            }
            await(() -> rig.metric("forebay_compactions_total") == 1);
            assertCompacted(table, 32);
        }
    }

    @Test
    void aCrashAtAnyStepOfACompactionLosesNothing() {
        boolean crashed = true;
        for (int step = 0; crashed; step++) {
            TableDefinition table = rig.create("t" + step);
            rig.writeAndFlush(table, 3);
            try (Worker worker = startWorker()) {
                crashed = rig.crashesDuring(step, () -> rig.master().compact(table));
            }
            rig.restart();
            assertThat(rig.rowsInLake(table)).isEqualTo(3);

            rig.writeAndFlush(table, 2);
            try (Worker worker = startWorker()) {
                rig.master().compact(table);
            }
            assertCompacted(table, 5);
            assertThat(rig.pendingInstants(table)).isEmpty();
            rig.master().catalog().dropTable(table.name(), false);
        }
    }

    @Test
    void aFullDiskFailsACompactionButNotTheWorker() {
        TableDefinition table = rig.create("t");
        rig.writeAndFlush(table, 3);
        assertThat(rig.lake().table(table).planCompaction(true)).isPresent();
        rig.disk().setFull(true);
        try (Worker worker = startWorker()) {
            assertRefused(() -> rig.master().compact(table), ErrorCode.DISK_FULL, "table t");
            rig.disk().setFull(false);

            await(() -> rig.metric("forebay_compactions_total") == 1);
            assertCompacted(table, 3);
        }
    }

    @Test
    void aPlanTakenWhileClosingIsGivenBackForAnotherWorker() {
        TableDefinition table = rig.create("t");
        rig.writeAndFlush(table, 3);
        SlowDelivery plans = new SlowDelivery(rig.master());
        CompletableFuture<Void> compact = inBackground(() -> rig.master().compact(table));
        try (Worker worker = Worker.start(plans, rig.lake())) {
            await(plans.taken::get);
        }
        assertThatThrownBy(compact::join).hasMessageContaining("cancelled");

        try (Worker worker = startWorker()) {
            await(() -> rig.metric("forebay_compactions_total") == 1);
            assertCompacted(table, 3);
        }
    }

    /** Delivers a plan only when the worker is told to stop waiting. */
    private static final class SlowDelivery implements Plans {
        private final AtomicBoolean taken = new AtomicBoolean();
        private final Plans master;

        SlowDelivery(Plans master) {
            this.master = master;
        }

        @Override
        public Optional<Plan> takePlan(Duration maxWait) throws InterruptedException {
            Optional<Plan> plan = master.takePlan(MasterRig.PATIENCE);
            taken.set(true);
            assertThatThrownBy(new CountDownLatch(1)::await).isInstanceOf(InterruptedException.class);
            return plan;
        }

        @Override
        public void planDone(Plan plan, List<DataFile> files) {
            master.planDone(plan, files);
        }

        @Override
        public void planFailed(Plan plan, ForebayException cause) {
            master.planFailed(plan, cause);
        }
    }
}
