package dev.forebay.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.Rewrite;
import dev.forebay.master.RigTest;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class WorkerTest extends RigTest {
    private static final ThreadBounds THREADS = new ThreadBounds(1, 2);

    private Worker startWorker() {
        return Worker.start("test", THREADS, rig.leases(), TaskExecutor.on(rig.lake()));
    }

    private void assertCompacted(TableDefinition table, long rows) {
        assertThat(rig.files(table)).singleElement().matches(file -> !file.isLog() && file.rows() == rows);
    }

    @Test
    void compactsOnRequestAndLaterCleansWhatWasReplaced() throws IOException {
        TableDefinition table = rig.create("t");
        try (Worker worker = startWorker()) {
            rig.services().compact(table);
            rig.writeAndFlush(table, 3);
            rig.writeAndFlush(table, 2);

            rig.services().compact(table);
            rig.services().compact(table);

            assertCompacted(table, 5);
            assertThat(rig.metric("forebay_compactions_total")).isEqualTo(1);
            await(() -> rig.metric("forebay_cleans_total") >= 1);
            assertThat(rig.filesOnDisk(table)).hasSize(3);

            rig.advanceClock(Duration.ofHours(2));
            await(() -> rig.filesOnDisk(table).size() == 1);
            assertCompacted(table, 5);
        }
    }

    @Test
    void compactsUnaskedOnceLogFilesPileUp() {
        TableDefinition table = rig.create("t");
        for (int flush = 0; flush < 32; flush++) {
            rig.writeAndFlush(table, 1);
        }
        assertThat(rig.pendingInstants(table)).isEmpty();

        try (Worker worker = startWorker()) {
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
                crashed = rig.crashesDuring(step, () -> rig.services().compact(table));
            }
            rig.restart();
            assertThat(rig.rowsInLake(table)).isEqualTo(3);

            rig.writeAndFlush(table, 2);
            try (Worker worker = startWorker()) {
                rig.services().compact(table);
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
        assertThat(rig.lake().table(table).planRewrite(Rewrite.Scope.ALL)).isPresent();
        rig.disk().setFull(true);

        try (Worker worker = startWorker()) {
            assertRefused(() -> rig.services().compact(table), ErrorCode.DISK_FULL, "table t");

            rig.disk().setFull(false);
            rig.services().compact(table);
            assertCompacted(table, 3);
        }
    }

    @Test
    void aWorkerThatClosesGivesItsTaskBackAtOnce() {
        TableDefinition table = rig.create("t");
        rig.writeAndFlush(table, 3);
        CompletableFuture<Void> compact = inBackground(() -> rig.services().compact(table));
        TaskExecutor endless = (definition, task, cancellation) -> {
            CompletableFuture<List<DataFile>> result = new CompletableFuture<>();
            cancellation.onCancel(() -> result.cancel(false));
            return result.join();
        };
        try (Worker worker = Worker.start("first", THREADS, rig.leases(), endless)) {
            await(() -> rig.metric("forebay_leases") == 1);
        }
        assertThat(rig.metric("forebay_leases")).isZero();

        try (Worker worker = startWorker()) {
            compact.join();
        }

        assertCompacted(table, 3);
        assertThat(rig.metric("forebay_task_failures_total")).isZero();
    }
}
