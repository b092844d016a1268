package dev.forebay.sql.statement;

import dev.forebay.model.service.Catalog;
import dev.forebay.model.service.Signature;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.sql.duckdb.Literals;
import dev.forebay.sql.duckdb.Run;
import dev.forebay.sql.query.QueryPlanner;
import dev.forebay.sql.query.Relation;
import dev.forebay.sql.syntax.Placeholders;
import dev.forebay.sql.syntax.ResultColumn;
import dev.forebay.sql.syntax.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Schema;

/** Finds what a statement takes and gives, without running it. */
public final class Signatures {
    private final Catalog catalog;
    private final QueryPlanner planner;

    public Signatures(Catalog catalog, QueryPlanner planner) {
        this.catalog = catalog;
        this.planner = planner;
    }

    /** @param result the statement's columns, unless it is a query with parameters */
    public Signature of(Statement statement, int parameters, Schema result, Run run) {
        Optional<Signature.PlainInsert> plain =
                statement instanceof Statement.Insert insert ? plainInsert(insert) : Optional.empty();
        if (plain.isPresent()) {
            return new Signature(
                    plain.get().columns().stream().map(Column::type).toList(), result, plain);
        }
        Optional<String> sql = parameters == 0 ? Optional.empty() : queryOfParameters(statement);
        if (sql.isEmpty()) {
            return new Signature(inOrder(Map.of(), parameters), result, plain);
        }
        return planner.inspect(sql.get(), run, query -> {
            Map<Integer, ColumnType> types = query.parameterTypes();
            return new Signature(
                    inOrder(types, parameters),
                    statement instanceof Statement.Query ? ResultColumn.schemaOf(query.columns(types)) : result,
                    plain);
        });
    }

    /** A parameter that DuckDB never sees is the time of an AT clause or of a restore. */
    private static List<ColumnType> inOrder(Map<Integer, ColumnType> types, int parameters) {
        return IntStream.rangeClosed(1, parameters)
                .mapToObj(number -> types.getOrDefault(number, ColumnType.Scalar.TIMESTAMPTZ))
                .toList();
    }

    private Optional<Signature.PlainInsert> plainInsert(Statement.Insert insert) {
        if (insert.overwrite()
                || !(insert.source() instanceof Statement.Rows rows)
                || rows.cells().size() > 1) {
            return Optional.empty();
        }
        List<String> cells = rows.cells().get(0);
        if (!IntStream.range(0, cells.size()).allMatch(i -> cells.get(i).equals(Placeholders.spell(i + 1)))) {
            return Optional.empty();
        }
        TableDefinition table = Relation.writable(catalog, insert.table());
        List<Column> columns = InsertedRows.columnsOf(insert, table, cells.size());
        InsertedRows.checkCount(table, columns, cells.size());
        return Optional.of(new Signature.PlainInsert(table, columns));
    }

    /** A query in which each parameter has the surroundings that it has in the statement. */
    private Optional<String> queryOfParameters(Statement statement) {
        if (statement instanceof Statement.Query query) {
            return Optional.of(query.sql());
        } else if (statement instanceof Statement.Explain explain) {
            return Optional.of(explain.query().sql());
        } else if (statement instanceof Statement.DescribeQuery describe) {
            return Optional.of(describe.query().sql());
        } else if (statement instanceof Statement.CreateTable create) {
            return create.query().map(Statement.Query::sql);
        } else if (statement instanceof Statement.Insert insert) {
            return Optional.of(insert.source() instanceof Statement.Query query ? query.sql() : cells(insert));
        } else if (statement instanceof Statement.Delete delete) {
            return Optional.of(delete.target().select(List.of("1")));
        } else if (statement instanceof Statement.Update update) {
            TableDefinition table = Relation.writable(catalog, update.target().table());
            return Optional.of(update.target()
                    .select(update.assignments().stream()
                            .map(set -> assigned(set.expression(), table.column(set.column())))
                            .toList()));
        }
        return Optional.empty();
    }

    private String cells(Statement.Insert insert) {
        TableDefinition table = Relation.writable(catalog, insert.table());
        List<List<String>> rows = ((Statement.Rows) insert.source()).cells();
        List<Column> columns = InsertedRows.columnsOf(insert, table, rows.get(0).size());
        StringJoiner sql = new StringJoiner(", ", "SELECT ", "");
        for (List<String> row : rows) {
            InsertedRows.checkCount(table, columns, row.size());
            IntStream.range(0, row.size()).forEach(i -> sql.add(assigned(row.get(i), columns.get(i))));
        }
        return sql.toString();
    }

    private static String assigned(String expression, Column column) {
        return Literals.cast("(" + expression + ")", column.type());
    }
}
