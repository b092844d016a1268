package dev.forebay.tableserver.read;

import static java.util.Objects.requireNonNull;

import dev.forebay.model.batch.Rows;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.RowFilter;
import dev.forebay.tableserver.block.Block;
import dev.forebay.tableserver.block.BlockRows;
import dev.forebay.tableserver.block.OpenBlock;
import dev.forebay.tableserver.segment.Segment;
import dev.forebay.tableserver.segment.SegmentReader;
import dev.forebay.tableserver.shard.HostedTable;
import dev.forebay.tableserver.shard.Location;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads a range of one shard's changes in order, from memory, the log or segments, skipping blocks by statistics. */
public final class ShardCursor {
    private final BlockSources sources;
    private final HostedTable table;
    private final int shard;
    private final RowFilter pruning;
    private long offset;
    private long end;
    private @Nullable SegmentReader segmentReader;

    ShardCursor(BlockSources sources, HostedTable table, int shard, long from, long to, RowFilter pruning) {
        this.sources = sources;
        this.table = table;
        this.shard = shard;
        this.pruning = pruning;
        offset = from;
        end = to;
    }

    /** The offset of the next change. */
    long offset() {
        return offset;
    }

    public boolean hasMore() {
        return offset < end;
    }

    void moveTo(long other) {
        offset = other;
    }

    void extendTo(long newEnd) {
        end = newEnd;
    }

    /** The next unbroken range of rows, whose block the caller closes; null at the end. */
    public @Nullable BlockRows next() {
        while (offset < end) {
            Location location = table.locate(shard, offset);
            Block block = location.block();
            if (block != null && !pruning.mayMatch(block::knownRange)) {
                offset = Math.min(end, block.endOffset());
                continue;
            }
            OpenBlock open = open(location);
            int from = (int) (offset - open.firstOffset());
            offset = Math.min(end, open.firstOffset() + open.rows());
            boolean same = block != null
                    && block.firstOffset() == open.firstOffset()
                    && block.place().rows() == open.rows();
            if (block == null || !same || pruning.mayMatch(column -> block.range(column, open))) {
                return new BlockRows(shard, open, Rows.range(from, (int) (offset - open.firstOffset())));
            }
            open.close();
        }
        return null;
    }

    /** What reading to the end would take. It looks only into blocks that are in memory. */
    Survey survey() {
        int blocks = 0;
        int blocksRead = 0;
        long rowsRead = 0;
        while (offset < end) {
            Location location = table.locate(shard, offset);
            Block block = location.block();
            long next = block != null
                    ? block.endOffset()
                    : requireNonNull(location.segment()).endOffset();
            blocks++;
            if (block == null || mayMatch(block)) {
                blocksRead++;
                rowsRead += Math.min(end, next) - offset;
            }
            offset = Math.min(end, next);
        }
        return new Survey(blocks, blocksRead, rowsRead);
    }

    record Survey(int blocks, int blocksRead, long rowsRead) {}

    private boolean mayMatch(Block block) {
        if (pruning.isEmpty() || !pruning.mayMatch(block::knownRange)) {
            return pruning.isEmpty();
        }
        try (OpenBlock open = sources.cache().open(block, table.layouts())) {
            return open == null || pruning.mayMatch(column -> block.range(column, open));
        }
    }

    private OpenBlock open(Location location) {
        try {
            return read(location);
        } catch (ForebayException failure) {
            // The block may have been sealed and cut from the log, or have expired, since it was located.
            Location now = table.locate(shard, offset);
            if (Objects.equals(now.segment(), location.segment())) {
                throw failure;
            }
            return read(now);
        }
    }

    private OpenBlock read(Location location) {
        Block block = location.block();
        Segment segment = location.segment();
        OpenBlock resident = block == null ? null : sources.cache().open(block, table.layouts());
        if (resident != null) {
            return resident;
        }
        if (segment == null) {
            return sources.readFromLog(requireNonNull(block), table.layouts());
        }
        if (segmentReader == null || !segmentReader.segment().equals(segment)) {
            segmentReader = new SegmentReader(table.segmentFiles(), segment);
        }
        return segmentReader.open(offset, table.layouts(), sources.allocator());
    }
}
