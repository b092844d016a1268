package dev.forebay.spark.read;

import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.value.Micros;
import dev.forebay.spark.table.SparkTypes;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Spark's predicates as Forebay's filters. Spark tests every row again, so a filter may let more rows through than its
 * predicate, but never fewer.
 */
public final class Predicates {
    /** Every split carries the filters, so a longer list would cost more than it saves. */
    private static final int MAX_VALUES = 10_000;

    private static final Map<String, Filter.Operator> OPERATORS = Map.of(
            "=", Filter.Operator.IN,
            "<=>", Filter.Operator.IN,
            "IN", Filter.Operator.IN,
            "<>", Filter.Operator.NOT_EQUAL,
            "<", Filter.Operator.LESS,
            "<=", Filter.Operator.LESS_OR_EQUAL,
            ">", Filter.Operator.GREATER,
            ">=", Filter.Operator.GREATER_OR_EQUAL,
            "IS_NULL", Filter.Operator.IS_NULL,
            "IS_NOT_NULL", Filter.Operator.IS_NOT_NULL);

    private final Map<String, Column> columns = new HashMap<>();

    public Predicates(List<Column> columns) {
        columns.forEach(column -> this.columns.put(column.name(), column));
    }

    /** None for a predicate that no filter follows from. */
    List<Filter> filtersOf(Predicate predicate) {
        List<Expression> operands = List.of(predicate.children());
        return switch (predicate.name()) {
            case "AND" ->
                operands.stream()
                        .flatMap(operand -> filtersOf((Predicate) operand).stream())
                        .toList();
            case "OR" -> either(filtersOf((Predicate) operands.get(0)), filtersOf((Predicate) operands.get(1)));
            default -> comparison(predicate.name(), operands).stream().toList();
        };
    }

    /** The filter that passes just the predicate's rows, if there is one. */
    public Optional<Filter> exactFilterOf(Predicate predicate) {
        List<Expression> operands = List.of(predicate.children());
        if (!predicate.name().equals("OR")) {
            return comparison(predicate.name(), operands);
        }
        return either(
                        exactFilterOf((Predicate) operands.get(0)).stream().toList(),
                        exactFilterOf((Predicate) operands.get(1)).stream().toList())
                .stream()
                .findFirst();
    }

    /** {@code c = 1 OR c = 2} is a list. */
    private static List<Filter> either(List<Filter> left, List<Filter> right) {
        List<Filter> lists = new ArrayList<>();
        for (Filter one : left) {
            right.stream()
                    .filter(other ->
                            isList(one) && isList(other) && one.column().equals(other.column()))
                    .findFirst()
                    .map(other -> Stream.concat(one.values().stream(), other.values().stream())
                            .toList())
                    .filter(values -> values.size() <= MAX_VALUES)
                    .ifPresent(values -> lists.add(new Filter(one.column(), Filter.Operator.IN, values)));
        }
        return lists;
    }

    private static boolean isList(Filter filter) {
        return filter.operator() == Filter.Operator.IN;
    }

    private Optional<Filter> comparison(String name, List<Expression> operands) {
        // That is how Spark spells <>, and a test for false.
        if (name.equals("NOT")
                && operands.get(0) instanceof Predicate negated
                && negated.name().equals("=")) {
            return comparison("<>", List.of(negated.children()));
        }
        Filter.Operator operator = OPERATORS.get(name);
        if (operator == null
                || operands.size() > MAX_VALUES + 1
                || !(operands.get(0) instanceof NamedReference field)) {
            return Optional.empty();
        }
        Column column = field.fieldNames().length == 1 ? columns.get(field.fieldNames()[0]) : null;
        if (column == null) {
            return Optional.empty();
        }
        List<Object> values = new ArrayList<>();
        for (Expression operand : operands.subList(1, operands.size())) {
            Object value = operand instanceof Literal<?> literal && compares(column.type(), operator, literal)
                    ? valueOf(literal)
                    : null;
            if (value == null) {
                return Optional.empty();
            }
            values.add(value);
        }
        try {
            return Optional.of(new Filter(column.name(), operator, values).typed(column.type()));
        } catch (ForebayException notOfTheColumn) {
            return Optional.empty();
        }
    }

    /** Spark compares a UUID or a TIME as text: equal texts are equal values, and no more can be said. */
    private static boolean compares(ColumnType type, Filter.Operator operator, Literal<?> literal) {
        boolean isText = type == ColumnType.Scalar.UUID || type == ColumnType.Scalar.TIME;
        return SparkTypes.of(type).equals(literal.dataType())
                && !type.isNested()
                && type != ColumnType.Scalar.JSON
                && (!isText || operator == Filter.Operator.IN);
    }

    private static @Nullable Object valueOf(Literal<?> literal) {
        Object value = literal.value();
        DataType type = literal.dataType();
        if (value instanceof UTF8String text) {
            // Bytes that are not UTF-8 would come back as other characters, which sort elsewhere.
            return UTF8String.fromString(text.toString()).equals(text) ? text.toString() : null;
        }
        if (value instanceof Decimal decimal) {
            return decimal.toJavaBigDecimal();
        }
        if (value instanceof Integer days && type instanceof DateType) {
            return LocalDate.ofEpochDay(days);
        }
        if (value instanceof Long micros && type instanceof TimestampType) {
            return Micros.toInstant(micros);
        }
        if (value instanceof Long micros && type instanceof TimestampNTZType) {
            return LocalDateTime.ofInstant(Micros.toInstant(micros), ZoneOffset.UTC);
        }
        return value;
    }
}
