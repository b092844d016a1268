package dev.forebay.sql.scan;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.KeyPrefix;
import dev.forebay.model.value.KeyText;
import dev.forebay.sql.duckdb.Literals;
import dev.forebay.sql.duckdb.Run;
import dev.forebay.sql.query.Input;
import dev.forebay.sql.query.Output;
import dev.forebay.sql.query.PlannedQuery;
import dev.forebay.sql.query.QueryResult;
import dev.forebay.sql.query.QueryRunner;
import dev.forebay.sql.query.QueryShape;
import dev.forebay.sql.query.TableView;
import dev.forebay.sql.syntax.ResultColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A look-up by prefix as a scan, for the time in which a table has no key index. */
public final class PrefixQuery {
    private static final String VIEW = "snapshot";

    private PrefixQuery() {}

    public static QueryResult open(TableDefinition table, KeyPrefix asked, QueryRunner runner, Run run) {
        KeyPrefix prefix = KeyText.typed(table, asked);
        List<Column> key = table.lookUpKey();
        List<Filter> filters = new ArrayList<>();
        StringJoiner where = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");
        for (int i = 0; i < prefix.values().size(); i++) {
            Object value = prefix.values().get(i);
            where.add(valueOf(key.get(i)) + " IS NOT DISTINCT FROM " + literal(key.get(i), value));
            if (value != null) {
                filters.add(Filter.equal(key.get(i).name(), value));
            }
        }
        prefix.text()
                .ifPresent(text -> where.add("starts_with(%s, %s)"
                        .formatted(valueOf(key.get(prefix.values().size())), Literals.text(text))));
        String order = key.stream().map(PrefixQuery::valueOf).collect(Collectors.joining(", "));
        // Inside a row, NULL is greater than any value, as it is in the index.
        prefix.after()
                .ifPresent(last -> where.add(IntStream.range(0, key.size())
                        .mapToObj(i -> literal(key.get(i), last.get(i)))
                        .collect(Collectors.joining(", ", "row(" + order + ") > row(", ")"))));
        List<Column> columns = table.visibleColumns();
        PlannedQuery query = new PlannedQuery(
                List.of(),
                "FROM %s%s ORDER BY %s LIMIT %d".formatted(VIEW, where, order, prefix.limit()),
                new QueryShape(false, true),
                List.of(new Input(VIEW, TableView.snapshot(table), columns, filters, false)),
                columns.stream()
                        .map(column -> new ResultColumn(column.name(), column.type()))
                        .toList());
        return runner.open(query, new Output(Output.of(query).expressions(), ArrowSchemas.of(columns)), run);
    }

    private static String valueOf(Column column) {
        return asCompared(column, Names.quote(column.name()));
    }

    private static String literal(Column column, @Nullable Object value) {
        return asCompared(column, value == null ? "NULL" : Literals.of(column.type(), value));
    }

    private static String asCompared(Column column, String value) {
        return Literals.cast(
                value, column.type() == ColumnType.Scalar.JSON ? ColumnType.Scalar.VARCHAR : column.type());
    }
}
