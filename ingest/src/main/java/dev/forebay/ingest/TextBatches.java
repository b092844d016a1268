package dev.forebay.ingest;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.table.TableDefinition;
import java.util.Arrays;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BitVector;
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
        boolean read(TextBatches batch, int row);
    }

    private final Contents contents;
    private final RowReader reader;
    private final VectorSchemaRoot root;
    private final CellWriter[] cells;
    private final BitVector deletes;
    private boolean ended;

    TextBatches(TableDefinition table, Contents contents, RowReader reader, BufferAllocator allocator) {
        this.contents = contents;
        this.reader = reader;
        root = VectorSchemaRoot.create(ArrowSchemas.forWrite(table), allocator);
        cells = new CellWriter[table.columns().size()];
        Arrays.setAll(
                cells,
                i -> new CellWriter(root.getVector(i), table.columns().get(i).type()));
        deletes = (BitVector) root.getVector(cells.length);
        // Most requests are small. Vectors remember how far they grew, so later batches start at the right size.
        root.getFieldVectors().forEach(vector -> expect(vector, FIRST_CAPACITY));
    }

    /** Sizes the next allocation. Arrow's default is five times larger at each level of a list. */
    static void expect(FieldVector vector, int rows) {
        if (vector instanceof DensityAwareVector variable) {
            variable.setInitialCapacity(rows, 1);
        } else {
            vector.setInitialCapacity(rows);
        }
    }

    CellWriter cell(int slot) {
        return cells[slot];
    }

    void setOperation(int row, String operation) {
        deletes.setSafe(row, FieldMatcher.isDelete(operation) ? 1 : 0);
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
        long start = contents.startRow();
        int rows = 0;
        while (contents.startRow() - start + (long) rows * cells.length * BYTES_PER_CELL < BoundedBatches.USUAL_BYTES) {
            deletes.setSafe(rows, 0);
            ended = !reader.read(this, rows);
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
        root.close();
    }
}
