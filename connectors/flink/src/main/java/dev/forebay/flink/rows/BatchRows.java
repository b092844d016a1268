package dev.forebay.flink.rows;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.RowType;

/** An Arrow batch as Flink's rows. They are copies, which outlive it. */
public final class BatchRows {
    private final ValueReader[] readers;

    BatchRows(List<FieldVector> vectors, RowType type) {
        readers = new ValueReader[vectors.size()];
        Arrays.setAll(readers, field -> ValueReader.of(vectors.get(field), type.getTypeAt(field)));
    }

    /** @param columns for each field of {@code type}, its column in the batch. A TIME may be read as BIGINT microseconds. */
    public static BatchRows of(VectorSchemaRoot batch, List<Column> columns, RowType type) {
        return new BatchRows(
                columns.stream().map(column -> vectorOf(batch, column)).toList(), type);
    }

    public GenericRowData row(int index) {
        GenericRowData row = new GenericRowData(readers.length);
        for (int field = 0; field < readers.length; field++) {
            row.setField(field, readers[field].read(index));
        }
        return row;
    }

    private static FieldVector vectorOf(VectorSchemaRoot batch, Column column) {
        FieldVector vector = batch.getVector(column.name());
        if (vector == null || !ArrowSchemas.typeOf(vector.getField()).equals(Optional.of(column.type()))) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "The restored state reads a snapshot that has no column '%s' of type %s; start the job without it"
                            .formatted(column.name(), column.type()));
        }
        return vector;
    }
}
