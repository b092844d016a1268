package dev.forebay.sources.kafka.land;

import dev.forebay.model.service.TableReads;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.Values;
import dev.forebay.sources.kafka.format.Cells;
import dev.forebay.sources.run.RowValues;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Gives a change what it takes from its key's earlier row: a large value that did not change, or a delete's ordering value.
 * A delivery cannot read its own rows, so this remembers those of the run.
 */
final class EarlierRows {
    private final TableDefinition table;
    private final TableReads reads;
    private final int[] key;

    /** -1 if a delete needs none, or the table works it out. */
    private final int ordering;

    private final boolean isNeeded;

    /** Values that were read from the table stay {@link Cells.Unchanged} here, so that they take no memory. */
    private final Map<List<@Nullable Object>, Row> latest = new HashMap<>();

    private final Map<List<@Nullable Object>, Object> greatest = new HashMap<>();

    EarlierRows(TableDefinition table, TableReads reads, List<Landing> run) {
        this.table = table;
        this.reads = reads;
        key = table.indexesOf(table.primaryKey());
        ordering = table.orderingColumn()
                .filter(column -> !table.isResolved() && !column.isGenerated())
                .map(table::indexOf)
                .orElse(-1);
        isNeeded = run.stream()
                .flatMap(landing -> landing.rows().stream())
                .anyMatch(row -> lacksOrdering(row) || firstUnchanged(row) >= 0);
    }

    /** Call it for each in turn. A delete of a key that has no row is left out. */
    Landing complete(Landing landing) {
        if (!isNeeded) {
            return landing;
        }
        List<Row> rows = new ArrayList<>();
        for (Row given : landing.rows()) {
            @Nullable Object[] values = new Object[table.columns().size()];
            for (int place = 0; place < values.length; place++) {
                // A later row may have widened the column, and numbers of two classes are not equal.
                Object value = given.at(place);
                values[place] = value instanceof Number
                        ? Cells.as(table.columns().get(place).type(), value)
                        : value;
            }
            Row row = new Row(values, given.written(), given.deletes());
            List<@Nullable Object> keyValues = RowValues.keyOf(values, key);
            if (lacksOrdering(row) && !keyValues.contains(null)) {
                stored(row)
                        .map(old -> old[ordering])
                        .ifPresent(old -> greatest.merge(keyValues, old, EarlierRows::greater));
                values[ordering] = greatest.get(keyValues);
                if (values[ordering] == null) {
                    continue;
                }
            }
            rows.add(firstUnchanged(row) < 0 ? row : withUnchanged(row, latest.get(keyValues), landing));
            latest.put(keyValues, row);
            if (ordering >= 0 && values[ordering] != null) {
                greatest.merge(keyValues, values[ordering], EarlierRows::greater);
            }
        }
        return new Landing(landing.record(), rows);
    }

    private Row withUnchanged(Row row, @Nullable Row earlier, Landing landing) {
        String column = table.columns().get(firstUnchanged(row)).name();
        boolean isNew = key.length == 0 || landing.rows().get(0).deletes() || (earlier != null && earlier.deletes());
        Row whole = row;
        if (!isNew && earlier != null) {
            fill(row, earlier.values());
        }
        if (!isNew && firstUnchanged(row) >= 0) {
            Row copy = new Row(row.values().clone(), row.written(), false);
            stored(row).ifPresent(old -> fill(copy, old));
            whole = copy;
        }
        if (firstUnchanged(whole) >= 0) {
            throw Cells.bad(
                    "Debezium left out the unchanged value of '%s', and there is no earlier row with this key; give its table REPLICA IDENTITY FULL"
                            .formatted(column));
        }
        return whole;
    }

    private Optional<@Nullable Object[]> stored(Row row) {
        List<Object> keyValues = new ArrayList<>();
        for (int place : key) {
            Object value = row.at(place);
            if (value == null || value == Cells.Unchanged.VALUE) {
                return Optional.empty();
            }
            keyValues.add(value);
        }
        List<@Nullable Object[]> found = new ArrayList<>();
        RowValues.forEach(reads.get(table, keyValues), table.columns(), found::add);
        return found.stream().findFirst();
    }

    private boolean lacksOrdering(Row row) {
        return row.deletes() && ordering >= 0 && row.at(ordering) == null;
    }

    private static void fill(Row row, @Nullable Object[] from) {
        for (int place = 0; place < row.values().length; place++) {
            if (row.at(place) == Cells.Unchanged.VALUE) {
                row.values()[place] = from[place];
            }
        }
    }

    private static int firstUnchanged(Row row) {
        return Arrays.asList(row.values()).indexOf(Cells.Unchanged.VALUE);
    }

    private static Object greater(Object one, Object other) {
        return Values.compare(one, other) >= 0 ? one : other;
    }
}
