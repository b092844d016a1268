package dev.forebay.lake.merge;

import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.duckdb.TypeForm;
import dev.forebay.lake.layout.MetaColumns;
import dev.forebay.model.table.Column;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Some of a table's changes, as SQL. They have the lake's column names and stored types, then the delete flag, then a
 * sequence that is greater for a later change of one key. The lake's sequences are negative, below every offset.
 */
public interface Changes {
    String SEQUENCE = "_forebay_sequence";

    /** A query for these columns, the delete flag and the sequence. Each text that it gives may be run once. */
    String select(List<Column> columns);

    default Changes where(String condition, List<Column> needed) {
        return columns -> "SELECT %s FROM (%s) WHERE %s"
                .formatted(outputs(columns), select(including(columns, needed)), condition);
    }

    default Changes deletes() {
        return where(MetaColumns.DELETED, List.of());
    }

    default Changes rows() {
        return where("NOT " + MetaColumns.DELETED, List.of());
    }

    static Changes none() {
        return from("range(0)", Changes::nullOf, "false", "0");
    }

    static String nullOf(Column column) {
        return "CAST(NULL AS " + TypeForm.STORED.nameOf(column.type()) + ")";
    }

    /** @param parts at least one */
    static Changes union(List<Changes> parts) {
        return columns -> parts.stream().map(part -> part.select(columns)).collect(Collectors.joining(" UNION ALL "));
    }

    /** @param value gives the SQL for a column of {@code source} */
    static Changes from(String source, Function<Column, String> value, String deleted, String sequence) {
        return columns -> "SELECT %s%s AS %s, %s AS %s FROM %s"
                .formatted(
                        columns.stream()
                                .map(column -> value.apply(column) + " AS " + SqlText.name(column) + ", ")
                                .collect(Collectors.joining()),
                        deleted,
                        MetaColumns.DELETED,
                        sequence,
                        SEQUENCE,
                        source);
    }

    /** @param source an Arrow stream whose columns go by the names of {@link #outputs} */
    static Changes fromArrow(String source) {
        return from(
                source,
                column -> TypeForm.ARROW.convert(SqlText.name(column), column.type(), TypeForm.STORED),
                MetaColumns.DELETED,
                SEQUENCE);
    }

    /** The names of all that {@link #select} gives. */
    static String outputs(List<Column> columns) {
        return (columns.isEmpty() ? "" : SqlText.names(columns) + ", ") + MetaColumns.DELETED + ", " + SEQUENCE;
    }

    static List<Column> including(List<Column> columns, List<Column> more) {
        return Stream.concat(columns.stream(), more.stream()).distinct().toList();
    }
}
