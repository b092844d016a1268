package dev.forebay.lake.merge;

import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import java.util.List;
import java.util.function.UnaryOperator;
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
        String hash = "hash(" + SqlText.names(all) + ")";
        String identity = all.stream().map(RowRemoval::identityOf).collect(Collectors.joining(", ", "row(", ")"));
        UnaryOperator<String> numbered = source ->
                "(SELECT *, %1$s AS _forebay_identity, row_number() OVER (PARTITION BY %1$s) AS _forebay_copy FROM %2$s)"
                        .formatted(identity, source);
        UnaryOperator<String> joined =
                kind -> "(%s) %s JOIN (SELECT %s AS _forebay_hash FROM (%s)) ON %s = _forebay_hash"
                        .formatted(rows.select(all), kind, hash, deletes.select(all), hash);
        return columns -> {
            String countedOff = "%s AS own ANTI JOIN %s AS other USING (_forebay_identity, _forebay_copy)"
                    .formatted(numbered.apply(joined.apply("SEMI")), numbered.apply("(" + deletes.select(all) + ")"));
            return Changes.union(Stream.of(joined.apply("ANTI"), countedOff)
                            .map(source -> Changes.from(source, SqlText::name, "false", "0"))
                            .toList())
                    .select(columns);
        };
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
