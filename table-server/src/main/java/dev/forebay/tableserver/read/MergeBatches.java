package dev.forebay.tableserver.read;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.block.BlockRows;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Rows of open blocks as batches in the layout of {@code ArrowSchemas.forMerge}. The blocks stay their owner's. */
public final class MergeBatches implements BatchStream {
    private final ChangeBatch batch;
    private Iterator<BlockRows> parts = Collections.emptyIterator();

    public MergeBatches(TableDefinition table, List<Column> columns, BufferAllocator allocator) {
        batch = ChangeBatch.forMerge(table, columns, allocator);
    }

    /** Gives the stream its next rows, once it has ended. */
    public MergeBatches over(List<BlockRows> rows) {
        parts = rows.iterator();
        return this;
    }

    @Override
    public VectorSchemaRoot batch() {
        return batch.root();
    }

    @Override
    public boolean next() {
        List<BlockRows> taken = new ArrayList<>();
        long rows = 0;
        long bytes = 0;
        while (parts.hasNext() && rows < ChangeBatch.TARGET_ROWS && bytes < ChangeBatch.TARGET_BYTES) {
            BlockRows part = parts.next();
            taken.add(part);
            rows += part.rows().count();
            bytes += part.bytes();
        }
        if (rows > 0) {
            batch.fill(taken);
        }
        return rows > 0;
    }

    @Override
    public void close() {
        batch.close();
    }
}
