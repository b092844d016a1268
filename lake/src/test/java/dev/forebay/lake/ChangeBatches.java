package dev.forebay.lake;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.VectorValues;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Changes in the layout of a merge, a few to a batch, so that every read crosses batches. */
final class ChangeBatches implements BatchStream {
    private static final int BATCH_ROWS = 7;

    private final TableDefinition table;
    private final List<Column> columns;
    private final List<Change> changes;
    private final VectorSchemaRoot batch;
    private int next;

    ChangeBatches(TableDefinition table, List<Column> columns, List<Change> changes, BufferAllocator allocator) {
        this.table = table;
        this.columns = columns;
        this.changes = changes;
        batch = VectorSchemaRoot.create(ArrowSchemas.forMerge(table, columns), allocator);
    }

    @Override
    public VectorSchemaRoot batch() {
        return batch;
    }

    @Override
    public boolean next() {
        int count = Math.min(BATCH_ROWS, changes.size() - next);
        if (count == 0) {
            return false;
        }
        batch.getFieldVectors().forEach(vector -> vector.setInitialCapacity(count));
        batch.allocateNew();
        for (int row = 0; row < count; row++, next++) {
            List<Object> values = changes.get(next).valuesOf(table, columns);
            for (int i = 0; i < columns.size(); i++) {
                VectorValues.write(batch.getVector(i), columns.get(i).type(), row, values.get(i));
            }
            ((BitVector) batch.getVector(columns.size()))
                    .setSafe(row, changes.get(next).deleted() ? 1 : 0);
            ((BigIntVector) batch.getVector(columns.size() + 1)).setSafe(row, next);
        }
        batch.setRowCount(count);
        return true;
    }

    @Override
    public void close() {
        batch.close();
    }
}
