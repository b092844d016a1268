package dev.forebay.lake;

import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.util.Arrays;
import java.util.List;

/** One change to a table, with a value for each column. */
public record Change(List<Object> values, boolean deleted) {
    public static Change row(Object... values) {
        return new Change(Arrays.asList(values), false);
    }

    public static Change delete(Object... values) {
        return new Change(Arrays.asList(values), true);
    }

    public List<Object> valuesOf(TableDefinition table, List<Column> columns) {
        return columns.stream().map(column -> values.get(table.indexOf(column))).toList();
    }
}
