package dev.forebay.model.filter;

import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnExpression;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Formula;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.Micros;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds what the filters on a snapshot's rows say of the generated columns that place them. */
public final class ImpliedFilters {
    private final Column column;
    private final Formula formula;
    private final List<Filter> implied = new ArrayList<>();

    /* Bounds that are included. Null is none. */
    private @Nullable Long least;
    private @Nullable Long greatest;

    private ImpliedFilters(Column column, Formula formula) {
        this.column = column;
        this.formula = formula;
    }

    /**
     * These typed filters, and then some on partition and key columns that every row passes which passes them. That
     * does not hold for changes, since a delete need not carry the inputs of its key.
     */
    public static List<Filter> addTo(TableDefinition table, List<Filter> filters) {
        List<Filter> known = new ArrayList<>(filters);
        List<Filter> useful = new ArrayList<>(filters);
        for (Column column : table.columns()) {
            ColumnExpression expression = column.expression();
            if (expression != null && expression.formula() != null) {
                ImpliedFilters next = new ImpliedFilters(column, expression.formula());
                known.stream()
                        .filter(filter ->
                                filter.column().equals(expression.inputs().get(0)))
                        .forEach(next::take);
                next.addRange();
                known.addAll(next.implied);
                if (table.partitionColumns().contains(column)
                        || table.primaryKey().contains(column)) {
                    next.implied.stream()
                            .filter(filter -> !useful.contains(filter))
                            .forEach(useful::add);
                }
            }
        }
        return useful;
    }

    private void take(Filter filter) {
        List<Long> values =
                filter.values().stream().map(ImpliedFilters::numberOf).toList();
        switch (filter.operator()) {
            case IS_NULL, IS_NOT_NULL -> add(filter.operator(), List.of());
            case IN -> addResultsOf(values);
            case GREATER_OR_EQUAL -> raiseLeast(values.get(0));
            case LESS_OR_EQUAL -> lowerGreatest(values.get(0));
            // One that overflows becomes no bound at all.
            case GREATER -> raiseLeast(values.get(0) + 1);
            case LESS -> lowerGreatest(values.get(0) - 1);
            case NOT_EQUAL -> {}
        }
    }

    private void raiseLeast(long value) {
        least = least == null ? value : Math.max(least, value);
    }

    private void lowerGreatest(long value) {
        greatest = greatest == null ? value : Math.min(greatest, value);
    }

    private void addResultsOf(List<Long> inputs) {
        List<Long> results = new ArrayList<>();
        for (Long input : inputs) {
            Long value = input;
            for (Formula.Step step : formula.steps()) {
                value = after(step, value);
            }
            if (value == null) {
                return;
            }
            results.add(value);
        }
        add(Filter.Operator.IN, results);
    }

    private void addRange() {
        for (Formula.Step step : formula.steps()) {
            if (!step.risesBetween(least, greatest)) {
                return;
            }
            least = after(step, least);
            greatest = after(step, greatest);
        }
        if (least != null && least.equals(greatest)) {
            add(Filter.Operator.IN, List.of(least));
        } else if (formula.spellsInOrder()) {
            Optional.ofNullable(least).ifPresent(bound -> add(Filter.Operator.GREATER_OR_EQUAL, List.of(bound)));
            Optional.ofNullable(greatest).ifPresent(bound -> add(Filter.Operator.LESS_OR_EQUAL, List.of(bound)));
        }
    }

    private void add(Filter.Operator operator, List<Long> results) {
        List<Object> values = results.stream().map(this::valueOf).distinct().toList();
        implied.add(new Filter(column.name(), operator, values).typed(column.type()));
    }

    private static @Nullable Long after(Formula.Step step, @Nullable Long value) {
        try {
            return value == null ? null : step.apply(value);
        } catch (ArithmeticException outOfRange) {
            return null;
        }
    }

    private static long numberOf(Object value) {
        if (value instanceof LocalDate date) {
            return date.toEpochDay();
        }
        if (value instanceof LocalDateTime time) {
            return Micros.of(time.toInstant(ZoneOffset.UTC));
        }
        return value instanceof Instant instant ? Micros.of(instant) : ((Number) value).longValue();
    }

    private Object valueOf(long result) {
        return switch ((ColumnType.Scalar) column.type()) {
            case VARCHAR -> formula.spell(result);
            case DATE -> LocalDate.ofEpochDay(result);
            case TIMESTAMP -> LocalDateTime.ofInstant(Micros.toInstant(result), ZoneOffset.UTC);
            case TIMESTAMPTZ -> Micros.toInstant(result);
            default -> result;
        };
    }
}
