package dev.forebay.sql.query;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.service.Statements;
import dev.forebay.model.value.VectorValues;
import dev.forebay.sql.syntax.ResultColumn;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;

/** A few rows that are already at hand, as one batch. */
public final class ListedRows implements BatchStream {
    private final VectorSchemaRoot batch;
    private final List<ResultColumn> columns;
    private List<? extends List<?>> unread;

    public ListedRows(List<ResultColumn> columns, List<? extends List<?>> rows, BufferAllocator allocator) {
        this(ResultColumn.schemaOf(columns), columns, rows, allocator);
    }

    private ListedRows(
            Schema schema, List<ResultColumn> columns, List<? extends List<?>> rows, BufferAllocator allocator) {
        this.batch = VectorSchemaRoot.create(schema, allocator);
        this.columns = columns;
        this.unread = rows;
    }

    /** The result of a statement that gives no columns. */
    public static ListedRows ofChange(long changedRows, BufferAllocator allocator) {
        Schema counted = new Schema(List.of(), Map.of(Statements.CHANGED_ROWS_KEY, Long.toString(changedRows)));
        return new ListedRows(counted, List.of(), List.of(), allocator);
    }

    @Override
    public VectorSchemaRoot batch() {
        return batch;
    }

    @Override
    public boolean next() {
        batch.clear();
        if (unread.isEmpty()) {
            return false;
        }
        for (int column = 0; column < columns.size(); column++) {
            FieldVector vector = batch.getVector(column);
            vector.setInitialCapacity(unread.size());
            vector.allocateNew();
            for (int row = 0; row < unread.size(); row++) {
                VectorValues.write(
                        vector, columns.get(column).type(), row, unread.get(row).get(column));
            }
        }
        batch.setRowCount(unread.size());
        unread = List.of();
        return true;
    }

    @Override
    public void close() {
        batch.close();
    }
}
