package dev.forebay.client;

import dev.forebay.client.wire.Frame;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.OmittedColumns;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Quotas;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.VectorValues;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** Gathers rows into one batch in the layout of a write. Not thread-safe. */
final class RowBuffer implements AutoCloseable {
    private static final int FULL_BYTES = 1 << 20;

    /** A row with more than this travels alone, so that it cannot take its neighbours past the limit of a batch. */
    private static final int LARGE_ROW_BYTES = 4 << 20;

    private final TableDefinition table;
    private final Column[] columns;
    private final VectorSchemaRoot batch;
    private final FieldVector[] vectors;
    private final BitVector deletes;
    private final long fullRows;
    private final long fullBytes;
    private int rows;
    private long estimatedBytes;

    RowBuffer(TableDefinition table, Quotas.Rate quota, BufferAllocator allocator) {
        this.table = table;
        // A batch is let in whole, and the next waits until it is paid for, which must not outlast the retry limit.
        fullRows = quota.rows() == 0 ? Long.MAX_VALUE : quota.rows();
        fullBytes = quota.bytes() == 0 ? FULL_BYTES : Math.min(FULL_BYTES, quota.bytes());
        columns = table.columns().toArray(Column[]::new);
        batch = VectorSchemaRoot.create(ArrowSchemas.forWrite(table), allocator);
        vectors = batch.getFieldVectors().toArray(FieldVector[]::new);
        deletes = (BitVector) vectors[columns.length];
        for (FieldVector vector : vectors) {
            vector.setInitialCapacity(64);
        }
    }

    boolean isEmpty() {
        return rows == 0;
    }

    boolean isFull() {
        return estimatedBytes >= fullBytes || rows >= fullRows;
    }

    static boolean isLarge(long rowBytes) {
        return rowBytes > LARGE_ROW_BYTES;
    }

    /** At least a third of the bytes that a row takes in a batch, since text is counted in characters. */
    static long estimate(@Nullable Object[] values) {
        long bytes = 0;
        for (Object value : values) {
            bytes += estimateValue(value);
        }
        return bytes;
    }

    /** If this throws, part of the row is in the vectors: {@link #take} the rows before it, then go on. */
    void add(@Nullable Object[] values, byte @Nullable [] mark, boolean delete, long rowBytes) {
        for (int i = 0; i < columns.length; i++) {
            try {
                VectorValues.write(vectors[i], columns[i].type(), rows, values[i]);
            } catch (ForebayException misfit) {
                throw new ForebayException(
                        ErrorCode.INVALID_ROW,
                        "Table %s, column '%s': %s".formatted(table.name(), columns[i].name(), misfit.getMessage()),
                        misfit);
            }
        }
        if (mark != null) {
            OmittedColumns.marksIn(table, batch).setSafe(rows, mark);
            estimatedBytes += mark.length;
        }
        deletes.setSafe(rows++, delete ? 1 : 0);
        estimatedBytes += rowBytes;
    }

    /** Gives the rows so far, and starts again with the same memory. */
    Frame take() {
        batch.setRowCount(rows);
        Frame frame = Frame.batch(batch, "").detach();
        // Resetting zeroes whole buffers, which would dominate the cost of a small batch after a large one.
        boolean oversized = Arrays.stream(vectors).anyMatch(vector -> vector.getValueCapacity() > 16L * rows + 4096);
        for (FieldVector vector : vectors) {
            if (oversized || isLarge(estimatedBytes)) {
                vector.clear();
                vector.setInitialCapacity(64);
            } else {
                vector.reset();
            }
        }
        rows = 0;
        estimatedBytes = 0;
        return frame;
    }

    @Override
    public void close() {
        batch.close();
    }

    private static long estimateValue(@Nullable Object value) {
        if (value == null || value instanceof Number) {
            return 8;
        }
        if (value instanceof String text) {
            return 4L + text.length();
        }
        if (value instanceof byte[] bytes) {
            return 4L + bytes.length;
        }
        if (value instanceof List<?> list) {
            return 4 + estimate(list.toArray());
        }
        if (value instanceof Map<?, ?> map) {
            return 4 + estimate(map.keySet().toArray()) + estimate(map.values().toArray());
        }
        return 16;
    }
}
