package dev.forebay.tableserver.flush;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.LakeSnapshot;
import dev.forebay.lake.LakeTable;
import dev.forebay.master.ShardOwner;
import dev.forebay.model.filter.RowFilter;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.block.BlockRows;
import dev.forebay.tableserver.read.BlockSources;
import dev.forebay.tableserver.read.ChangeChunk;
import dev.forebay.tableserver.read.Forgotten;
import dev.forebay.tableserver.read.MergeBatches;
import dev.forebay.tableserver.read.ShardCursor;
import dev.forebay.tableserver.shard.HostedTable;
import dev.forebay.tableserver.shard.LoggedEdit;
import dev.forebay.tableserver.shard.TableCut;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes a table's unflushed changes as lake files, merged first so that a replaced row is never encoded. */
public final class FlushFiles {
    /** A smaller one ends soon enough on one core, and leaves the others to writers and queries. */
    private static final long LARGE_FLUSH_ROWS = 500_000;

    /** Beyond twice the base files, which is what a compaction that keeps up can leave. */
    private static final long LOG_BYTES_ALLOWED = 1L << 30;

    /** Each holds a chunk and a row group. */
    private static final int MOST_THREADS = 4;

    private final FlushCrew crew =
            new FlushCrew(Math.min(MOST_THREADS, Runtime.getRuntime().availableProcessors()));
    private final BlockSources sources;
    private final long chunkBytes;
    private final long lateBytes;

    /**
     * @param chunkBytes how much of a shard is merged and written at a time
     * @param dueBytes the size at which a flush starts. One that is little larger is keeping up, and takes no further core.
     */
    public FlushFiles(BlockSources sources, long chunkBytes, long dueBytes) {
        lateBytes = dueBytes + dueBytes / 4;
        this.sources = sources;
        this.chunkBytes = chunkBytes;
    }

    public ShardOwner.Flush write(HostedTable table, Position from) {
        TableCut cut = table.flushStops().cutForFlush();
        // Read after the cut, so that no change before the cut has a later schema.
        TableDefinition definition = table.definition();
        LakeTable lake = table.lake(definition);
        Position to = cut.position();
        List<LoggedEdit> edits;
        boolean takesHelp;
        try (LakeSnapshot committed = lake.pin()) {
            edits = cut.editsAfter(committed);
            takesHelp = to.total() - from.total() >= LARGE_FLUSH_ROWS
                    && table.backlog().isPressing(lateBytes)
                    && !outrunsCompaction(committed.files());
        }
        Pending flush = new Pending(
                table,
                definition,
                lake,
                lake.beginFlush(LoggedEdit.editsOf(edits), cut.time().watermark()));
        flush.files.addAll(lake.writeEditFiles(flush.instant));
        crew.forEachShard(
                definition.shards(),
                takesHelp,
                shard -> flush.writeShard(
                        shard,
                        sources.cursor(table, shard, from.offset(shard), to.offset(shard))
                                .as(definition)
                                .without(new Forgotten(definition, lake, edits))
                                .withoutSettled()));
        return new ShardOwner.Flush(flush.instant, List.copyOf(flush.files), to);
    }

    /** One thread flushes no faster than compaction merges, so the writers are slowed until that has caught up. */
    static boolean outrunsCompaction(List<DataFile> files) {
        long excessBytes = 0;
        for (DataFile file : files) {
            excessBytes += file.isLog() ? file.bytes() : -2 * file.bytes();
        }
        return excessBytes > LOG_BYTES_ALLOWED;
    }

    private final class Pending {
        private final HostedTable table;
        private final TableDefinition definition;
        private final LakeTable lake;
        private final String instant;

        /** Those of one shard are in the order of their changes. */
        private final List<DataFile> files = Collections.synchronizedList(new ArrayList<>());

        Pending(HostedTable table, TableDefinition definition, LakeTable lake, String instant) {
            this.table = table;
            this.definition = definition;
            this.lake = lake;
            this.instant = instant;
        }

        void writeShard(int shard, ShardCursor cursor) {
            while (cursor.hasMore()) {
                try (ChangeChunk chunk = ChangeChunk.read(cursor, chunkBytes)) {
                    List<BlockRows> winners = chunk.winners(definition, new RowFilter(definition, List.of()));
                    if (!winners.isEmpty()) {
                        FileGroups.forEach(definition, shard, winners, this::bucketsOf, this::write);
                    }
                    table.backlog()
                            .written(chunk.parts().stream()
                                    .mapToLong(BlockRows::bytes)
                                    .sum());
                }
            }
        }

        private int bucketsOf(List<@Nullable Object> partition) {
            return definition.isKeyed() ? lake.buckets(instant, partition) : definition.shards();
        }

        private void write(FileGroups.Group group) {
            table.checkOpen();
            try (MergeBatches rows = new MergeBatches(definition, definition.columns(), sources.allocator())) {
                lake.writeFlushFile(instant, group.partition(), group.bucket(), rows.over(group.rows()))
                        .ifPresent(files::add);
            }
        }
    }
}
