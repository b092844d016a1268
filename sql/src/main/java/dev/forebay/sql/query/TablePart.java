package dev.forebay.sql.query;

import static java.util.Objects.requireNonNull;

import dev.forebay.model.filter.Filter;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.sql.duckdb.Literals;
import dev.forebay.sql.syntax.ResultColumn;
import dev.forebay.tableserver.PinnedTable;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/**
 * What a query wants of a table on another node.
 *
 * @param columns of that view of the table; with none, each row is one constant
 * @param filters typed
 */
public record TablePart(TableView.Kind view, List<String> columns, List<Filter> filters) {
    private static final String INPUT = "part";

    List<ResultColumn> resultColumns(TableDefinition table) {
        if (columns.isEmpty()) {
            return List.of(new ResultColumn("present", ColumnType.Scalar.BOOLEAN));
        }
        Map<String, Column> byName = byName(new TableView(table, view, new Moment.Now(), false));
        return columns.stream()
                .map(name ->
                        new ResultColumn(name, requireNonNull(byName.get(name)).type()))
                .toList();
    }

    PlannedQuery queryOf(PinnedTable pinned) {
        TableView relation = new TableView(pinned.definition(), view, new Moment.Pinned(pinned), false);
        Map<String, Column> byName = byName(relation);
        Set<String> read = new HashSet<>(columns);
        StringJoiner where = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");
        for (Filter filter : filters) {
            Column column = requireNonNull(byName.get(filter.column()));
            where.add(Literals.condition(Names.quote(column.name()), column.type(), filter));
            read.add(column.name());
        }
        String values =
                columns.isEmpty() ? "true" : columns.stream().map(Names::quote).collect(Collectors.joining(", "));
        List<Column> needed = relation.columns().stream()
                .filter(column -> read.contains(column.name()))
                .toList();
        return new PlannedQuery(
                "SELECT " + values + " FROM " + INPUT + where,
                List.of(new Input(INPUT, relation, needed, filters, true)),
                resultColumns(pinned.definition()));
    }

    private static Map<String, Column> byName(TableView relation) {
        return relation.columns().stream().collect(Collectors.toMap(Column::name, column -> column));
    }
}
