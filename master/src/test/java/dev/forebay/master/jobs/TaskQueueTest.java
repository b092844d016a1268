package dev.forebay.master.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.Rewrite;
import dev.forebay.master.MasterRig;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.service.Job;
import dev.forebay.model.service.Metric;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The test plays the workers, and moves the time. */
class TaskQueueTest {
    private static final Duration TERM = Duration.ofSeconds(10);
    private static final TableDefinition TABLE = MasterRig.spec("t", true).define(new TableId(1));

    private final AtomicLong nanos = new AtomicLong();
    private final TaskQueue queue = new TaskQueue(TERM, nanos::get);
    private final JobHistory history = new JobHistory(Clock.systemUTC());
    private final Cancellation cancellation = new Cancellation();

    @AfterEach
    void endWaits() {
        queue.close(new ForebayException(ErrorCode.UNAVAILABLE, "Closed"));
    }

    private CompletableFuture<List<DataFile>> submit(String id, int tasks, boolean urgent) {
        Rewrite.Task task = new Rewrite.Task(id, Rewrite.Kind.COMPACT, "p", List.of(), 0);
        Rewrite rewrite = new Rewrite(id, Rewrite.Kind.COMPACT, Collections.nCopies(tasks, task));
        double waiting = metric("tasks_waiting");
        CompletableFuture<List<DataFile>> result = CompletableFuture.supplyAsync(
                () -> {
                    List<DataFile> staged = new ArrayList<>();
                    history.track(
                            TABLE.name(),
                            "compact",
                            job -> staged.addAll(queue.run(TABLE, rewrite, job, () -> urgent, cancellation)));
                    return staged;
                },
                run -> new Thread(run).start());
        await().atMost(MasterRig.PATIENCE).until(() -> metric("tasks_waiting") == waiting + tasks);
        return result;
    }

    private double metric(String name) {
        return queue.metrics().stream()
                .filter(metric -> metric.name().equals("forebay_" + name))
                .mapToDouble(Metric::value)
                .sum();
    }

    private Lease take(String worker) throws InterruptedException {
        return queue.take(worker, Integer.MAX_VALUE, Duration.ZERO).orElseThrow();
    }

    private void pass(int seconds) {
        nanos.addAndGet(TimeUnit.SECONDS.toNanos(seconds));
        queue.hasWorkers();
    }

    private static DataFile file(String path) {
        return new DataFile("p", "id", path, false, 1, 0, 1, 1);
    }

    private static List<DataFile> staged(String name) {
        return List.of(file(".hoodie/.forebay/staged/" + name));
    }

    @Test
    void anExpiredLeaseIsHandedOutAgainAndItsLateReportIsIgnored() throws InterruptedException {
        CompletableFuture<List<DataFile>> result = submit("r", 1, false);
        Lease first = take("a");
        pass(9);
        assertThat(queue.renew(first.id())).isTrue();
        pass(9);
        assertThat(queue.take("b", 1, Duration.ZERO)).isEmpty();

        pass(2);
        pass(1);
        Lease second = take("b");
        assertThat(queue.renew(first.id())).isFalse();
        queue.done(first.id(), staged("late"));
        assertThat(history.jobs().get(0).error()).contains("Worker a", "did not renew its lease");
        queue.done(second.id(), staged("prompt"));

        assertThat(result.join()).isEqualTo(staged("prompt"));
        assertThat(history.jobs())
                .singleElement()
                .extracting(Job::state, Job::tasksDone, Job::workers, Job::attempts, Job::error)
                .containsExactly("done", 1, List.of("a", "b"), 2, null);
        assertThat(metric("leases_expired_total")).isEqualTo(1);
    }

    @Test
    void aFailingTaskIsRetriedAfterAPauseAndThenFailsOnlyItsOwnJob() throws InterruptedException {
        CompletableFuture<List<DataFile>> failing = submit("failing", 1, true);
        for (int attempt = 1; attempt <= TaskSet.MOST_ATTEMPTS; attempt++) {
            queue.failed(take("a").id(), new ForebayException(ErrorCode.DISK_FULL, "No room " + attempt));
            assertThat(queue.take("a", 1, Duration.ZERO)).isEmpty();
            if (attempt == 1) {
                CompletableFuture<List<DataFile>> other = submit("other", 1, false);
                queue.done(take("a").id(), staged("other"));
                assertThat(other.join()).hasSize(1);
            }
            pass(2);
        }

        assertThatThrownBy(failing::join).hasMessageContaining("No room 4");
        assertThat(history.jobs()).extracting(Job::state).containsExactly("failed", "done");
    }

    @Test
    void callsGoFirstAndTheRestTakeTurns() throws InterruptedException {
        List<CompletableFuture<List<DataFile>>> results =
                List.of(submit("x", 2, false), submit("y", 2, false), submit("call", 2, true));

        List<String> order = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            Lease lease = take("a");
            order.add(lease.task().rewrite());
            queue.done(lease.id(), staged("f" + i));
        }

        assertThat(order).containsExactly("call", "call", "x", "y", "x", "y");
        assertThat(results).allMatch(result -> result.join().size() == 2);
    }

    @Test
    void aBusyWorkerGetsMoreOnlyForALargeBacklogOrACall() throws InterruptedException {
        CompletableFuture<List<DataFile>> background = submit("background", 12, false);
        assertThat(queue.take("a", 1, Duration.ZERO)).isPresent();
        assertThat(queue.take("a", 1, Duration.ZERO)).isPresent();
        assertThat(queue.take("a", 1, Duration.ZERO)).isEmpty();

        CompletableFuture<List<DataFile>> call = submit("call", 1, true);
        queue.done(queue.take("a", 1, Duration.ZERO).orElseThrow().id(), staged("f"));

        assertThat(call.join()).hasSize(1);
        assertThat(background).isNotDone();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/etc/passwd",
                "p/live.parquet",
                ".hoodie/hoodie.properties",
                ".hoodie/.forebay/staged/..",
                ".hoodie/.forebay/staged/",
                ".hoodie/.forebay/staged/../../hoodie.properties"
            })
    void aReportThatNamesAnotherFileCountsAsAFailure(String path) throws InterruptedException {
        CompletableFuture<List<DataFile>> result = submit("r", 1, false);

        queue.done(take("a").id(), List.of(file(path)));
        assertThat(history.jobs().get(0).error()).contains("outside the table's staging folder");
        pass(1);
        queue.done(take("a").id(), staged("good"));

        assertThat(result.join()).isEqualTo(staged("good"));
    }

    @Test
    void aCancelledJobEndsOnceItsWorkerHasStopped() throws InterruptedException {
        CompletableFuture<List<DataFile>> result = submit("r", 2, false);
        Lease lease = take("a");

        cancellation.cancel();
        assertThat(queue.renew(lease.id())).isFalse();
        assertThat(queue.take("b", 1, Duration.ZERO)).isEmpty();
        assertThat(result).isNotDone();
        queue.failed(lease.id(), new ForebayException(ErrorCode.CANCELLED, "Stopped"));

        assertThatThrownBy(result::join).hasMessageContaining("out of service");
        assertThat(history.jobs().get(0).state()).isEqualTo("cancelled");
    }

    @Test
    void aJobFailsWhenNoWorkerComes() {
        CompletableFuture<List<DataFile>> result = submit("r", 1, true);

        pass(21);

        assertThatThrownBy(result::join).hasMessageContainingAll("No worker", "table t", "forebay worker");
    }

    @Test
    void onlyTheLatestEndedJobsAreKept() {
        for (int i = 0; i < JobHistory.MOST_ENDED + 5; i++) {
            history.trackOwn(TABLE.name(), "clean", () -> {});
        }

        assertThat(history.jobs()).hasSize(JobHistory.MOST_ENDED).first().matches(job -> job.id() == 6);
    }
}
