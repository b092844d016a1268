package dev.forebay.ingest;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.JsonValues;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** Reads JSON objects into a table's columns. */
final class JsonRowReader implements TextBatches.RowReader {
    private static final int MAX_REMEMBERED_NAMES = 10_000;

    private final TableDefinition table;
    private final JsonObjects objects;
    private final JsonParser parser;
    private final FieldMatcher matcher;
    private final String positionField;
    private final Map<String, Integer> slots = new HashMap<>();
    private final long[] lastSetBy;
    private long objectNumber;

    JsonRowReader(TableDefinition table, JsonObjects objects) {
        this.table = table;
        this.objects = objects;
        parser = objects.parser();
        matcher = new FieldMatcher(table);
        positionField = PositionLine.fieldIn(table);
        lastSetBy = new long[matcher.opSlot() + 1];
    }

    @Override
    public boolean read(TextBatches batch, int row) {
        try {
            while (objects.next()) {
                objectNumber++;
                String field = parser.nextFieldName();
                if (positionField.equals(field)) {
                    parser.nextToken();
                    parser.skipChildren();
                    if (parser.nextToken() == JsonToken.END_OBJECT) {
                        continue;
                    }
                    slot(field);
                    field = parser.currentName();
                }
                for (; field != null; field = parser.nextFieldName()) {
                    readField(batch, row, field);
                }
                return true;
            }
            return false;
        } catch (IOException failure) {
            throw objects.malformed(failure);
        }
    }

    private void readField(TextBatches batch, int row, String field) throws IOException {
        int slot = slot(field);
        JsonToken token = parser.nextToken();
        if (slot == FieldMatcher.IGNORED) {
            parser.skipChildren();
            return;
        }
        if (lastSetBy[slot] == objectNumber) {
            throw matcher.givenTwice(field, objects.place());
        }
        lastSetBy[slot] = objectNumber;
        if (token == JsonToken.VALUE_NULL) {
            return;
        }
        try {
            if (slot == matcher.opSlot()) {
                batch.setOperation(row, parser.getText());
            } else {
                readValue(batch.cell(slot), row, token);
            }
        } catch (ForebayException misfit) {
            throw Refusals.at(table, objects.place(), field, misfit);
        }
    }

    private void readValue(CellWriter cell, int row, JsonToken token) throws IOException {
        ColumnType type = cell.type();
        if (token.isStructStart() || type == ColumnType.Scalar.JSON || type == ColumnType.Scalar.BLOB) {
            cell.write(row, JsonValues.read(parser, type));
        } else {
            char[] text = parser.getTextCharacters();
            int start = parser.getTextOffset();
            cell.write(row, text, start, start + parser.getTextLength());
        }
    }

    private int slot(String field) {
        Integer known = slots.get(field);
        if (known != null) {
            return known;
        }
        int slot = matcher.slot(field, objects::place);
        if (slots.size() < MAX_REMEMBERED_NAMES) {
            slots.put(field, slot);
        }
        return slot;
    }
}
