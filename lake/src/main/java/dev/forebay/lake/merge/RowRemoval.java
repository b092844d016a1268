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
        String whole = SqlText.names(all) + signsOfZeros(all);
        String hash = "hash(" + SqlText.names(all) + ")";
        return columns -> {
            UnaryOperator<String> joined =
                    kind -> "(%s) %s JOIN (SELECT %s AS _forebay_hash FROM (%s)) ON %s = _forebay_hash"
                            .formatted(rows.select(all), kind, hash, deletes.select(all), hash);
            String countedOff = "(SELECT %1$s FROM %2$s EXCEPT ALL SELECT %1$s FROM (%3$s))"
                    .formatted(whole, joined.apply("SEMI"), deletes.select(all));
            return Changes.union(Stream.of(joined.apply("ANTI"), countedOff)
                            .map(source -> Changes.from(source, SqlText::name, "false", "0"))
                            .toList())
                    .select(columns);
        };
    }

    /** DuckDB takes -0.0 and 0.0 for equal, but a reader can tell them apart. A NaN's sign means nothing. */
    private static String signsOfZeros(List<Column> columns) {
        return columns.stream()
                .filter(column -> holdsFloats(column.type()))
                .map(column -> ", replace(CAST(%s AS VARCHAR), '-nan', 'nan') AS _forebay_text%d"
                        .formatted(SqlText.name(column), column.id()))
                .collect(Collectors.joining());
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
