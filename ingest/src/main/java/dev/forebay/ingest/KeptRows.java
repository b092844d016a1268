package dev.forebay.ingest;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.value.VectorValues;
import java.util.BitSet;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Passes batches on without the rows that were dropped from them. A row that is half written cannot be taken back. */
final class KeptRows implements BatchStream {
    private final BatchStream source;
    private final BitSet dropped;
    private final VectorSchemaRoot root;

    KeptRows(BatchStream source, BadRows badRows, BufferAllocator allocator) {
        this.source = source;
        dropped = badRows.dropped();
        root = VectorSchemaRoot.create(source.batch().getSchema(), allocator);
    }

    @Override
    public VectorSchemaRoot batch() {
        return root;
    }

    @Override
    public boolean next() {
        root.clear();
        int kept = 0;
        while (kept == 0) {
            dropped.clear();
            if (!source.next()) {
                return false;
            }
            kept = source.batch().getRowCount() - dropped.cardinality();
        }
        for (int i = 0; i < root.getFieldVectors().size(); i++) {
            if (dropped.isEmpty()) {
                SharedBuffers.share(source.batch().getVector(i), root.getVector(i));
            } else {
                copy(source.batch().getVector(i), root.getVector(i), kept);
            }
        }
        root.setRowCount(kept);
        return true;
    }

    @Override
    public void close() {
        root.close();
        source.close();
    }

    private void copy(FieldVector from, FieldVector to, int kept) {
        TextBatches.expect(to, kept);
        to.allocateNew();
        ColumnType type = ArrowSchemas.typeOf(from.getField()).orElseThrow();
        int row = dropped.nextClearBit(0);
        for (int next = 0; next < kept; next++, row = dropped.nextClearBit(row + 1)) {
            if (type.isNested()) {
                // Arrow's own copy knows only some of the types that can be inside.
                VectorValues.write(to, type, next, VectorValues.read(from, type, row));
            } else {
                to.copyFromSafe(row, next, from);
            }
        }
    }
}
