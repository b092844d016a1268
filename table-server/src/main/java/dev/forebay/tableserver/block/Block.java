package dev.forebay.tableserver.block;

import dev.forebay.log.LogAddress;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.PackedRows;
import dev.forebay.model.batch.StoredValue;
import dev.forebay.model.filter.RowFilter;
import dev.forebay.model.filter.ValueRange;
import dev.forebay.tableserver.entry.BlockPlace;
import org.apache.arrow.memory.ArrowBuf;
import org.jspecify.annotations.Nullable;

/** The rows that one log entry gave one shard. They are in the log until they are sealed, and in memory until evicted. */
public final class Block {
    /** The most rows in one block. */
    public static final int MAX_ROWS = 65_536;

    /** Below this, looking at the rows costs no more than keeping their statistics. */
    private static final int FEWEST_ROWS_WITH_RANGES = 32;

    private static final int LONGEST_BOUND_BYTES = 128;

    private final LogAddress entry;
    private final BlockPlace place;
    private final int schemaVersion;

    // Set once at commit, before the table's lock publishes the block.
    private long firstOffset;
    private long commit;
    private long timeMicros;

    /** By column, each computed when a filter first needs it, so that writers never pay for statistics. */
    private @Nullable ValueRange @Nullable [] ranges;

    public Block(LogAddress entry, BlockPlace place, int schemaVersion) {
        this.entry = entry;
        this.schemaVersion = schemaVersion;
        this.place = place;
    }

    public void commitAt(long offset, long commitNumber, long commitMicros) {
        firstOffset = offset;
        commit = commitNumber;
        timeMicros = commitMicros;
    }

    public LogAddress entry() {
        return entry;
    }

    public BlockPlace place() {
        return place;
    }

    public int schemaVersion() {
        return schemaVersion;
    }

    public long firstOffset() {
        return firstOffset;
    }

    public long endOffset() {
        return firstOffset + place.rows();
    }

    public long timeMicros() {
        return timeMicros;
    }

    /** Takes over one reference to {@code buffer}, which holds this block's rows at {@code position}. */
    public OpenBlock open(ArrowBuf buffer, int position, BlockSchemas schemas) {
        ColumnView[] columns = PackedRows.view(schemas.layouts(schemaVersion), buffer.memoryAddress() + position);
        return new OpenBlock(
                buffer,
                place.bytes(),
                schemaVersion,
                columns,
                firstOffset,
                CommitRuns.of(place.rows(), commit, timeMicros));
    }

    public synchronized @Nullable ValueRange knownRange(int column) {
        return ranges == null ? null : ranges[column];
    }

    /** Computes and remembers a column's bounds, where they are worth keeping. */
    public synchronized @Nullable ValueRange range(int column, OpenBlock rows) {
        if (place.rows() < FEWEST_ROWS_WITH_RANGES) {
            return null;
        }
        if (ranges == null) {
            ranges = new ValueRange[rows.columns().length];
        }
        if (ranges[column] == null) {
            ValueRange range = RowFilter.rangeOf(rows.columns()[column]);
            ranges[column] = isShort(range.least()) && isShort(range.greatest()) ? range : null;
        }
        return ranges[column];
    }

    private static boolean isShort(@Nullable Object bound) {
        return !(bound instanceof StoredValue value) || value.bytes().length <= LONGEST_BOUND_BYTES;
    }
}
