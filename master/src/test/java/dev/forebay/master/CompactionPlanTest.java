package dev.forebay.master;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.lake.DataFile;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The test plays the worker, so that it decides how long a plan runs. */
class CompactionPlanTest extends RigTest {
    private TableDefinition table;

    @BeforeEach
    void flushOneLogFile() {
        table = rig.create("t");
        rig.writeAndFlush(table, 3);
    }

    /** Cleanings come at any time, and are passed over. */
    private Plan.Compaction takeCompaction() throws InterruptedException {
        Plan plan = rig.master().takePlan(MasterRig.PATIENCE).orElseThrow();
        if (plan instanceof Plan.Compaction compaction) {
            return compaction;
        }
        rig.master().planDone(plan, List.of());
        return takeCompaction();
    }

    private void carryOut(Plan.Compaction plan) {
        rig.master().planDone(plan, rig.lake().table(table).writeCompaction(plan.instant(), plan.cancellation()));
    }

    @Test
    void flushesGoOnBesideACompactionAndTheNextOneWaitsItsTurn() throws InterruptedException {
        rig.advanceClock(Duration.ofMinutes(6));
        Plan.Compaction running = takeCompaction();
        rig.writeAndFlush(table, 2);
        CompletableFuture<Void> compact = inBackground(() -> rig.master().compact(table));
        assertThat(rig.master().takePlan(Duration.ZERO)).isEmpty();

        carryOut(running);
        carryOut(takeCompaction());
        compact.join();

        assertThat(rig.files(table)).singleElement().matches(file -> !file.isLog() && file.rows() == 5);
    }

    @Test
    void aFailedPlanFailsItsCallerAndIsHandedOutAgain() throws InterruptedException {
        CompletableFuture<Void> compact = inBackground(() -> rig.master().compact(table));
        Plan.Compaction failed = takeCompaction();
        rig.master().planFailed(failed, new ForebayException(ErrorCode.UNAVAILABLE, "Storage is down"));
        assertThatThrownBy(compact::join).hasMessageContaining("Storage is down");

        Plan.Compaction again = takeCompaction();
        carryOut(again);

        assertThat(again.instant()).isEqualTo(failed.instant());
        assertThat(rig.pendingInstants(table)).isEmpty();
    }

    @Test
    void aPendingCompactionResumesAfterARestart() throws InterruptedException {
        String pending = rig.lake().table(table).planCompaction(true).orElseThrow();
        rig.restart();

        Plan.Compaction resumed = takeCompaction();
        carryOut(resumed);

        assertThat(resumed.instant()).isEqualTo(pending);
        assertThat(rig.files(table)).noneMatch(DataFile::isLog);
    }

    @Test
    void aDropCancelsTheRunningPlanAndWaitsForIt() throws InterruptedException {
        CompletableFuture<Void> compact = inBackground(() -> rig.master().compact(table));
        Plan running = takeCompaction();

        CompletableFuture<Void> drop = inBackground(() -> rig.catalog().dropTable(table.name(), false));
        await(running.cancellation()::isCancelled);
        assertThat(rig.folderOf(table)).exists();
        rig.master().planFailed(running, new ForebayException(ErrorCode.CANCELLED, "Cancelled"));
        drop.join();

        assertThat(rig.folderOf(table)).doesNotExist();
        assertThatThrownBy(compact::join).hasMessageContaining("Table t was dropped");
    }

    @Test
    void closingWithdrawsAPlanThatNoWorkerTook() throws InterruptedException {
        CompletableFuture<Void> compact = inBackground(() -> rig.master().compact(table));
        await(() -> !rig.pendingInstants(table).isEmpty());

        rig.master().close();

        assertThatThrownBy(compact::join).hasMessageContaining("shutting down");
        assertThat(rig.master().takePlan(Duration.ZERO)).isEmpty();
    }
}
