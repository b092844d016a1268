package dev.forebay.ingest;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.OmittedColumns;
import dev.forebay.model.table.TableDefinition;
import java.util.Arrays;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** A batch in the layout of a write, filled cell by cell from text. A cell that is left alone is NULL. */
final class RowCells implements AutoCloseable {
    private final VectorSchemaRoot root;
    private final CellWriter[] cells;
    private final BitVector deletes;
    private final TableDefinition table;

    /** @param rows how many to make room for at first */
    RowCells(TableDefinition table, int rows, BufferAllocator allocator) {
        this.table = table;
        root = VectorSchemaRoot.create(ArrowSchemas.forWrite(table), allocator);
        cells = new CellWriter[table.columns().size()];
        Arrays.setAll(
                cells,
                i -> new CellWriter(root.getVector(i), table.columns().get(i).type()));
        deletes = (BitVector) root.getVector(cells.length);
        root.getFieldVectors().forEach(vector -> TextBatches.expect(vector, rows));
    }

    VectorSchemaRoot root() {
        return root;
    }

    int columns() {
        return cells.length;
    }

    CellWriter cell(int slot) {
        return cells[slot];
    }

    void setDelete(int row, boolean isDelete) {
        deletes.setSafe(row, isDelete ? 1 : 0);
    }

    /** Only for a wide table. */
    void setMark(int row, byte[] mark) {
        OmittedColumns.marksIn(table, root).setSafe(row, mark);
    }

    void setOperation(int row, String operation) {
        setDelete(row, FieldMatcher.isDelete(operation));
    }

    @Override
    public void close() {
        root.close();
    }
}
