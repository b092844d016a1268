package dev.forebay.ingest;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.forebay.model.batch.OmittedColumns;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.JsonValues;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads the fields of JSON objects into a table's columns. */
final class JsonFields {
    private static final int MAX_REMEMBERED_NAMES = 10_000;

    private final TableDefinition table;
    private final Supplier<String> place;
    private final FieldMatcher matcher;
    private final Map<String, Integer> slots = new HashMap<>();
    private final long[] lastSetBy;
    private long objectNumber;

    /** @param place says in an error which object is being read */
    JsonFields(TableDefinition table, Supplier<String> place) {
        this.table = table;
        this.place = place;
        matcher = new FieldMatcher(table);
        lastSetBy = new long[matcher.opSlot() + 1];
    }

    /** Reads the rest of an object, from the name that the parser has just given. */
    void read(JsonParser parser, @Nullable String first, RowCells batch, int row) throws IOException {
        objectNumber++;
        for (String field = first; field != null; field = parser.nextFieldName()) {
            readField(parser, batch, row, field);
        }
        if (table.isWide()) {
            batch.setMark(row, OmittedColumns.markOf(table, slot -> lastSetBy[slot] == objectNumber));
        }
    }

    private void readField(JsonParser parser, RowCells batch, int row, String field) throws IOException {
        JsonToken token = parser.nextToken();
        if (token == JsonToken.VALUE_NULL && table.options().addsUnknownFields() && !matcher.knows(field)) {
            return;
        }
        int slot = slot(field);
        if (slot == FieldMatcher.IGNORED) {
            parser.skipChildren();
            return;
        }
        if (lastSetBy[slot] == objectNumber) {
            throw matcher.givenTwice(field, place.get());
        }
        lastSetBy[slot] = objectNumber;
        if (token == JsonToken.VALUE_NULL) {
            return;
        }
        try {
            if (slot == matcher.opSlot()) {
                batch.setOperation(row, parser.getText());
            } else {
                readValue(parser, batch.cell(slot), row, token);
            }
        } catch (ForebayException misfit) {
            throw Refusals.at(table, place.get(), field, misfit);
        }
    }

    private static void readValue(JsonParser parser, CellWriter cell, int row, JsonToken token) throws IOException {
        ColumnType type = cell.type();
        if (token.isStructStart() || type == ColumnType.Scalar.JSON || type == ColumnType.Scalar.BLOB) {
            cell.write(row, JsonValues.read(parser, type));
        } else {
            char[] text = parser.getTextCharacters();
            int start = parser.getTextOffset();
            cell.write(row, text, start, start + parser.getTextLength());
        }
    }

    /** Refuses a field that the table does not take. */
    int slot(String field) {
        Integer known = slots.get(field);
        if (known != null) {
            return known;
        }
        int slot = matcher.slot(field, place);
        if (slots.size() < MAX_REMEMBERED_NAMES) {
            slots.put(field, slot);
        }
        return slot;
    }
}
