package dev.forebay.lake.duckdb;

import dev.forebay.model.filter.Filter;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;

/** Filters as SQL over stored values, for the types whose literals are exact. */
public final class FilterSql {
    private static final Pattern PLAIN_YEAR = Pattern.compile("(?!0000)\\d{4}-");

    private FilterSql() {}

    public static Optional<String> of(Column column, Filter filter) {
        List<String> literals = filter.values().stream()
                .flatMap(value -> literal(value, column.type()).stream())
                .toList();
        if (literals.isEmpty() || literals.size() < filter.values().size()) {
            return Optional.empty();
        }
        String operator = switch (filter.operator()) {
            case IN -> "IN";
            case NOT_EQUAL -> "<>";
            case LESS -> "<";
            case LESS_OR_EQUAL -> "<=";
            case GREATER -> ">";
            case GREATER_OR_EQUAL -> ">=";
            case IS_NULL, IS_NOT_NULL -> throw new IllegalArgumentException("A NULL test has no values");
        };
        return Optional.of("%s %s (%s)".formatted(SqlText.name(column), operator, String.join(", ", literals)));
    }

    private static Optional<String> literal(Object value, ColumnType type) {
        if (value instanceof Long || value instanceof Integer || value instanceof Short || value instanceof Byte) {
            return Optional.of(value.toString());
        }
        if (value instanceof UUID || (value instanceof String text && text.indexOf('\0') < 0)) {
            return Optional.of(SqlText.literal(value.toString()));
        }
        if (value instanceof BigDecimal number && type instanceof ColumnType.Decimal) {
            return Optional.of(cast(number.toPlainString(), type));
        }
        // A year of more digits, or before the first, has a sign or is 0, and DuckDB spells those in its own way.
        if ((value instanceof LocalDate || value instanceof LocalDateTime || value instanceof Instant)
                && PLAIN_YEAR.matcher(value.toString()).lookingAt()) {
            String text = value instanceof LocalDateTime time
                    ? DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time)
                    : value.toString();
            return Optional.of(cast(text, type));
        }
        return Optional.empty();
    }

    private static String cast(String text, ColumnType type) {
        return "CAST(%s AS %s)".formatted(SqlText.literal(text), TypeForm.STORED.nameOf(type));
    }
}
