package dev.forebay.flink.source;

import dev.forebay.flink.table.FlinkTypes;
import dev.forebay.flink.table.TableLink;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.Filter.Operator;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.Expression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

/** Flink's predicates as Forebay's filters. Flink applies each again, so a filter may pass more rows, but never fewer. */
final class PushedFilters {
    private static final Map<FunctionDefinition, Operator> OPERATORS = Map.of(
            BuiltInFunctionDefinitions.EQUALS, Operator.IN,
            BuiltInFunctionDefinitions.IN, Operator.IN,
            BuiltInFunctionDefinitions.NOT_EQUALS, Operator.NOT_EQUAL,
            BuiltInFunctionDefinitions.LESS_THAN, Operator.LESS,
            BuiltInFunctionDefinitions.LESS_THAN_OR_EQUAL, Operator.LESS_OR_EQUAL,
            BuiltInFunctionDefinitions.GREATER_THAN, Operator.GREATER,
            BuiltInFunctionDefinitions.GREATER_THAN_OR_EQUAL, Operator.GREATER_OR_EQUAL,
            BuiltInFunctionDefinitions.IS_NULL, Operator.IS_NULL,
            BuiltInFunctionDefinitions.IS_NOT_NULL, Operator.IS_NOT_NULL);

    private final TableLink table;
    private final RowType row;

    PushedFilters(TableLink table, RowType row) {
        this.table = table;
        this.row = row;
    }

    Optional<Filter> of(Expression predicate) {
        if (!(predicate instanceof CallExpression call)) {
            return Optional.empty();
        }
        List<ResolvedExpression> operands = call.getResolvedChildren();
        if (call.getFunctionDefinition().equals(BuiltInFunctionDefinitions.OR)) {
            return anyOf(operands);
        }
        Operator operator = OPERATORS.get(call.getFunctionDefinition());
        if (operator == null) {
            return Optional.empty();
        }
        if (operands.get(0) instanceof FieldReferenceExpression field) {
            return comparison(field.getName(), operator, operands.subList(1, operands.size()));
        }
        return operands.size() == 2 && operands.get(1) instanceof FieldReferenceExpression field
                ? comparison(field.getName(), mirrored(operator), operands.subList(0, 1))
                : Optional.empty();
    }

    /** Flink spells IN as equalities with OR between them. */
    private Optional<Filter> anyOf(List<ResolvedExpression> alternatives) {
        List<Filter> filters = alternatives.stream()
                .flatMap(alternative -> of(alternative).stream())
                .toList();
        boolean oneList = filters.size() == alternatives.size()
                && filters.stream()
                        .allMatch(filter -> filter.operator() == Operator.IN
                                && filter.column().equals(filters.get(0).column()));
        return oneList
                ? Optional.of(new Filter(
                        filters.get(0).column(),
                        Operator.IN,
                        filters.stream()
                                .flatMap(filter -> filter.values().stream())
                                .toList()))
                : Optional.empty();
    }

    private Optional<Filter> comparison(String field, Operator operator, List<ResolvedExpression> constants) {
        int index = row.getFieldIndex(field);
        if (index < 0) {
            return Optional.empty();
        }
        Column column = table.column(field);
        // Flink sees such a timestamp rounded down, so only a lower bound holds for the stored one too.
        boolean rounded = FlinkTypes.precisionOf(row.getTypeAt(index)) < FlinkTypes.MICROS;
        if (rounded && !constants.isEmpty() && operator != Operator.GREATER && operator != Operator.GREATER_OR_EQUAL) {
            return Optional.empty();
        }
        List<Object> values = constants.stream()
                .<Object>flatMap(constant -> valueOf(constant, column.type()).stream())
                .toList();
        try {
            return values.size() == constants.size()
                    ? Optional.of(new Filter(column.name(), operator, values).typed(column.type()))
                    : Optional.empty();
        } catch (ForebayException misfit) {
            // Such as 1.5 for a whole number.
            return Optional.empty();
        }
    }

    /** The two disagree on NaN and -0.0, on the digits of a TIME, and on the spelling of a UUID or of JSON. */
    private static Optional<?> valueOf(ResolvedExpression constant, ColumnType type) {
        if (!(constant instanceof ValueLiteralExpression literal) || type.isNested()) {
            return Optional.empty();
        }
        LogicalType literalType = literal.getOutputDataType().getLogicalType();
        Optional<?> exactNumber =
                literalType.is(LogicalTypeFamily.EXACT_NUMERIC) ? literal.getValueAs(Number.class) : Optional.empty();
        if (!(type instanceof ColumnType.Scalar scalar)) {
            return exactNumber;
        }
        return switch (scalar) {
            case TINYINT, SMALLINT, INTEGER, BIGINT -> exactNumber;
            case BOOLEAN -> literal.getValueAs(Boolean.class);
            case VARCHAR -> literal.getValueAs(String.class);
            case DATE -> literalType.is(LogicalTypeRoot.DATE) ? literal.getValueAs(LocalDate.class) : Optional.empty();
            case TIMESTAMP ->
                literalType.is(LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE)
                        ? literal.getValueAs(LocalDateTime.class)
                        : Optional.empty();
            case TIMESTAMPTZ ->
                literalType.is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE)
                        ? literal.getValueAs(Instant.class)
                        : Optional.empty();
            case FLOAT, DOUBLE, TIME, UUID, JSON, BLOB -> Optional.empty();
        };
    }

    private static Operator mirrored(Operator operator) {
        return switch (operator) {
            case LESS -> Operator.GREATER;
            case LESS_OR_EQUAL -> Operator.GREATER_OR_EQUAL;
            case GREATER -> Operator.LESS;
            case GREATER_OR_EQUAL -> Operator.LESS_OR_EQUAL;
            default -> operator;
        };
    }
}
