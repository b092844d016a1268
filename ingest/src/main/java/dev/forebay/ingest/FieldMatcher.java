package dev.forebay.ingest;

import dev.forebay.model.batch.OmittedColumns;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ChangeColumn;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.Values;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Says what each field of a file is to a table. A slot is a place in the layout of a write. */
final class FieldMatcher {
    static final int IGNORED = -1;

    private static final int MAX_COLUMNS_LISTED = 30;

    private final TableDefinition table;
    private final Map<String, Integer> slots = new HashMap<>();

    FieldMatcher(TableDefinition table) {
        this.table = table;
        // What the incremental view adds says where a row came from, and is no part of it.
        for (ChangeColumn added : ChangeColumn.values()) {
            slots.put(added.nameIn(table), added == ChangeColumn.OP ? opSlot() : IGNORED);
        }
        for (int i = 0; i < table.columns().size(); i++) {
            slots.put(Names.fold(table.columns().get(i).name()), i);
        }
    }

    /** Whether the text of an operation asks for a delete. */
    static boolean isDelete(String operation) {
        return switch (Names.fold(operation)) {
            case ChangeColumn.DELETE, ChangeColumn.UPDATE_BEFORE -> true;
            case ChangeColumn.UPSERT, ChangeColumn.INSERT, ChangeColumn.UPDATE_AFTER -> false;
            default ->
                throw new ForebayException(
                        ErrorCode.INVALID_ROW,
                        Values.describe(operation) + " is not an operation: write upsert, insert or delete");
        };
    }

    int opSlot() {
        return table.columns().size();
    }

    boolean knows(String field) {
        return slots.containsKey(Names.fold(field));
    }

    /** The slot of a field, or {@link #IGNORED}. */
    int slot(String field, Supplier<String> place) {
        Integer slot = slots.get(Names.fold(field));
        if (slot != null) {
            return slot;
        }
        if (table.options().ignoresUnknownFields()) {
            return IGNORED;
        }
        String columns = table.columns().stream()
                .limit(MAX_COLUMNS_LISTED)
                .map(Column::name)
                .collect(Collectors.joining(", ", "", opSlot() > MAX_COLUMNS_LISTED ? ", ..." : ""));
        String message = "Table %s, %s: there is no column %s. The columns are: %s"
                .formatted(table.name(), place.get(), Values.describe(field), columns);
        throw table.options().addsUnknownFields()
                ? new NewFieldException(message)
                : new ForebayException(ErrorCode.INVALID_ROW, message);
    }

    /** The slots of all the fields of a header or a schema. */
    int[] slots(List<String> fields, String place) {
        BitSet taken = new BitSet();
        int[] found = new int[fields.size()];
        for (int i = 0; i < found.length; i++) {
            found[i] = fields.get(i).isEmpty() ? IGNORED : slot(fields.get(i), () -> place);
            if (found[i] != IGNORED) {
                if (taken.get(found[i])) {
                    throw givenTwice(fields.get(i), place);
                }
                taken.set(found[i]);
            }
        }
        return found;
    }

    /** The mark of a wide table's rows that hold these slots. */
    byte[] markOf(int[] held) {
        return OmittedColumns.markOf(table, slot -> Arrays.stream(held).anyMatch(other -> other == slot));
    }

    ForebayException givenTwice(String field, String place) {
        return new ForebayException(
                ErrorCode.INVALID_ROW,
                "Table %s, %s: column '%s' is given twice".formatted(table.name(), place, field));
    }
}
