package dev.forebay.ingest;

import dev.forebay.model.table.ColumnType;
import dev.forebay.model.value.TypedValue;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Field;

/** Anyone's Arrow columns as types and single values, for the few rows that are not written to a table. */
public final class ForeignRows {
    private ForeignRows() {}

    /** The column type that holds the values of a field. */
    public static ColumnType typeOf(Field field, DictionaryProvider dictionaries) {
        return ForeignTypes.columnType(field, dictionaries);
    }

    /** The batch's lengths and offsets must be proven already. */
    public static List<TypedValue> read(VectorSchemaRoot batch, DictionaryProvider dictionaries, int row) {
        ForeignValues values = new ForeignValues(dictionaries);
        return batch.getFieldVectors().stream()
                .map(vector -> {
                    ColumnType type = typeOf(vector.getField(), dictionaries);
                    return new TypedValue(type, values.read(vector, row, type));
                })
                .toList();
    }
}
