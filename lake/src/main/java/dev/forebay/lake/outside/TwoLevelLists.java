package dev.forebay.lake.outside;

import dev.forebay.lake.duckdb.DuckDbSession;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.duckdb.TypeForm;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Names;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Spark's Avro writer gives Parquet lists their old form of two levels. DuckDB reads that, except that it takes a struct
 * of one field, as a list's element, for the field alone.
 */
final class TwoLevelLists {
    private TwoLevelLists() {}

    static boolean areIn(DuckDbSession session, Path parquet) throws SQLException {
        return session.number(
                        "SELECT count(*) FROM parquet_schema(%s) WHERE name = 'array' AND repetition_type = 'REPEATED'"
                                .formatted(SqlText.files(List.of(parquet))))
                > 0;
    }

    static boolean misread(ColumnType type) {
        if (type instanceof ColumnType.ListOf list) {
            return hasOneField(list.element()) || misread(list.element());
        }
        if (type instanceof ColumnType.MapOf map) {
            return misread(map.value());
        }
        return type instanceof ColumnType.StructOf struct
                && struct.members().stream().anyMatch(member -> misread(member.type()));
    }

    /** SQL that puts the lost structs back into a value. */
    static String mend(String value, ColumnType type) {
        return mend(value, type, 0);
    }

    private static String mend(String value, ColumnType type, int depth) {
        if (!misread(type)) {
            return value;
        }
        String item = "_forebay_element" + depth;
        if (type instanceof ColumnType.ListOf list) {
            String element = hasOneField(list.element())
                    ? pack((ColumnType.StructOf) list.element(), field -> item, depth + 1)
                    : mend(item, list.element(), depth + 1);
            return "list_transform(%s, lambda %s: %s)".formatted(value, item, element);
        }
        if (type instanceof ColumnType.MapOf map) {
            return "map(map_keys(%1$s), list_transform(map_values(%1$s), lambda %2$s: %3$s))"
                    .formatted(value, item, mend(item, map.value(), depth + 1));
        }
        UnaryOperator<String> fields = field -> "struct_extract(%s, %s)".formatted(value, SqlText.literal(field));
        return "CASE WHEN %s IS NOT NULL THEN %s END".formatted(value, pack((ColumnType.StructOf) type, fields, depth));
    }

    private static String pack(ColumnType.StructOf struct, UnaryOperator<String> valueOfField, int depth) {
        List<String> names = TypeForm.STORED.memberNames(struct);
        return IntStream.range(0, names.size())
                .mapToObj(i -> Names.quote(names.get(i)) + " := "
                        + mend(
                                valueOfField.apply(names.get(i)),
                                struct.members().get(i).type(),
                                depth))
                .collect(Collectors.joining(", ", "struct_pack(", ")"));
    }

    private static boolean hasOneField(ColumnType type) {
        return type instanceof ColumnType.StructOf struct && struct.members().size() == 1;
    }
}
