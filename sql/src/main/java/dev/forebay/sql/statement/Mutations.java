package dev.forebay.sql.statement;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.AtomicWrite;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.sql.duckdb.Run;
import dev.forebay.sql.query.Output;
import dev.forebay.sql.query.PlannedQuery;
import dev.forebay.sql.query.QueryPlanner;
import dev.forebay.sql.query.QueryResult;
import dev.forebay.sql.query.QueryRunner;
import dev.forebay.sql.query.Relation;
import dev.forebay.sql.query.Replanning;
import dev.forebay.sql.query.TableSources;
import dev.forebay.sql.syntax.Statement;
import java.util.List;
import java.util.stream.Stream;

/**
 * Runs UPDATE and DELETE. On a keyed table it reads the rows at one cut, and writes their replacements unless one of
 * their keys has changed since. After a few such conflicts it holds back the table's other writers, so that it ends.
 */
public final class Mutations {
    private static final int OPTIMISTIC_TRIES = 3;

    private final Catalog catalog;
    private final TableSources sources;
    private final QueryPlanner planner;
    private final QueryRunner runner;
    private final AppendMutations appends;

    public Mutations(
            Catalog catalog, TableSources sources, QueryPlanner planner, QueryRunner runner, AppendMutations appends) {
        this.appends = appends;
        this.catalog = catalog;
        this.sources = sources;
        this.planner = planner;
        this.runner = runner;
    }

    public void update(Statement.Update update, Run run) {
        Statement.Target target = update.target();
        TableDefinition table = Relation.writable(catalog, target.table());
        if (!table.isKeyed()) {
            appends.update(update, run);
            return;
        }
        Assignments assignments = new Assignments(update, table);
        List<Column> guarded =
                keyAndOrdering(table).stream().filter(assignments::sets).toList();
        PlannedQuery query = Replanning.forColumnsOf(
                table, catalog, () -> planner.planPicking(target.select(assignments.valuesThen(guarded)), run));
        assignments.checkWidth(query, guarded.size());
        RowLayout layout = new RowLayout(table, query).assign(table.columns());
        for (Column column : guarded) {
            int oldValue = table.columns().size() + guarded.indexOf(column);
            if (table.primaryKey().contains(column)) {
                layout.refuseChange(column, oldValue);
            } else {
                layout.refuseBelow(column, oldValue);
            }
        }
        apply(table, query, layout.output(false), run);
    }

    /** A delete carries its row's ordering value, so that it wins the tie with that row and loses to a newer one. */
    public void delete(Statement.Delete delete, Run run) {
        Statement.Target target = delete.target();
        TableDefinition table = Relation.writable(catalog, target.table());
        if (!table.isKeyed()) {
            appends.delete(target, run);
            return;
        }
        List<Column> carried = keyAndOrdering(table);
        String picked = target.select(carried.stream().map(target::reference).toList());
        // A row that USING matches several times is deleted once.
        String once = target.joined().isEmpty() ? picked : "SELECT DISTINCT * FROM (" + picked + ")";
        PlannedQuery query = Replanning.forColumnsOf(table, catalog, () -> planner.plan(once, run));
        apply(table, query, new RowLayout(table, query).assign(carried).output(true), run);
    }

    private static List<Column> keyAndOrdering(TableDefinition table) {
        return Stream.concat(table.primaryKey().stream(), table.orderingColumn().stream())
                .distinct()
                .toList();
    }

    private void apply(TableDefinition table, PlannedQuery query, Output output, Run run) {
        for (int tries = 0; tries < OPTIMISTIC_TRIES; tries++) {
            try (QueryResult rows = runner.open(query, output, run);
                    AtomicWrite write = sources.serverOf(table).beginIfUnchanged(table, rows.position(table))) {
                ResultWriter.commit(rows, write, run);
                return;
            } catch (ForebayException failure) {
                if (failure.code() != ErrorCode.CONFLICT || failure instanceof Replanning.StalePlan) {
                    throw failure;
                }
            }
        }
        try (AtomicWrite write = sources.serverOf(table).beginAlone(table);
                QueryResult rows = runner.open(query, output, run)) {
            ResultWriter.commit(rows, write, run);
        }
    }
}
