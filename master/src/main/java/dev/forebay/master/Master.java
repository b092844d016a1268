package dev.forebay.master;

import dev.forebay.disk.Disk;
import dev.forebay.lake.Lake;
import dev.forebay.master.jobs.JobHistory;
import dev.forebay.master.jobs.Leases;
import dev.forebay.master.jobs.TaskQueue;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.service.Metric;
import dev.forebay.model.service.TableServices;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Holds the catalog, decides which flushes become Hudi commits, follows other writers, and plans the workers' tasks. */
public final class Master implements AutoCloseable {
    public static final Duration DEFAULT_LEASE_TERM = Duration.ofSeconds(10);

    private final MasterLog log;
    private final TaskQueue tasks;
    private final Counters counters = new Counters();
    private final ServedTables tables;
    private final MasterCatalog catalog;
    private final MasterServices services;
    private final BackgroundWork background;

    private Master(MasterLog log, Lake lake, Clock clock, Duration leaseTerm) {
        this.log = log;
        tasks = new TaskQueue(leaseTerm, System::nanoTime);
        JobHistory history = new JobHistory(clock);
        tables = new ServedTables(lake, new Facilities(log, tasks, history, counters, clock, this::followOwner));
        catalog = new MasterCatalog(log, tables, lake);
        services = new MasterServices(tables, catalog, history);
        background = new BackgroundWork(tables, catalog);
    }

    /** Recovers the master's state without touching the lake. Until {@link #start}, tables can only be looked up. */
    public static Master open(Disk disk, Path folder, Lake lake, Clock clock, Duration leaseTerm) {
        return new Master(new MasterLog(disk, folder), lake, clock, leaseTerm);
    }

    /** Opens every table at the owner. Whatever a crash left unfinished is taken up in the background. */
    public void start(ShardOwner owner) {
        tables.start(owner);
        background.start();
    }

    public Catalog catalog() {
        return catalog;
    }

    /** No table has ever had this id, or a greater one. */
    public TableId nextTableId() {
        return log.state().nextTableId();
    }

    /** The lake holds at least the table's changes before this position. */
    public Position flushed(TableId table) {
        return log.state()
                .table(table)
                .orElseThrow(() -> new ForebayException(ErrorCode.NOT_FOUND, "No table has the id " + table))
                .flushed();
    }

    public TableServices services() {
        return services;
    }

    /** Where workers get their tasks. */
    public Leases leases() {
        return tasks;
    }

    private void followOwner(TableDefinition table) {
        catalog.followOwner(table);
    }

    /** Why the master decides nothing more until a restart, if that is so. */
    public Optional<ForebayException> failure() {
        return log.failure();
    }

    public List<Metric> metrics() {
        List<Metric> metrics = new ArrayList<>(counters.metrics());
        metrics.addAll(tasks.metrics());
        List<CompactionDebt> debts = tables.all().stream().map(TableWork::debt).toList();
        metrics.add(gauge(
                "tables", "Tables in the catalog.", log.state().liveTables().size()));
        metrics.add(gauge("alarms", "Rows of system.alarms.", services.alarms().size()));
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

    /** Cancels running flushes and plans, and starts none. Close the owner and the lake afterwards. */
    @Override
    public void close() {
        tables.stopAll();
        background.close();
        log.close();
    }
}
