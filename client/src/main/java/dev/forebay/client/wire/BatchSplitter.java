package dev.forebay.client.wire;

import java.util.function.Consumer;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Cuts a batch that is too large for one message or one write into runs of rows. */
public final class BatchSplitter {
    private BatchSplitter() {}

    /** Passes on the batch or its parts, in order. A single row is passed on whatever its size. */
    public static void split(VectorSchemaRoot batch, long maxBytes, Consumer<VectorSchemaRoot> action) {
        int rows = batch.getRowCount();
        long bytes = batch.getFieldVectors().stream()
                .mapToLong(FieldVector::getBufferSize)
                .sum();
        if (bytes <= maxBytes || rows <= 1) {
            action.accept(batch);
            return;
        }
        try (VectorSchemaRoot half = batch.slice(0, rows / 2)) {
            split(half, maxBytes, action);
        }
        try (VectorSchemaRoot half = batch.slice(rows / 2)) {
            split(half, maxBytes, action);
        }
    }
}
