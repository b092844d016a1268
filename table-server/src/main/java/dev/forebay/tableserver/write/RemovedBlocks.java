package dev.forebay.tableserver.write;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.block.BlockRows;
import dev.forebay.tableserver.entry.LogEntry;
import dev.forebay.tableserver.read.MergeBatches;
import dev.forebay.tableserver.shard.HostedTable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.arrow.vector.VectorSchemaRoot;

/** The rows that a direct write takes out of an append table. They are kept until all are known, and then read once. */
final class RemovedBlocks implements BatchStream {
    private final int schemaVersion;
    private final List<Layout> layouts;
    private final PendingEntries entries;
    private final MergeBatches batches;
    private final Set<String> partitions = new HashSet<>();
    private int read;

    RemovedBlocks(WritePath path, HostedTable table, TableDefinition definition) {
        schemaVersion = definition.schemaVersion();
        layouts = table.schemas().layouts(schemaVersion);
        entries = path.pendingEntries();
        batches = new MergeBatches(definition, definition.columns(), path.sources.allocator());
    }

    /** Takes over an entry with one block, of shard 0. */
    void add(LogEntry entry, List<String> itsPartitions) {
        entries.add(entry);
        partitions.addAll(itsPartitions);
    }

    Set<String> partitions() {
        return partitions;
    }

    @Override
    public VectorSchemaRoot batch() {
        return batches.batch();
    }

    @Override
    public boolean next() {
        if (read == entries.size()) {
            return false;
        }
        BlockRows rows = entries.openBlock(entries.blocksOf(0).get(read++), schemaVersion, layouts);
        try {
            return batches.over(List.of(rows)).next();
        } finally {
            rows.block().close();
        }
    }

    @Override
    public void close() {
        batches.close();
        entries.close();
    }
}
