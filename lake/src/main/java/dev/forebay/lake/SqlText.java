package dev.forebay.lake;

import dev.forebay.model.table.Column;
import dev.forebay.model.table.Names;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/** Spells values for DuckDB. */
final class SqlText {
    private SqlText() {}

    static String literal(String text) {
        return "'" + text.replace("'", "''") + "'";
    }

    static String name(Column column) {
        return Names.quote(column.lakeName());
    }

    static String names(List<Column> columns) {
        return columns.stream().map(SqlText::name).collect(Collectors.joining(", "));
    }

    /**
     * Reads exactly these files: nothing in their paths is a pattern, and no value comes from a folder's name.
     *
     * @param options empty, or more arguments that each follow a comma
     */
    static String readParquet(List<Path> files, String options) {
        return "read_parquet(" + files(files) + ", hive_partitioning = false" + options + ")";
    }

    static String files(Collection<Path> files) {
        return files.stream().map(file -> literal(LakeScan.pattern(file))).collect(Collectors.joining(", ", "[", "]"));
    }

    static String readParquet(Path file) {
        return readParquet(List.of(file), "");
    }
}
