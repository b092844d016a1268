package dev.forebay.sources.kafka.land;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableSpec;
import dev.forebay.model.table.Widening;
import dev.forebay.model.value.Values;
import dev.forebay.sources.kafka.format.Cells;
import dev.forebay.sources.kafka.format.Fields;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Columns as a run of records would have them. A row that fits may add or widen some, and one that does not leaves them as
 * they were. So a run makes one change of the table, and a bad record none.
 */
final class Draft {
    private final UnknownFields unknown;
    private final Map<String, Column> declared = new LinkedHashMap<>();
    private final BiPredicate<Column, ColumnType> mayWiden;
    private final Guesses guesses;
    private final Map<String, Integer> places = new HashMap<>();
    private List<Column> columns = List.of();

    /** As the table option {@code unknown-fields}. Only with {@code ADD} do columns change. */
    enum UnknownFields {
        ADD,
        IGNORE,
        REFUSE
    }

    Draft(
            List<Column> known,
            List<Column> declared,
            UnknownFields unknown,
            BiPredicate<Column, ColumnType> mayWiden,
            Guesses guesses) {
        this.unknown = unknown;
        this.mayWiden = mayWiden;
        this.guesses = guesses;
        declared.forEach(column -> this.declared.put(Names.fold(column.name()), column));
        use(known);
    }

    /** New ones come last. */
    List<Column> columns() {
        return columns;
    }

    /** -1 if there is none. */
    int placeOf(String name) {
        return places.getOrDefault(Names.fold(name), -1);
    }

    /** Undoes the step's changes if it fails. */
    void atomically(Runnable step) {
        List<Column> before = columns;
        try {
            step.run();
        } catch (ForebayException misfit) {
            use(before);
            throw misfit;
        }
    }

    /** Gives a column to each declared field that no record had. */
    void addDeclared() {
        declared.values().stream()
                .filter(column -> unknown == UnknownFields.ADD && placeOf(column.name()) < 0)
                .forEach(column -> add(column.name(), column.type()));
    }

    /** @param takes which of the fields count */
    Row fit(Fields fields, Predicate<String> takes, boolean deletes) {
        @Nullable Object[] values = new Object[columns.size()];
        BitSet written = new BitSet();
        for (Map.Entry<String, @Nullable Object> field : fields.values().entrySet()) {
            String name = field.getKey();
            Object value = field.getValue();
            int place = takes.test(name) ? placeFor(fields, name, value) : -1;
            if (place < 0) {
                continue;
            } else if (written.get(place)) {
                throw Cells.bad("field %s is given twice".formatted(Values.describe(name)));
            }
            written.set(place);
            values = place < values.length ? values : Arrays.copyOf(values, columns.size());
            ColumnType given = fields.types().get(name);
            if (given != null) {
                widen(place, given);
            }
            // A schema may turn bytes into a string, which is then not Base64.
            if (value instanceof String text
                    && given == ColumnType.Scalar.VARCHAR
                    && columns.get(place).type() == ColumnType.Scalar.BLOB) {
                value = text.getBytes(UTF_8);
            }
            values[place] = value == null || value == Cells.Unchanged.VALUE ? value : typed(place, value);
        }
        return new Row(values, written, deletes);
    }

    private int placeFor(Fields fields, String name, @Nullable Object value) {
        int place = placeOf(name);
        if (place >= 0) {
            return place;
        }
        for (String former : fields.formerNames().getOrDefault(name, Set.of())) {
            if (placeOf(former) >= 0 && !fields.values().containsKey(former)) {
                return placeOf(former);
            }
        }
        if (unknown == UnknownFields.REFUSE && value != null) {
            throw Cells.bad(
                    "its table has no column %s, and 'unknown-fields' is 'refuse'".formatted(Values.describe(name)));
        } else if (unknown != UnknownFields.ADD) {
            return -1;
        }
        Column wanted = declared.get(Names.fold(name));
        ColumnType type = wanted != null ? wanted.type() : fields.types().get(name);
        return type == null && value == null ? -1 : add(name, type != null ? type : guesses.typeOf(name));
    }

    private int add(String name, ColumnType type) {
        if (columns.size() >= TableSpec.MAX_COLUMNS) {
            throw Cells.bad("field %s needs a column, and a table can have %d"
                    .formatted(Values.describe(name), TableSpec.MAX_COLUMNS));
        }
        if (!Values.isUnicode(name)) {
            throw Cells.bad("the name of field %s is not Unicode text".formatted(Values.describe(name)));
        }
        List<Column> grown = new ArrayList<>(columns);
        grown.add(new Column(columns.size() + 1, Names.check("column", name), "", type, true));
        places.put(Names.fold(name), columns.size());
        columns = grown;
        return grown.size() - 1;
    }

    private Object typed(int place, Object value) {
        Column column = columns.get(place);
        try {
            return Cells.as(column.type(), value);
        } catch (ForebayException misfit) {
            if (WiderNumbers.of(column.type(), value)
                    .filter(wider -> widen(place, wider))
                    .isPresent()) {
                return Cells.as(columns.get(place).type(), value);
            }
            throw Cells.bad("column '%s': %s".formatted(column.name(), misfit.getMessage()));
        }
    }

    private boolean widen(int place, ColumnType wider) {
        Column column = columns.get(place);
        if (unknown != UnknownFields.ADD
                || column.type().equals(wider)
                || declared.containsKey(Names.fold(column.name()))
                || !Widening.allows(column.type(), wider)
                || !mayWiden.test(column, wider)) {
            return false;
        }
        columns = new ArrayList<>(columns);
        columns.set(place, new Column(column.id(), column.name(), column.lakeName(), wider, column.nullable()));
        return true;
    }

    @SuppressWarnings("ReferenceEquality") // Each change makes a new list.
    private void use(List<Column> next) {
        if (next != columns) {
            columns = next;
            places.clear();
            next.forEach(column -> places.put(Names.fold(column.name()), places.size()));
        }
    }
}
