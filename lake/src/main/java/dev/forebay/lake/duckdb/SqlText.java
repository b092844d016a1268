package dev.forebay.lake.duckdb;

import dev.forebay.lake.LakeScan;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Names;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/** Spells values for DuckDB. */
public final class SqlText {
    private SqlText() {}

    public static String literal(String text) {
        return "'" + text.replace("'", "''") + "'";
    }

    public static String name(Column column) {
        return Names.quote(column.lakeName());
    }

    public static String names(List<Column> columns) {
        return columns.stream().map(SqlText::name).collect(Collectors.joining(", "));
    }

    /**
     * Reads exactly these files: nothing in their paths is a pattern, and no value comes from a folder's name.
     *
     * @param options empty, or more arguments that each follow a comma
     */
    public static String readParquet(List<Path> files, String options) {
        return "read_parquet(" + files(files) + ", hive_partitioning = false" + options + ")";
    }

    public static String files(Collection<Path> files) {
        return files.stream().map(file -> literal(LakeScan.pattern(file))).collect(Collectors.joining(", ", "[", "]"));
    }

    public static String readParquet(Path file) {
        return readParquet(List.of(file), "");
    }
}
