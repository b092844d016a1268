package dev.forebay.ingest;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;

/** The batches of a Parquet or Arrow file, with the file's own columns and types. */
interface ForeignBatches extends AutoCloseable {
    ArrowReader reader();

    /** From 0 to 1, or NaN if the length is not known. */
    double fractionRead();

    default boolean next() throws IOException {
        return reader().loadNextBatch();
    }

    /** The column types that hold the file's values. */
    default Map<String, ColumnType> columnTypes() throws IOException {
        Map<String, ColumnType> types = new LinkedHashMap<>();
        for (Field field : reader().getVectorSchemaRoot().getSchema().getFields()) {
            if (types.put(field.getName(), ForeignTypes.columnType(field, reader())) != null) {
                throw new ForebayException(
                        ErrorCode.INVALID_FILE, "The file has two columns named '%s'".formatted(field.getName()));
            }
        }
        return Inference.withoutChangeColumns(types);
    }

    @Override
    void close() throws IOException;
}
