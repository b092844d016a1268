package dev.forebay.master;

import dev.forebay.disk.Disk;
import dev.forebay.lake.DataFile;
import dev.forebay.lake.Lake;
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

/** Holds the catalog, decides which flushes become Hudi commits, and makes the workers' plans. */
public final class Master implements TableServices, Plans, AutoCloseable {
    private final MasterLog log;
    private final PlanQueue plans = new PlanQueue();
    private final Counters counters = new Counters();
    private final ServedTables tables;
    private final MasterCatalog catalog;
    private final BackgroundWork background;

    private Master(MasterLog log, Lake lake, Clock clock) {
        this.log = log;
        tables = new ServedTables(log, lake, plans, counters, clock);
        catalog = new MasterCatalog(log, tables);
        background = new BackgroundWork(tables, catalog);
    }

    /** Recovers the master's state without touching the lake. Until {@link #start}, tables can only be looked up. */
    public static Master open(Disk disk, Path folder, Lake lake, Clock clock) {
        return new Master(new MasterLog(disk, folder), lake, clock);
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

    @Override
    public void flush(TableDefinition table) {
        tables.workOf(table).flush();
    }

    @Override
    public void compact(TableDefinition table) {
        tables.workOf(table).compact();
    }

    @Override
    public Optional<Plan> takePlan(Duration maxWait) throws InterruptedException {
        return plans.takePlan(maxWait);
    }

    @Override
    public void planDone(Plan plan, List<DataFile> files) {
        plans.planDone(plan, files);
    }

    @Override
    public void planFailed(Plan plan, ForebayException cause) {
        plans.planFailed(plan, cause);
    }

    /** Why the master decides nothing more until a restart, if that is so. */
    public Optional<ForebayException> failure() {
        return log.failure();
    }

    public List<Metric> metrics() {
        List<Metric> metrics = new ArrayList<>(counters.metrics());
        metrics.add(new Metric(
                "forebay_tables",
                "Tables in the catalog.",
                Map.of(),
                log.state().liveTables().size()));
        return metrics;
    }

    /** Cancels running flushes and plans, and starts none. Close the owner and the lake afterwards. */
    @Override
    public void close() {
        tables.stopAll();
        background.close();
        log.close();
    }
}
