package dev.forebay.lake.merge;

import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An append table's form of a merge: each delete takes one equal row away. */
public final class RowRemoval {
    private RowRemoval() {}

    /**
     * The multiset difference. Only the rows that hash as some delete does are counted off against the deletes, and the
     * rest just stream past.
     */
    public static Changes without(TableDefinition table, Changes rows, Changes deletes) {
        List<Column> all = table.columns();
        return columns -> Changes.union(Stream.of(
                                byHash(all, rows.select(all), "ANTI", deletes),
                                countedOff(all, rows.select(all), "ANTI", deletes))
                        .map(source -> Changes.from(source, SqlText::name, "false", "0"))
                        .toList())
                .select(columns);
    }

    /** A query for the {@link RowIds#ID} of each row of some base files that {@link #without} takes away. */
    public static String idsOfRemoved(TableDefinition table, Changes rows, Changes deletes) {
        List<Column> all = table.columns();
        String withIds = rows.select(Changes.including(all, List.of(RowIds.ID)));
        return "SELECT %s FROM %s".formatted(SqlText.name(RowIds.ID), countedOff(all, withIds, "SEMI", deletes));
    }

    private static String byHash(List<Column> all, String rows, String join, Changes deletes) {
        String hash = "hash(" + SqlText.names(all) + ")";
        return "(%s) %s JOIN (SELECT %s AS _forebay_hash FROM (%s)) ON %s = _forebay_hash"
                .formatted(rows, join, hash, deletes.select(all), hash);
    }

    private static String countedOff(List<Column> all, String rows, String join, Changes deletes) {
        return "%s AS own %s JOIN %s AS other USING (_forebay_identity, _forebay_copy)"
                .formatted(
                        numbered(all, byHash(all, rows, "SEMI", deletes)),
                        join,
                        numbered(all, "(" + deletes.select(all) + ")"));
    }

    private static String numbered(List<Column> all, String source) {
        String identity = all.stream().map(RowRemoval::identityOf).collect(Collectors.joining(", ", "row(", ")"));
        return "(SELECT *, %1$s AS _forebay_identity, row_number() OVER (PARTITION BY %1$s) AS _forebay_copy FROM %2$s)"
                .formatted(identity, source);
    }

    /** DuckDB takes -0.0 and 0.0 for equal, but a reader can tell them apart. A NaN's sign means nothing. */
    private static String identityOf(Column column) {
        String value = SqlText.name(column);
        return holdsFloats(column.type()) ? "replace(CAST(" + value + " AS VARCHAR), '-nan', 'nan')" : value;
    }

    private static boolean holdsFloats(ColumnType type) {
        if (type instanceof ColumnType.ListOf list) {
            return holdsFloats(list.element());
        }
        if (type instanceof ColumnType.MapOf map) {
            return holdsFloats(map.value());
        }
        if (type instanceof ColumnType.StructOf struct) {
            return struct.members().stream().anyMatch(member -> holdsFloats(member.type()));
        }
        return type == ColumnType.Scalar.FLOAT || type == ColumnType.Scalar.DOUBLE;
    }
}
