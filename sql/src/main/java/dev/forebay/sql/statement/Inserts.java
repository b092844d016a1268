package dev.forebay.sql.statement;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.AtomicWrite;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.service.TableWrites;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.sql.duckdb.Run;
import dev.forebay.sql.query.Output;
import dev.forebay.sql.query.PlannedQuery;
import dev.forebay.sql.query.QueryPlanner;
import dev.forebay.sql.query.QueryResult;
import dev.forebay.sql.query.QueryRunner;
import dev.forebay.sql.syntax.ResultColumn;
import dev.forebay.sql.syntax.Statement;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Runs INSERT. Rows keep their order, so that of two with one key the later wins. */
public final class Inserts {
    private final Catalog catalog;
    private final TableWrites writes;
    private final QueryPlanner planner;
    private final QueryRunner runner;

    public Inserts(Catalog catalog, TableWrites writes, QueryPlanner planner, QueryRunner runner) {
        this.catalog = catalog;
        this.writes = writes;
        this.planner = planner;
        this.runner = runner;
    }

    public void run(Statement.Insert insert, Run run) {
        TableDefinition table = catalog.table(insert.table());
        List<Column> columns =
                insert.columns().isEmpty() ? table.columns() : RowLayout.columnsNamed(table, insert.columns());
        if (insert.source() instanceof Statement.Rows rows) {
            insertValues(table, columns, rows, run);
            return;
        }
        PlannedQuery query = planner.plan(((Statement.Query) insert.source()).sql(), run);
        if (insert.byName()) {
            columns = RowLayout.columnsNamed(
                    table, query.columns().stream().map(ResultColumn::name).toList());
        }
        insert(table, columns, query, run);
    }

    void insert(TableDefinition table, List<Column> columns, PlannedQuery query, Run run) {
        checkCount(table, columns, query.columns().size());
        Output output = new RowLayout(table, query).assign(columns).output(false);
        try (QueryResult rows = runner.open(query, output, run);
                AtomicWrite write = writes.begin(table, null)) {
            ResultWriter.commit(rows, write, run);
        }
    }

    private void insertValues(TableDefinition table, List<Column> columns, Statement.Rows rows, Run run) {
        rows.cells().forEach(row -> checkCount(table, columns, row.size()));
        try {
            insert(table, columns, plan(columns, rows, run), run);
        } catch (ForebayException failure) {
            if (failure.code() == ErrorCode.QUERY_FAILED) {
                nameFailingColumn(table, columns, rows, run);
            }
            throw failure;
        }
    }

    /** DuckDB's error names the value alone, so each column is tried by itself. */
    private void nameFailingColumn(TableDefinition table, List<Column> columns, Statement.Rows rows, Run run) {
        for (int i = 0; i < columns.size(); i++) {
            int index = i;
            List<List<String>> cells =
                    rows.cells().stream().map(row -> List.of(row.get(index))).toList();
            try {
                readAll(plan(List.of(columns.get(i)), new Statement.Rows(cells, rows.onlyLiterals()), run), run);
            } catch (ForebayException failure) {
                throw failure.code() != ErrorCode.QUERY_FAILED
                        ? failure
                        : new ForebayException(
                                ErrorCode.INVALID_ROW,
                                RowLayout.subject(table, columns.get(i)) + ": " + failure.getMessage(),
                                failure);
            }
        }
    }

    private void readAll(PlannedQuery query, Run run) {
        try (QueryResult result = runner.open(query, Output.of(query), run)) {
            while (result.next()) {
                run.check();
            }
        }
    }

    private PlannedQuery plan(List<Column> columns, Statement.Rows rows, Run run) {
        StringJoiner sql = new StringJoiner(", ", "VALUES ", "");
        for (List<String> row : rows.cells()) {
            sql.add(IntStream.range(0, columns.size())
                    .mapToObj(i -> RowLayout.assignmentCast(
                            "(" + row.get(i) + ")", columns.get(i).type()))
                    .collect(Collectors.joining(", ", "(", ")")));
        }
        if (!rows.onlyLiterals()) {
            return planner.plan(sql.toString(), run);
        }
        return new PlannedQuery(
                List.of(),
                sql.toString(),
                List.of(),
                columns.stream()
                        .map(column -> new ResultColumn(column.name(), column.type()))
                        .toList());
    }

    private static void checkCount(TableDefinition table, List<Column> columns, int values) {
        if (values != columns.size()) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "INSERT gives %d values for %d columns of table %s"
                            .formatted(values, columns.size(), table.name()));
        }
    }
}
