package dev.forebay.ingest;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.table.TableDefinition;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.DensityAwareVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Gathers the rows of a text format into batches. */
final class TextBatches implements BatchStream {
    private static final int FIRST_CAPACITY = 64;
    private static final int BYTES_PER_CELL = 8;

    /** The parser of one format. */
    interface RowReader {
        /** Writes the next row, leaving alone the cells that it has no value for. False at the end. */
        boolean read(RowCells batch, int row);

        /** How much text the rows so far took. */
        long bytesRead();
    }

    private final RowReader reader;
    private final VectorSchemaRoot root;
    private final RowCells cells;
    private boolean ended;

    TextBatches(TableDefinition table, RowReader reader, BufferAllocator allocator) {
        this.reader = reader;
        // Most requests are small. Vectors remember how far they grew, so later batches start at the right size.
        cells = new RowCells(table, FIRST_CAPACITY, allocator);
        root = cells.root();
    }

    /** Sizes the next allocation. Arrow's default is five times larger at each level of a list. */
    static void expect(FieldVector vector, int rows) {
        if (vector instanceof DensityAwareVector variable) {
            variable.setInitialCapacity(rows, 1);
        } else {
            vector.setInitialCapacity(rows);
        }
    }

    @Override
    public VectorSchemaRoot batch() {
        return root;
    }

    @Override
    public boolean next() {
        if (ended) {
            return false;
        }
        root.allocateNew();
        long start = reader.bytesRead();
        int rows = 0;
        while (reader.bytesRead() - start + (long) rows * cells.columns() * BYTES_PER_CELL
                < BoundedBatches.USUAL_BYTES) {
            cells.setDelete(rows, false);
            ended = !reader.read(cells, rows);
            if (ended) {
                break;
            }
            rows++;
        }
        root.setRowCount(rows);
        return rows > 0;
    }

    @Override
    public void close() {
        cells.close();
    }
}
