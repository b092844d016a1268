package dev.forebay.sql.duckdb;

import dev.forebay.model.filter.Filter;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.value.Micros;
import dev.forebay.model.value.Values;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.stream.Collectors;

/** Values and filters as DuckDB SQL. */
public final class Literals {
    private Literals() {}

    public static String text(String value) {
        String quoted = "'" + value.replace("'", "''") + "'";
        return value.indexOf('\0') < 0 ? quoted : "(" + quoted.replace("\0", "' || chr(0) || '") + ")";
    }

    public static String cast(String expression, ColumnType type) {
        return "CAST(" + expression + " AS " + type + ")";
    }

    /** {@code value} has the one Java class of {@code type}, which is not nested. */
    public static String of(ColumnType type, Object value) {
        // Counts from the epoch, since ISO 8601 and DuckDB spell distant years differently.
        if (value instanceof LocalDate date) {
            return "(DATE '1970-01-01' + CAST(" + date.toEpochDay() + " AS INTEGER))";
        }
        if (value instanceof LocalDateTime time) {
            return "make_timestamp(CAST(" + Micros.of(time.toInstant(ZoneOffset.UTC)) + " AS BIGINT))";
        }
        if (value instanceof Instant instant) {
            return "make_timestamptz(CAST(" + Micros.of(instant) + " AS BIGINT))";
        }
        if (value instanceof byte[] bytes) {
            return "from_hex('" + HexFormat.of().formatHex(bytes) + "')";
        }
        return value instanceof String text ? text(text) : cast(text(Values.toText(value)), type);
    }

    /** A typed filter as a condition on {@code operand}. */
    public static String condition(String operand, ColumnType type, Filter filter) {
        String values = filter.values().stream().map(value -> of(type, value)).collect(Collectors.joining(", "));
        String compared = type == ColumnType.Scalar.JSON ? cast(operand, ColumnType.Scalar.VARCHAR) : operand;
        return compared + " " + operator(filter.operator()) + (values.isEmpty() ? "" : " (" + values + ")");
    }

    public static String operator(Filter.Operator operator) {
        return switch (operator) {
            case IN -> "IN";
            case NOT_EQUAL -> "<>";
            case LESS -> "<";
            case LESS_OR_EQUAL -> "<=";
            case GREATER -> ">";
            case GREATER_OR_EQUAL -> ">=";
            case IS_NULL -> "IS NULL";
            case IS_NOT_NULL -> "IS NOT NULL";
        };
    }
}
