package dev.forebay.ingest;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.JsonValues;
import java.io.IOException;

/** Reads JSON objects into a table's columns. */
final class JsonRowReader implements TextBatches.RowReader {
    private final JsonObjects objects;
    private final JsonFields fields;
    private final String positionField;
    private final BadRows badRows;
    private final RequiredValues required;

    JsonRowReader(TableDefinition table, JsonObjects objects, BadRows badRows) {
        this.objects = objects;
        this.badRows = badRows;
        fields = new JsonFields(table, objects::place);
        positionField = PositionLine.fieldIn(table);
        required = new RequiredValues(table, slot -> true);
    }

    @Override
    public boolean read(RowCells batch, int row) {
        try {
            while (objects.next()) {
                if (badRows.areLeftOut() ? readOrDrop(batch, row) : readObject(objects.parser(), batch, row)) {
                    return true;
                }
            }
            return false;
        } catch (IOException failure) {
            throw objects.malformed(failure);
        }
    }

    @Override
    public long bytesRead() {
        return objects.bytesRead();
    }

    /** Reads from a copy, so that a refusal leaves the file's parser at the end of the object. */
    private boolean readOrDrop(RowCells batch, int row) throws IOException {
        long line = objects.line();
        String text = JsonValues.copy(objects.parser());
        try (JsonParser copy = JsonValues.parser(text)) {
            copy.nextToken();
            if (!readObject(copy, batch, row)) {
                return false;
            }
            required.check(batch.root(), row, objects::place);
        } catch (NewFieldException needsAColumn) {
            throw needsAColumn;
        } catch (ForebayException refusal) {
            badRows.drop(row, refusal, line, objects.row(), text);
        }
        return true;
    }

    /** False if it is a position, not a row. */
    private boolean readObject(JsonParser parser, RowCells batch, int row) throws IOException {
        String field = parser.nextFieldName();
        if (positionField.equals(field)) {
            parser.nextToken();
            parser.skipChildren();
            if (parser.nextToken() == JsonToken.END_OBJECT) {
                return false;
            }
            fields.slot(field);
            field = parser.currentName();
        }
        fields.read(parser, field, batch, row);
        return true;
    }
}
