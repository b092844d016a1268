package dev.forebay.lake.duckdb;

import dev.forebay.model.filter.Filter;
import dev.forebay.model.table.Column;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Filters as SQL over stored values, for the types whose literals are exact. */
public final class FilterSql {
    private FilterSql() {}

    public static Optional<String> of(Column column, Filter filter) {
        List<String> literals = filter.values().stream()
                .flatMap(value -> literal(value).stream())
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

    private static Optional<String> literal(Object value) {
        if (value instanceof Long || value instanceof Integer || value instanceof Short || value instanceof Byte) {
            return Optional.of(value.toString());
        }
        if (value instanceof UUID || (value instanceof String text && text.indexOf('\0') < 0)) {
            return Optional.of(SqlText.literal(value.toString()));
        }
        return Optional.empty();
    }
}
