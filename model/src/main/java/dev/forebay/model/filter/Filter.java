package dev.forebay.model.filter;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.value.Values;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A comparison of one column with constants. As in SQL, NULL passes only {@code IS_NULL}. A list of filters means all
 * of them.
 *
 * @param values of any class that {@code Values.coerce} takes for the column's type
 */
public record Filter(String column, Operator operator, List<Object> values) implements Serializable {
    /** {@code IN} takes one value or more, the two NULL tests none, and the rest one. */
    public enum Operator {
        IN,
        NOT_EQUAL,
        LESS,
        LESS_OR_EQUAL,
        GREATER,
        GREATER_OR_EQUAL,
        IS_NULL,
        IS_NOT_NULL
    }

    public Filter {
        values = List.copyOf(values);
        boolean fits = switch (operator) {
            case IN -> !values.isEmpty();
            case IS_NULL, IS_NOT_NULL -> values.isEmpty();
            default -> values.size() == 1;
        };
        if (!fits) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "The filter %s on column '%s' cannot take %d values".formatted(operator, column, values.size()));
        }
    }

    public static Filter equal(String column, Object value) {
        return new Filter(column, Operator.IN, List.of(value));
    }

    public static Filter of(String column, Operator operator, Object... values) {
        return new Filter(column, operator, List.of(values));
    }

    /** The same filter with values of the one Java class of {@code type}. */
    public Filter typed(ColumnType type) {
        if (type.isNested() && !values.isEmpty()) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED, "A filter cannot compare column '%s' of type %s".formatted(column, type));
        }
        try {
            return new Filter(
                    column,
                    operator,
                    values.stream().map(value -> Values.coerce(type, value)).toList());
        } catch (ForebayException misfit) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT, "Filter on column '" + column + "': " + misfit.getMessage(), misfit);
        }
    }

    /** Whether a value passes this {@link #typed} filter. */
    public boolean matches(@Nullable Object value) {
        return mayMatch(new ValueRange(value, value, value == null));
    }

    /** False only if no value in {@code range} can pass this {@link #typed} filter. */
    public boolean mayMatch(ValueRange range) {
        Object least = range.least();
        Object greatest = range.greatest();
        if (least == null || greatest == null) {
            return operator == Operator.IS_NULL && range.hasNull();
        }
        return switch (operator) {
            case IS_NULL -> range.hasNull();
            case IS_NOT_NULL -> true;
            case IN ->
                values.stream()
                        .anyMatch(value -> Values.compare(least, value) <= 0 && Values.compare(greatest, value) >= 0);
            case NOT_EQUAL -> Values.compare(least, values.get(0)) != 0 || Values.compare(greatest, values.get(0)) != 0;
            case LESS -> Values.compare(least, values.get(0)) < 0;
            case LESS_OR_EQUAL -> Values.compare(least, values.get(0)) <= 0;
            case GREATER -> Values.compare(greatest, values.get(0)) > 0;
            case GREATER_OR_EQUAL -> Values.compare(greatest, values.get(0)) >= 0;
        };
    }
}
