package dev.forebay.model.batch;

import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Gathers rows of other batches into a new one, with one allocation and one copy. The copy is made when the batch is
 * built, so the sources must be held until then. Building empties the builder.
 */
public final class BatchBuilder {
    private final List<Layout> layouts;
    private final List<ColumnGather> columns;
    private int rows;

    public BatchBuilder(List<Layout> layouts) {
        this.layouts = layouts;
        columns = layouts.stream().map(ColumnGather::new).toList();
    }

    public List<Layout> layouts() {
        return layouts;
    }

    public BatchBuilder(Schema schema) {
        this(Layout.of(schema));
    }

    public void add(ColumnView[] source, Rows picked) {
        for (int i = 0; i < columns.size(); i++) {
            columns.get(i).add(source[i], picked);
        }
        rows += picked.count();
    }

    public int rows() {
        return rows;
    }

    /** A multiple of 8. */
    public long packedBytes() {
        long bytes = 0;
        for (ColumnGather column : columns) {
            bytes += column.packedBytes();
        }
        return bytes;
    }

    /** Writes the batch as {@link PackedRows}. */
    public void packInto(ArrowBuf target, long position) {
        target.checkBytes(position, position + packedBytes());
        long next = target.memoryAddress() + position;
        for (ColumnGather column : columns) {
            next = column.pack(next);
        }
        clear();
    }

    /** Gives the vectors new buffers, so whoever holds their old ones is not disturbed. */
    public void buildInto(List<FieldVector> vectors, BufferAllocator allocator) {
        try (ArrowBuf packed = allocator.buffer(packedBytes())) {
            packInto(packed, 0);
            PackedRows.load(packed, layouts, vectors);
        } finally {
            // Also after a failure, since the caller will free the sources.
            clear();
        }
    }

    public void buildInto(VectorSchemaRoot root, BufferAllocator allocator) {
        int count = rows;
        buildInto(root.getFieldVectors(), allocator);
        root.setRowCount(count);
    }

    private void clear() {
        columns.forEach(ColumnGather::clear);
        rows = 0;
    }
}
