package dev.forebay.lake.merge;

import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.layout.MetaColumns;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The columns of a base file or a log block, in Hudi's order. */
public final class DataFileLayout {
    private DataFileLayout() {}

    /**
     * A query for the contents of one file.
     *
     * @param metaValues SQL for the meta columns that {@code rows} does not have
     */
    public static String select(TableDefinition table, Changes rows, Map<Column, String> metaValues) {
        List<Column> all = Changes.including(MetaColumns.LEADING, table.columns());
        String outputs = all.stream()
                .map(column -> metaValues.getOrDefault(column, SqlText.name(column)) + " AS " + SqlText.name(column))
                .collect(Collectors.joining(", "));
        List<Column> carried =
                all.stream().filter(column -> !metaValues.containsKey(column)).toList();
        return "SELECT %s%s FROM (%s)"
                .formatted(outputs, table.isKeyed() ? ", " + MetaColumns.DELETED : "", rows.select(carried));
    }
}
