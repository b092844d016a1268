package dev.forebay.tableserver.read;

import static java.util.Objects.requireNonNull;

import dev.forebay.model.batch.Rows;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.RowFilter;
import dev.forebay.model.filter.ValueRange;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.block.Block;
import dev.forebay.tableserver.block.BlockRows;
import dev.forebay.tableserver.block.OpenBlock;
import dev.forebay.tableserver.segment.Segment;
import dev.forebay.tableserver.segment.SegmentReader;
import dev.forebay.tableserver.shard.HostedTable;
import dev.forebay.tableserver.shard.Location;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads a range of one shard's changes in order, from memory, the log or segments, skipping blocks by statistics. */
public final class ShardCursor {
    private final BlockSources sources;
    private final HostedTable table;
    private final int shard;
    private long offset;
    private long end;
    private @Nullable ReaderSchema schema;
    private @Nullable List<Column> only;
    private @Nullable RowFilter pruning;
    private @Nullable Forgotten forgotten;
    private boolean skipsSettled;
    private @Nullable SegmentReader segmentReader;

    ShardCursor(BlockSources sources, HostedTable table, int shard, long from, long to) {
        this.sources = sources;
        this.table = table;
        this.shard = shard;
        offset = from;
        end = to;
    }

    /** Gives every block the columns of this definition. */
    public ShardCursor as(TableDefinition reader) {
        return as(reader, reader.columns());
    }

    /** @param needed reading ends in {@code CONFLICT} at a block for which one of these was dropped or widened */
    public ShardCursor as(TableDefinition reader, List<Column> needed) {
        schema = new ReaderSchema(table, reader, needed);
        return this;
    }

    /** Lets the other columns come as NULL, so that segments are read in part. */
    ShardCursor only(List<Column> columns) {
        only = columns;
        return this;
    }

    /** Passes over blocks in which no row passes a filter on the reader's columns. */
    public ShardCursor pruning(RowFilter filter) {
        pruning = filter.isEmpty() ? null : filter;
        return this;
    }

    /** Leaves out the changes that are void, so that the rows of a block may no longer be an unbroken range. */
    public ShardCursor without(Forgotten voided) {
        forgotten = voided;
        offset = Math.min(end, Math.max(offset, voided.wholeShardBefore(shard)));
        return this;
    }

    /** Leaves out the changes that edits carry out in the lake. */
    public ShardCursor withoutSettled() {
        skipsSettled = true;
        return this;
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

    /** The next rows, at least one, whose block the caller closes; null at the end. */
    public @Nullable BlockRows next() {
        while (offset < end) {
            Location location = table.locate(shard, offset);
            if (isRuledOut(location)) {
                offset = Math.min(end, location.endOffset());
                continue;
            }
            OpenBlock stored = open(location);
            if (stored == null) {
                continue;
            }
            OpenBlock open = schema == null ? stored : schema.adapt(stored, sources.allocator());
            try (open) {
                int from = (int) (offset - open.firstOffset());
                offset = Math.min(end, open.firstOffset() + open.rows());
                BlockRows part = new BlockRows(shard, open, Rows.range(from, (int) (offset - open.firstOffset())));
                part = forgotten == null ? part : part.narrowedTo(forgotten.without(part));
                if (part.rows().count() > 0 && mayMatch(location.block(), open)) {
                    open.buffer().getReferenceManager().retain();
                    return part;
                }
            }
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
            long next = Math.min(end, location.endOffset());
            blocks++;
            if (!isRuledOut(location) && mayMatchIfResident(location.block())) {
                blocksRead++;
                rowsRead += next - offset;
            }
            offset = next;
        }
        return new Survey(blocks, blocksRead, rowsRead);
    }

    record Survey(int blocks, int blocksRead, long rowsRead) {}

    /** Adds the bounds of a column in each block up to the end. False if one is neither known nor in memory. */
    boolean collectRanges(int column, List<ValueRange> ranges) {
        while (offset < end) {
            Location location = table.locate(shard, offset);
            offset = location.endOffset();
            if (!isRuledOut(location)) {
                ValueRange range = rangeIfResident(location.block(), column);
                if (range == null) {
                    return false;
                }
                ranges.add(range);
            }
        }
        return true;
    }

    private @Nullable ValueRange rangeIfResident(@Nullable Block block, int column) {
        if (block == null || !hasReadersColumns(block)) {
            return null;
        }
        ValueRange known = block.knownRange(column);
        try (OpenBlock open = known != null ? null : sources.cache().open(block, table.schemas())) {
            if (open == null) {
                return known;
            }
            ValueRange kept = block.range(column, open);
            return kept != null ? kept : RowFilter.rangeOf(open.columns()[column]);
        }
    }

    private boolean isRuledOut(Location location) {
        Block block = location.block();
        if (block == null) {
            Segment segment = requireNonNull(location.segment());
            return segment.isEmptied() || (skipsSettled && segment.settled());
        }
        return pruning != null && hasReadersColumns(block) && !pruning.mayMatch(block::knownRange);
    }

    private boolean mayMatchIfResident(@Nullable Block block) {
        if (block == null || pruning == null) {
            return true;
        }
        try (OpenBlock open = sources.cache().open(block, table.schemas())) {
            return open == null || mayMatch(block, open);
        }
    }

    /** A block that was read back from a segment can be joined with others, and then has other statistics. */
    private boolean mayMatch(@Nullable Block block, OpenBlock open) {
        return block == null
                || pruning == null
                || !hasReadersColumns(block)
                || block.firstOffset() != open.firstOffset()
                || block.place().rows() != open.rows()
                || pruning.mayMatch(column -> block.range(column, open));
    }

    private boolean hasReadersColumns(Block block) {
        return schema != null && block.schemaVersion() == schema.version();
    }

    /** Null if the change is elsewhere by now. */
    private @Nullable OpenBlock open(Location location) {
        try {
            return read(location);
        } catch (ForebayException failure) {
            // The block may have been sealed and cut from the log, purged, compacted or have expired, since it was
            // located.
            Location now = table.locate(shard, offset);
            if (Objects.equals(now.segment(), location.segment())) {
                throw failure;
            }
            return null;
        }
    }

    private OpenBlock read(Location location) {
        Block block = location.block();
        Segment segment = location.segment();
        OpenBlock resident = block == null ? null : sources.cache().open(block, table.schemas());
        if (resident != null) {
            return resident;
        }
        if (segment == null) {
            return sources.readFromLog(requireNonNull(block), table.schemas());
        }
        if (segmentReader == null || !segmentReader.segment().equals(segment)) {
            segmentReader = new SegmentReader(table.segments().files(), segment);
        }
        return segmentReader.open(offset, only, table.schemas(), sources.allocator());
    }
}
