package dev.forebay.tableserver.read;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.filter.RowFilter;
import dev.forebay.model.table.TableDefinition;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** The unflushed changes that a snapshot scan merges, thinned chunk by chunk so that memory stays bounded. */
final class FreshChanges implements BatchStream {
    private static final long CHUNK_BYTES = 16 << 20;

    private final TableDefinition table;
    private final RowFilter belowMerge;
    private final Deque<ShardCursor> cursors;
    private final MergeBatches batches;
    private @Nullable ChangeChunk chunk;

    FreshChanges(TableDefinition table, List<ShardCursor> cursors, RowFilter belowMerge, MergeBatches batches) {
        this.table = table;
        this.cursors = new ArrayDeque<>(cursors);
        this.belowMerge = belowMerge;
        this.batches = batches;
    }

    @Override
    public VectorSchemaRoot batch() {
        return batches.batch();
    }

    @Override
    public boolean next() {
        while (!batches.next()) {
            closeChunk();
            if (cursors.isEmpty()) {
                return false;
            }
            chunk = ChangeChunk.read(cursors.getFirst(), CHUNK_BYTES);
            if (chunk.isEmpty()) {
                cursors.removeFirst();
            }
            batches.over(chunk.winners(table, belowMerge));
        }
        return true;
    }

    @Override
    public void close() {
        cursors.clear();
        batches.over(List.of()).close();
        closeChunk();
    }

    private void closeChunk() {
        if (chunk != null) {
            chunk.close();
            chunk = null;
        }
    }
}
