package dev.forebay.sql.statement;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.GeneratedColumns;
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
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Reads the source of an INSERT as batches in the layout of a write to its table. */
record InsertedRows(TableDefinition table, QueryPlanner planner, QueryRunner runner, Run run) {
    /** @param values how many its first row has */
    static List<Column> columnsOf(Statement.Insert insert, TableDefinition table, int values) {
        return insert.columns().isEmpty()
                ? GeneratedColumns.inRowOf(table, values)
                : RowLayout.columnsNamed(table, insert.columns());
    }

    void read(Statement.Insert insert, Consumer<BatchStream> reader) {
        if (insert.source() instanceof Statement.Rows rows) {
            readValues(columnsOf(insert, table, rows.cells().get(0).size()), rows, reader);
            return;
        }
        PlannedQuery query = planner.plan(((Statement.Query) insert.source()).sql(), run);
        List<Column> columns = columnsOf(insert, table, query.columns().size());
        if (insert.byName()) {
            columns = RowLayout.columnsNamed(
                    table, query.columns().stream().map(ResultColumn::name).toList());
        }
        read(columns, query, reader);
    }

    void read(List<Column> columns, PlannedQuery query, Consumer<BatchStream> reader) {
        checkCount(table, columns, query.columns().size());
        try (QueryResult rows =
                runner.open(query, new RowLayout(table, query).assign(columns).output(false), run)) {
            reader.accept(rows);
        }
    }

    private void readValues(List<Column> columns, Statement.Rows rows, Consumer<BatchStream> reader) {
        rows.cells().forEach(row -> checkCount(table, columns, row.size()));
        try {
            read(columns, plan(columns, rows), reader);
        } catch (ForebayException failure) {
            if (failure.code() == ErrorCode.QUERY_FAILED) {
                nameFailingColumn(columns, rows);
            }
            throw failure;
        }
    }

    /** DuckDB's error names the value alone, so each column is tried by itself. */
    private void nameFailingColumn(List<Column> columns, Statement.Rows rows) {
        for (int i = 0; i < columns.size(); i++) {
            int index = i;
            List<List<String>> cells =
                    rows.cells().stream().map(row -> List.of(row.get(index))).toList();
            try {
                readAll(plan(List.of(columns.get(i)), new Statement.Rows(cells, rows.onlyLiterals())));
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

    private void readAll(PlannedQuery query) {
        try (QueryResult result = runner.open(query, Output.of(query), run)) {
            while (result.next()) {
                run.check();
            }
        }
    }

    private PlannedQuery plan(List<Column> columns, Statement.Rows rows) {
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
                sql.toString(),
                List.of(),
                columns.stream()
                        .map(column -> new ResultColumn(column.name(), column.type()))
                        .toList());
    }

    static void checkCount(TableDefinition table, List<Column> columns, int values) {
        if (values != columns.size()) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "INSERT gives %d values for %d columns of table %s"
                            .formatted(values, columns.size(), table.name()));
        }
    }
}
