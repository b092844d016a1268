package dev.forebay.lake.duckdb;

import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Widening;
import java.sql.Connection;
import java.sql.SQLException;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBScalarFunctionBuilder;

/** {@link Widening} in DuckDB, for values in the form {@link TypeForm#STORED}. */
public final class WideningSql {
    private static final String TO_DOUBLE = "forebay_float_to_double";

    private WideningSql() {}

    /** DuckDB spells some floats with more digits than Java does, so a cast through its text gives other doubles. */
    public static void register(Connection database) throws SQLException {
        try (DuckDBScalarFunctionBuilder function = DuckDBFunctions.scalarFunction()) {
            function.withName(TO_DOUBLE)
                    .withParameter(DuckDBColumnType.DOUBLE)
                    .withReturnType(DuckDBColumnType.DOUBLE)
                    .withDoubleFunction(exact -> Widening.toDouble((float) exact))
                    .register(database);
        }
    }

    /** SQL that gives {@code value} the wider type, in a database that {@link #register} has prepared. */
    public static String convert(String value, ColumnType from, ColumnType to) {
        return convert(value, from, to, 0);
    }

    private static String convert(String value, ColumnType from, ColumnType to, int depth) {
        if (TypeForm.STORED.nameOf(from).equals(TypeForm.STORED.nameOf(to))) {
            return value;
        }
        if (innermost(from) != ColumnType.Scalar.FLOAT) {
            return "CAST(%s AS %s)".formatted(value, TypeForm.STORED.nameOf(to));
        }
        String item = "_forebay_narrow" + depth;
        if (from instanceof ColumnType.ListOf narrow && to instanceof ColumnType.ListOf wide) {
            return "list_transform(%s, lambda %s: %s)"
                    .formatted(value, item, convert(item, narrow.element(), wide.element(), depth + 1));
        }
        if (from instanceof ColumnType.MapOf narrow && to instanceof ColumnType.MapOf wide) {
            String entryValue =
                    convert("struct_extract(" + item + ", 'value')", narrow.value(), wide.value(), depth + 1);
            return "map_from_entries(list_transform(map_entries(%s), lambda %s: struct_pack(k := struct_extract(%s, 'key'), v := %s)))"
                    .formatted(value, item, item, entryValue);
        }
        return "%s(CAST(%s AS DOUBLE))".formatted(TO_DOUBLE, value);
    }

    /** A FLOAT in a struct never widens, so only lists and maps need to be looked into. */
    private static ColumnType innermost(ColumnType type) {
        if (type instanceof ColumnType.ListOf list) {
            return innermost(list.element());
        }
        return type instanceof ColumnType.MapOf map ? innermost(map.value()) : type;
    }
}
