package dev.forebay.sql.query;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.value.Micros;
import dev.forebay.model.value.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads the filters that DuckDB pushed into a scan. One that has no {@link Filter} form is left out. */
final class PlanFilters {
    private static final Map<String, Filter.Operator> OPERATORS = Map.of(
            "COMPARE_EQUAL", Filter.Operator.IN,
            "COMPARE_NOTEQUAL", Filter.Operator.NOT_EQUAL,
            "COMPARE_LESSTHAN", Filter.Operator.LESS,
            "COMPARE_LESSTHANOREQUALTO", Filter.Operator.LESS_OR_EQUAL,
            "COMPARE_GREATERTHAN", Filter.Operator.GREATER,
            "COMPARE_GREATERTHANOREQUALTO", Filter.Operator.GREATER_OR_EQUAL);
    private static final long MICROS_PER_DAY = 86_400_000_000L;

    private final Column column;

    PlanFilters(Column column) {
        this.column = column;
    }

    List<Filter> read(JsonNode filter) {
        if (column.type().isNested()) {
            return List.of();
        }
        return switch (filter.path("filter_type").asText()) {
            case "CONSTANT_COMPARISON" -> {
                Filter.Operator operator =
                        OPERATORS.get(filter.path("comparison_type").asText());
                yield operator == null ? List.of() : compare(operator, List.of(filter.path("constant")));
            }
            case "IN_FILTER" -> compare(Filter.Operator.IN, filter.path("values"));
            case "IS_NULL" -> compare(Filter.Operator.IS_NULL, List.of());
            case "IS_NOT_NULL" -> compare(Filter.Operator.IS_NOT_NULL, List.of());
            case "OPTIONAL_FILTER" -> read(filter.path("child_filter"));
            case "CONJUNCTION_AND" -> all(filter.path("child_filters"));
            case "CONJUNCTION_OR" -> any(filter.path("child_filters"));
            case "EXPRESSION_FILTER" -> nullTest(filter.path("expr"));
            default -> List.of();
        };
    }

    private List<Filter> all(JsonNode children) {
        List<Filter> filters = new ArrayList<>();
        children.forEach(child -> filters.addAll(read(child)));
        return filters;
    }

    private List<Filter> any(JsonNode children) {
        List<Object> values = new ArrayList<>();
        for (JsonNode child : children) {
            List<Filter> filters = read(child);
            if (filters.size() != 1 || filters.get(0).operator() != Filter.Operator.IN) {
                return List.of();
            }
            values.addAll(filters.get(0).values());
        }
        return List.of(new Filter(column.name(), Filter.Operator.IN, values));
    }

    private List<Filter> nullTest(JsonNode expression) {
        if (!expression.path("children").path(0).path("type").asText().equals("BOUND_REF")) {
            return List.of();
        }
        return switch (expression.path("type").asText()) {
            case "OPERATOR_IS_NULL" -> compare(Filter.Operator.IS_NULL, List.of());
            case "OPERATOR_IS_NOT_NULL" -> compare(Filter.Operator.IS_NOT_NULL, List.of());
            default -> List.of();
        };
    }

    private List<Filter> compare(Filter.Operator operator, Iterable<JsonNode> constants) {
        List<Object> values = new ArrayList<>();
        for (JsonNode constant : constants) {
            Object value = constant.has("value") ? value(constant.path("value")) : null;
            if (value == null) {
                return List.of();
            }
            values.add(value);
        }
        try {
            return List.of(new Filter(column.name(), operator, values).typed(column.type()));
        } catch (ForebayException outOfRange) {
            // DuckDB compares with values that no column can hold, such as infinity or the year 10000.
            return List.of();
        }
    }

    /** A pushed-down constant has its column's type, and is written as DuckDB stores it. */
    private @Nullable Object value(JsonNode stored) {
        if (column.type() instanceof ColumnType.Decimal decimal) {
            return new BigDecimal(stored.isObject() ? hugeInteger(stored) : stored.bigIntegerValue(), decimal.scale());
        }
        return switch ((ColumnType.Scalar) column.type()) {
            case BOOLEAN -> stored.asBoolean();
            case TINYINT, SMALLINT, INTEGER, BIGINT -> Values.coerce(column.type(), stored.asLong());
            case FLOAT, DOUBLE -> stored.isNumber() ? Values.coerce(column.type(), stored.asDouble()) : null;
            case VARCHAR -> stored.asText();
            case UUID ->
                new UUID(
                        stored.path("upper").asLong() ^ Long.MIN_VALUE,
                        stored.path("lower").bigIntegerValue().longValue());
            case DATE -> LocalDate.ofEpochDay(stored.asLong());
            case TIME -> stored.asLong() < MICROS_PER_DAY ? LocalTime.ofNanoOfDay(stored.asLong() * 1000) : null;
            case TIMESTAMP -> LocalDateTime.ofInstant(Micros.toInstant(stored.asLong()), ZoneOffset.UTC);
            case TIMESTAMPTZ -> Micros.toInstant(stored.asLong());
            case JSON, BLOB -> null;
        };
    }

    private static BigInteger hugeInteger(JsonNode halves) {
        return halves.path("upper")
                .bigIntegerValue()
                .shiftLeft(Long.SIZE)
                .add(halves.path("lower").bigIntegerValue());
    }
}
