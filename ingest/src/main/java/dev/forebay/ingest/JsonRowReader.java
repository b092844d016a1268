package dev.forebay.ingest;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;

/** Reads JSON objects into a table's columns. */
final class JsonRowReader implements TextBatches.RowReader {
    private final JsonObjects objects;
    private final JsonParser parser;
    private final JsonFields fields;
    private final String positionField;

    JsonRowReader(TableDefinition table, JsonObjects objects) {
        this.objects = objects;
        parser = objects.parser();
        fields = new JsonFields(table, objects::place);
        positionField = PositionLine.fieldIn(table);
    }

    @Override
    public boolean read(RowCells batch, int row) {
        try {
            while (objects.next()) {
                String field = parser.nextFieldName();
                if (positionField.equals(field)) {
                    parser.nextToken();
                    parser.skipChildren();
                    if (parser.nextToken() == JsonToken.END_OBJECT) {
                        continue;
                    }
                    fields.slot(field);
                    field = parser.currentName();
                }
                fields.read(parser, field, batch, row);
                return true;
            }
            return false;
        } catch (IOException failure) {
            throw objects.malformed(failure);
        }
    }
}
