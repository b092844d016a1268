package dev.forebay.model.filter;

import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.batch.StoredValue;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Filters on a table's own columns, applied to batches that start with those columns. */
public final class RowFilter {
    private final List<Bound> bounds = new ArrayList<>();

    public RowFilter(TableDefinition table, List<Filter> filters) {
        for (Filter filter : filters) {
            Column column = table.column(filter.column());
            List<Object> typed = filter.typed(column.type()).values();
            StoredValue[] sorted = typed.isEmpty()
                    ? new StoredValue[0]
                    : StoredValue.of(column.type(), typed).stream().sorted().toArray(StoredValue[]::new);
            Filter stored = new Filter(column.name(), filter.operator(), List.of((Object[]) sorted));
            bounds.add(new Bound(table.indexOf(column), !column.type().isNested(), stored, sorted));
        }
    }

    public boolean isEmpty() {
        return bounds.isEmpty();
    }

    public Rows apply(ColumnView[] batch, Rows rows) {
        Rows kept = rows;
        for (Bound bound : bounds) {
            ColumnView column = batch[bound.column];
            kept = kept.filter(row -> bound.matches(column, row));
        }
        return kept;
    }

    public boolean matches(ColumnView[] batch, int row) {
        for (Bound bound : bounds) {
            if (!bound.matches(batch[bound.column], row)) {
                return false;
            }
        }
        return true;
    }

    /** False only if no row can pass. {@code ranges} gives what {@link #rangeOf} does, by column index, or null. */
    public boolean mayMatch(IntFunction<@Nullable ValueRange> ranges) {
        for (Bound bound : bounds) {
            ValueRange range = bound.ordered ? ranges.apply(bound.column) : null;
            if (range != null && !bound.filter.mayMatch(range)) {
                return false;
            }
        }
        return true;
    }

    /** The least and greatest {@link StoredValue} of a column that is not nested. */
    public static ValueRange rangeOf(ColumnView column) {
        int least = -1;
        int greatest = -1;
        for (int row = 0; row < column.rows(); row++) {
            if (!column.isNull(row)) {
                least = (least < 0 || column.compare(row, column, least) < 0) ? row : least;
                greatest = (greatest < 0 || column.compare(row, column, greatest) > 0) ? row : greatest;
            }
        }
        return least < 0
                ? new ValueRange(null, null, true)
                : new ValueRange(column.value(least), column.value(greatest), column.nulls() > 0);
    }

    private record Bound(int column, boolean ordered, Filter filter, StoredValue[] sorted) {
        boolean matches(ColumnView view, int row) {
            if (view.isNull(row)) {
                return filter.operator() == Filter.Operator.IS_NULL;
            }
            return switch (filter.operator()) {
                case IS_NULL -> false;
                case IS_NOT_NULL -> true;
                case IN -> contains(view, row);
                case NOT_EQUAL -> view.compare(row, sorted[0]) != 0;
                case LESS -> view.compare(row, sorted[0]) < 0;
                case LESS_OR_EQUAL -> view.compare(row, sorted[0]) <= 0;
                case GREATER -> view.compare(row, sorted[0]) > 0;
                case GREATER_OR_EQUAL -> view.compare(row, sorted[0]) >= 0;
            };
        }

        private boolean contains(ColumnView view, int row) {
            int low = 0;
            int high = sorted.length - 1;
            while (low <= high) {
                int middle = (low + high) >>> 1;
                int order = view.compare(row, sorted[middle]);
                if (order == 0) {
                    return true;
                }
                low = order > 0 ? middle + 1 : low;
                high = order < 0 ? middle - 1 : high;
            }
            return false;
        }
    }
}
