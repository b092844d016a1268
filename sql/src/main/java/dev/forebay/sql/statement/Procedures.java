package dev.forebay.sql.statement;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.service.Savepoint;
import dev.forebay.model.service.TableServices;
import dev.forebay.model.table.ColumnType.Scalar;
import dev.forebay.model.table.TableName;
import dev.forebay.sql.duckdb.Literals;
import dev.forebay.sql.duckdb.Run;
import dev.forebay.sql.query.ListedRows;
import dev.forebay.sql.query.QueryPlanner;
import dev.forebay.sql.syntax.Procedure;
import dev.forebay.sql.syntax.Procedure.Parameter;
import dev.forebay.sql.syntax.ResultColumn;
import dev.forebay.sql.syntax.Statement;
import dev.forebay.sql.view.Views;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;

/** Runs CALL. No time limit applies, so the answer always tells how the work ended. */
public final class Procedures {
    private final Catalog catalog;
    private final TableServices services;
    private final Views views;
    private final SourceStatements sources;
    private final Inserts inserts;
    private final WatermarkCalls watermarks;
    private final BufferAllocator allocator;

    public Procedures(
            Catalog catalog,
            TableServices services,
            Views views,
            SourceStatements sources,
            Inserts inserts,
            QueryPlanner planner,
            BufferAllocator allocator) {
        this.sources = sources;
        this.catalog = catalog;
        this.services = services;
        this.views = views;
        this.inserts = inserts;
        watermarks = new WatermarkCalls(catalog, services, planner);
        this.allocator = allocator;
    }

    public static List<ResultColumn> columnsOf(Procedure procedure) {
        return switch (procedure) {
            case SAVEPOINT ->
                List.of(
                        new ResultColumn("name", Scalar.VARCHAR),
                        new ResultColumn("time", Scalar.TIMESTAMPTZ),
                        new ResultColumn("position", Scalar.VARCHAR));
            case DETACH -> List.of(new ResultColumn("location", Scalar.VARCHAR));
            case VERIFY -> SourceStatements.COMPARISON_COLUMNS;
            default -> List.of();
        };
    }

    public BatchStream call(Statement.Call call, Run run) {
        run.liftTimeLimit();
        TableName name = call.table();
        return switch (call.procedure()) {
            case FLUSH -> silently(() -> services.flush(catalog.table(name)));
            case COMPACT -> silently(() -> services.compact(catalog.table(name)));
            case CLUSTER -> silently(() -> services.cluster(catalog.table(name)));
            case INDEX -> silently(() -> services.index(catalog.table(name)));
            case CLEAN -> silently(() -> services.clean(catalog.table(name)));
            case PURGE -> silently(() -> views.purge(catalog.table(name), run));
            case SYNC -> silently(() -> sync(name, run));
            case RESYNC -> silently(() -> sources.resync(call, run));
            case VERIFY -> new ListedRows(columnsOf(Procedure.VERIFY), sources.verify(call, run), allocator);
            case HEARTBEAT -> silently(() -> watermarks.heartbeat(call, run));
            case AWAIT_COMPLETE -> silently(() -> watermarks.awaitComplete(call, run));
            case RESCALE ->
                silently(() -> services.rescale(
                        catalog.table(name),
                        Integer.parseInt(call.argument(Parameter.BUCKETS)),
                        Optional.ofNullable(call.arguments().get(Parameter.PARTITION))));
            case SAVEPOINT -> describe(services.savepoint(catalog.table(name), call.argument(Parameter.NAME)));
            case DROP_SAVEPOINT ->
                silently(() -> services.dropSavepoint(catalog.table(name), call.argument(Parameter.NAME)));
            case RESTORE -> silently(() -> inserts.restore(name, atClause(call), run));
            case ADOPT -> silently(() -> catalog.adopt(name, call.argument(Parameter.URI)));
            case UPGRADE -> silently(() -> catalog.upgrade(name));
            case DETACH -> row(columnsOf(Procedure.DETACH), List.of(catalog.detach(name)));
        };
    }

    private void sync(TableName name, Run run) {
        if (!sources.sync(name, run)) {
            views.sync(catalog.table(name), run);
        }
    }

    private static String atClause(Statement.Call call) {
        return call.arguments().containsKey(Parameter.SAVEPOINT)
                ? "AT (SAVEPOINT => " + Literals.text(call.argument(Parameter.SAVEPOINT)) + ")"
                : "AT (TIMESTAMP => " + call.argument(Parameter.TIMESTAMP) + ")";
    }

    private BatchStream describe(Savepoint savepoint) {
        return row(
                columnsOf(Procedure.SAVEPOINT),
                List.of(savepoint.name(), savepoint.time(), savepoint.position().toString()));
    }

    private BatchStream row(List<ResultColumn> columns, List<?> values) {
        return new ListedRows(columns, List.of(values), allocator);
    }

    private BatchStream silently(Runnable work) {
        work.run();
        return new ListedRows(List.of(), List.of(), allocator);
    }
}
