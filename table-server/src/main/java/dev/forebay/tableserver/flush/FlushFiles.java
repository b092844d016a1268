package dev.forebay.tableserver.flush;

import dev.forebay.lake.DataFile;
import dev.forebay.master.ShardOwner;
import dev.forebay.model.filter.RowFilter;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.block.BlockRows;
import dev.forebay.tableserver.read.BlockSources;
import dev.forebay.tableserver.read.ChangeChunk;
import dev.forebay.tableserver.read.MergeBatches;
import dev.forebay.tableserver.read.ShardCursor;
import dev.forebay.tableserver.shard.HostedTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Writes a table's unflushed changes as lake files, merged first so that a replaced row is never encoded. */
public final class FlushFiles {
    private final BlockSources sources;
    private final long chunkBytes;

    /** A shard's changes are merged and written {@code chunkBytes} at a time. */
    public FlushFiles(BlockSources sources, long chunkBytes) {
        this.sources = sources;
        this.chunkBytes = chunkBytes;
    }

    public ShardOwner.Written write(HostedTable table, String instant, Position from) {
        Position to = table.cutForFlush();
        List<DataFile> files = new ArrayList<>();
        for (int shard = 0; shard < table.definition().shards(); shard++) {
            ShardCursor cursor = sources.cursor(table, shard, from.offset(shard), to.offset(shard));
            while (cursor.hasMore()) {
                try (ChangeChunk chunk = ChangeChunk.read(cursor, chunkBytes)) {
                    List<BlockRows> winners =
                            chunk.winners(table.definition(), new RowFilter(table.definition(), List.of()));
                    FileGroups.forEach(
                            table.definition(),
                            shard,
                            winners,
                            group -> write(table, instant, group).ifPresent(files::add));
                }
            }
        }
        return new ShardOwner.Written(files, to);
    }

    private Optional<DataFile> write(HostedTable table, String instant, FileGroups.Group group) {
        table.checkOpen();
        TableDefinition definition = table.definition();
        try (MergeBatches rows = new MergeBatches(definition, definition.columns(), sources.allocator())) {
            return table.lake().writeFlushFile(instant, group.partition(), group.bucket(), rows.over(group.rows()));
        }
    }
}
