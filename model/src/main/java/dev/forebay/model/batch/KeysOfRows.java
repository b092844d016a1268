package dev.forebay.model.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Spells the keys of rows that have a table's visible columns, as {@code KeyText} reads them. */
public final class KeysOfRows {
    private final JsonRows keys;
    private final boolean isArray;

    /** It reads whatever the root holds at each call. */
    public KeysOfRows(TableDefinition table, VectorSchemaRoot batch) {
        List<FieldVector> vectors = new ArrayList<>();
        for (Column column : table.lookUpKey()) {
            FieldVector vector = batch.getVector(column.name());
            if (vector == null) {
                throw new ForebayException(
                        ErrorCode.CONFLICT,
                        "The columns of table %s have just changed; try again".formatted(table.name()));
            }
            vectors.add(vector);
        }
        keys = new JsonRows(new VectorSchemaRoot(vectors));
        isArray = vectors.size() > 1;
    }

    public String text(int row) {
        String alone = isArray ? null : keys.text(0, row);
        if (alone != null) {
            return alone;
        }
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try (JsonGenerator json = JsonRows.generator(text)) {
            keys.writeArray(json, row);
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return text.toString(UTF_8);
    }
}
