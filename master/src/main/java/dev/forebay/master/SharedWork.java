package dev.forebay.master;

import dev.forebay.master.jobs.JobHistory;
import dev.forebay.master.jobs.Leases;
import dev.forebay.master.jobs.TaskQueue;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Job;
import dev.forebay.model.service.Metric;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What the keepers of one node share: the tasks for workers, the list of jobs, and the counters. */
public final class SharedWork implements AutoCloseable {
    public static final Duration DEFAULT_LEASE_TERM = Duration.ofSeconds(10);

    final Clock clock;
    final TaskQueue tasks;
    final JobHistory history;
    final Counters counters = new Counters();

    public SharedWork(Clock clock, Duration leaseTerm) {
        this.clock = clock;
        tasks = new TaskQueue(leaseTerm, System::nanoTime);
        history = new JobHistory(clock);
    }

    /** Where workers get their tasks. */
    public Leases leases() {
        return tasks;
    }

    public List<Job> jobs() {
        return history.jobs();
    }

    public List<Metric> metrics(List<TableKeeper> keepers) {
        List<Metric> metrics = new ArrayList<>(counters.metrics());
        metrics.addAll(tasks.metrics());
        List<CompactionDebt> debts =
                keepers.stream().flatMap(keeper -> keeper.debts().stream()).toList();
        metrics.add(gauge("tables", "Tables that this node serves.", debts.size()));
        metrics.add(gauge(
                "alarms",
                "Rows of system.alarms about them.",
                keepers.stream()
                        .mapToLong(keeper -> keeper.services().alarms().size())
                        .sum()));
        metrics.add(gauge(
                "compaction_debt_files",
                "Log files that readers must merge.",
                debts.stream().mapToLong(CompactionDebt::files).sum()));
        metrics.add(gauge(
                "compaction_debt_bytes",
                "Bytes of the log files that readers must merge.",
                debts.stream().mapToLong(CompactionDebt::bytes).sum()));
        return metrics;
    }

    private static Metric gauge(String name, String help, long value) {
        return new Metric("forebay_" + name, help, Map.of(), (double) value);
    }

    @Override
    public void close() {
        tasks.close(new ForebayException(ErrorCode.UNAVAILABLE, "The server is shutting down"));
    }
}
