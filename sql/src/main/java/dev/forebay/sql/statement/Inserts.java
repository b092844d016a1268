package dev.forebay.sql.statement;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.service.AtomicWrite;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.service.TableWrites;
import dev.forebay.model.table.GeneratedColumns;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import dev.forebay.sql.duckdb.Run;
import dev.forebay.sql.query.PlannedQuery;
import dev.forebay.sql.query.QueryPlanner;
import dev.forebay.sql.query.QueryRunner;
import dev.forebay.sql.query.Relation;
import dev.forebay.sql.query.Replanning;
import dev.forebay.sql.query.StartedEdit;
import dev.forebay.sql.syntax.Statement;
import dev.forebay.tableserver.TableEdit;
import java.util.List;
import java.util.stream.Collectors;

/** Runs INSERT and INSERT OVERWRITE. Rows keep their order, so that of two with one key the later wins. */
public final class Inserts {
    private final Catalog catalog;
    private final TableWrites writes;
    private final Edits edits;
    private final QueryPlanner planner;
    private final QueryRunner runner;

    public Inserts(Catalog catalog, TableWrites writes, Edits edits, QueryPlanner planner, QueryRunner runner) {
        this.catalog = catalog;
        this.writes = writes;
        this.edits = edits;
        this.planner = planner;
        this.runner = runner;
    }

    public void run(Statement.Insert insert, Run run) {
        if (insert.overwrite()) {
            edits.replace("INSERT OVERWRITE", insert.table(), namesIn(insert.source(), run), run, started -> {
                fill(started, insert, run);
                started.edit().commitOverwrite();
            });
        } else {
            TableDefinition table = Relation.writable(catalog, insert.table());
            new InsertedRows(table, planner, runner, run).read(insert, rows -> write(table, rows, run));
        }
    }

    /** Replaces all of a table with its own rows of another time. */
    void restore(TableName table, String atClause, Run run) {
        Statement.Query past = new Statement.Query("FROM " + table.toSql() + " " + atClause);
        edits.replace("CALL restore", table, List.of(), run, started -> {
            fill(started, new Statement.Insert(table, List.of(), false, past, true), run);
            started.edit().commitReplacingAll();
        });
    }

    void insert(TableDefinition table, PlannedQuery query, Run run) {
        new InsertedRows(table, planner, runner, run)
                .read(GeneratedColumns.inRowOf(table, query.columns().size()), query, rows -> write(table, rows, run));
    }

    private void write(TableDefinition table, BatchStream rows, Run run) {
        try (AtomicWrite write = writes.begin(table, null)) {
            ResultWriter.commit(rows, write, run);
        }
    }

    private List<TableName> namesIn(Statement.Source source, Run run) {
        if (source instanceof Statement.Rows rows) {
            return rows.onlyLiterals()
                    ? List.of()
                    : planner.namesIn(
                            rows.cells().stream()
                                    .flatMap(List::stream)
                                    .collect(Collectors.joining("), (", "VALUES (", ")")),
                            run);
        }
        return planner.namesIn(((Statement.Query) source).sql(), run);
    }

    /** A query is planned again before its first row, so the edit need not begin again. */
    private void fill(StartedEdit started, Statement.Insert insert, Run run) {
        TableEdit edit = started.edit();
        InsertedRows source = new InsertedRows(edit.pinned().definition(), planner.within(started), runner, run);
        Replanning.run(run, () -> source.read(insert, rows -> ResultWriter.drain(rows, edit::add, run)));
    }
}
