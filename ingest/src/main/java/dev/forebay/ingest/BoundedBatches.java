package dev.forebay.ingest;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.TableWrites;
import dev.forebay.model.table.TableDefinition;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Passes batches on, and cuts those that are too large into pieces. */
final class BoundedBatches implements BatchStream {
    static final int USUAL_BYTES = 4 << 20;

    private final TableDefinition table;
    private final BatchStream source;
    private final VectorSchemaRoot root;
    private int nextRow;
    private int sourceRows;
    private int pieceRows;
    private long rowsGiven;

    BoundedBatches(TableDefinition table, BatchStream source, BufferAllocator allocator) {
        this.table = table;
        this.source = source;
        root = VectorSchemaRoot.create(source.batch().getSchema(), allocator);
    }

    @Override
    public VectorSchemaRoot batch() {
        return root;
    }

    @Override
    public boolean next() {
        root.clear();
        if (nextRow == sourceRows) {
            if (!source.next()) {
                return false;
            }
            nextRow = 0;
            sourceRows = source.batch().getRowCount();
            pieceRows = (int) Math.max(1, sourceRows / Math.max(1, bytes(source.batch()) / USUAL_BYTES));
        }
        int rows = Math.min(pieceRows, sourceRows - nextRow);
        while (take(rows) > 2 * USUAL_BYTES && rows > 1) {
            rows /= 2;
        }
        if (bytes(root) > TableWrites.MAX_BATCH_BYTES) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "Table %s, row %d: a row can take at most %d MiB"
                            .formatted(table.name(), rowsGiven + 1, TableWrites.MAX_BATCH_BYTES >> 20));
        }
        nextRow += rows;
        rowsGiven += rows;
        return true;
    }

    @Override
    public void close() {
        root.close();
        source.close();
    }

    private long take(int rows) {
        for (int i = 0; i < root.getFieldVectors().size(); i++) {
            FieldVector from = source.batch().getVector(i);
            if (rows == sourceRows) {
                SharedBuffers.share(from, root.getVector(i));
            } else {
                root.getVector(i).clear();
                from.makeTransferPair(root.getVector(i)).splitAndTransfer(nextRow, rows);
            }
        }
        root.setRowCount(rows);
        return bytes(root);
    }

    private static long bytes(VectorSchemaRoot batch) {
        return batch.getFieldVectors().stream()
                .mapToLong(FieldVector::getBufferSize)
                .sum();
    }
}
