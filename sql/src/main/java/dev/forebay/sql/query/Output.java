package dev.forebay.sql.query;

import dev.forebay.sql.duckdb.Literals;
import dev.forebay.sql.syntax.ResultColumn;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * The batches to make of a query's rows.
 *
 * @param expressions one for each field of the schema, and of its type, over the query's {@link #column}s
 */
public record Output(List<String> expressions, Schema schema) {
    /** The query's own columns. */
    public static Output of(PlannedQuery query) {
        List<ResultColumn> columns = query.columns();
        return new Output(
                IntStream.range(0, columns.size())
                        .mapToObj(i -> Literals.cast(column(i), columns.get(i).type()))
                        .toList(),
                ResultColumn.schemaOf(columns));
    }

    /** How an expression names a column of the query, counting from 0. */
    public static String column(int index) {
        return "column_" + (index + 1);
    }

    /** With one more field at the end. */
    public Output and(String expression, Field field) {
        return new Output(
                Stream.concat(expressions.stream(), Stream.of(expression)).toList(),
                new Schema(Stream.concat(schema.getFields().stream(), Stream.of(field))
                        .toList()));
    }

    /** DuckDB keeps the order of a subquery's rows through a projection. */
    String select(PlannedQuery query) {
        String fields = IntStream.range(0, expressions.size())
                .mapToObj(i -> expressions.get(i) + " AS field_" + i)
                .collect(Collectors.joining(", "));
        String columns = IntStream.range(0, query.columns().size())
                .mapToObj(Output::column)
                .collect(Collectors.joining(", "));
        return "SELECT " + fields + " FROM (" + query.sql() + "\n) AS query(" + columns + ")";
    }
}
