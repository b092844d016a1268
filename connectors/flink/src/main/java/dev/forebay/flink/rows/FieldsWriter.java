package dev.forebay.flink.rows;

import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** Writes some of a row's fields, each into its vector. What is not written is NULL. */
final class FieldsWriter {
    private final RowData.FieldGetter[] getters;
    private final ValueWriter[] writers;

    FieldsWriter(List<FieldVector> vectors, RowType type, IntPredicate wanted) {
        int[] fields = IntStream.range(0, vectors.size()).filter(wanted).toArray();
        getters = new RowData.FieldGetter[fields.length];
        writers = new ValueWriter[fields.length];
        for (int i = 0; i < fields.length; i++) {
            LogicalType fieldType = type.getTypeAt(fields[i]);
            getters[i] = RowData.createFieldGetter(fieldType.copy(true), fields[i]);
            writers[i] = ValueWriter.of(vectors.get(fields[i]), fieldType);
        }
    }

    /** Gives about the bytes that the fields take. */
    long write(int index, RowData row) {
        long bytes = 0;
        for (int i = 0; i < getters.length; i++) {
            Object value = getters[i].getFieldOrNull(row);
            bytes += value == null ? Long.BYTES : writers[i].write(index, value);
        }
        return bytes;
    }
}
