package dev.forebay.ingest;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;

/** The batches of a Parquet or Arrow file in the layout of a write. */
final class ConformedBatches implements BatchStream {
    private final String name;
    private final ForeignBatches source;
    private final Conformer conformer;

    ConformedBatches(TableDefinition table, String name, ForeignBatches source, BufferAllocator allocator) {
        this.name = name;
        this.source = source;
        conformer = new Conformer(table, allocator);
    }

    @Override
    public VectorSchemaRoot batch() {
        return conformer.batch();
    }

    @Override
    public boolean next() {
        conformer.batch().clear();
        try {
            while (source.next()) {
                if (conformer
                                .conform(source.reader().getVectorSchemaRoot(), source.reader())
                                .getRowCount()
                        > 0) {
                    return true;
                }
            }
            return false;
        } catch (IOException | RuntimeException failure) {
            throw IpcBatches.damaged(name, failure);
        }
    }

    @Override
    public void close() {
        conformer.close();
        try {
            source.close();
        } catch (IOException failure) {
            throw Refusals.unreadable(name, failure);
        }
    }
}
