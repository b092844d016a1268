package dev.forebay.cli.load;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import dev.forebay.model.table.TableOptions;
import dev.forebay.model.table.TableSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say what a file cannot: the roles of a new table's columns. */
final class TableShape {
    @Option(
            names = "--key",
            paramLabel = "COLUMN",
            split = ",",
            description = "A new table's primary key. Without one it is an append table.")
    List<String> key = new ArrayList<>();

    @Option(names = "--ordering", paramLabel = "COLUMN", description = "For one key, the greatest value here wins.")
    @Nullable
    String ordering;

    @Option(
            names = "--partition-by",
            paramLabel = "COLUMN",
            split = ",",
            description = "A new table's partition columns.")
    List<String> partitionBy = new ArrayList<>();

    TableSpec specOf(TableName name, List<TableSpec.ColumnSpec> columns) {
        Map<String, String> options = ordering == null ? Map.of() : Map.of(TableOptions.ORDERING, ordering);
        return new TableSpec(name, columns, stripped(key), stripped(partitionBy), options);
    }

    /** The same command may be run again, but an option that says otherwise than the table is not ignored. */
    void checkAgainst(TableDefinition table) {
        check(table, "--key", stripped(key), table.primaryKey());
        check(
                table,
                "--ordering",
                Stream.ofNullable(ordering).toList(),
                table.orderingColumn().stream().toList());
        check(table, "--partition-by", stripped(partitionBy), table.partitionColumns());
    }

    private static void check(TableDefinition table, String option, List<String> given, List<Column> actual) {
        List<String> names = actual.stream().map(Column::name).toList();
        if (!given.isEmpty() && !folded(given).equals(folded(names))) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "%s %s does not match table %s, which already exists with %s"
                            .formatted(
                                    option,
                                    String.join(",", given),
                                    table.name(),
                                    names.isEmpty() ? "none" : String.join(",", names)));
        }
    }

    private static List<String> stripped(List<String> names) {
        return names.stream().map(String::strip).toList();
    }

    private static List<String> folded(List<String> names) {
        return names.stream().map(Names::fold).toList();
    }
}
