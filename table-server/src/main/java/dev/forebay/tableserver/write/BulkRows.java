package dev.forebay.tableserver.write;

import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.batch.RowRules;
import dev.forebay.model.batch.Rows;
import dev.forebay.tableserver.block.BlockRows;
import dev.forebay.tableserver.block.OpenBlock;
import dev.forebay.tableserver.entry.LogEntry;
import dev.forebay.tableserver.segment.Segment;
import dev.forebay.tableserver.segment.SegmentDrafts;
import dev.forebay.tableserver.shard.HostedTable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Rows that go straight to change segments in the warehouse, for a marker to commit. */
final class BulkRows implements AutoCloseable {
    /** So much waits in a temporary file, in order that each shard's segment is large. */
    private static final long PENDING_BYTES = 512L << 20;

    private static final int PENDING_BLOCKS = 65_536;

    /** Leaves room for the padding of many small blocks within a log entry's limit. */
    private static final long SLICE_BYTES = 16L << 20;

    private final WritePath path;
    private final HostedTable table;
    private final int schemaVersion;
    private final SegmentDrafts drafts;
    private final List<Segment> segments = new ArrayList<>();
    private PendingEntries pending;
    private boolean countsEvents = true;

    /** The segments are safe from sweeping for as long as {@code drafts} is open. */
    BulkRows(WritePath path, HostedTable table, int schemaVersion, SegmentDrafts drafts) {
        this.path = path;
        this.table = table;
        this.schemaVersion = schemaVersion;
        this.drafts = drafts;
        pending = path.pendingEntries();
    }

    /** Takes over the entry. */
    void add(LogEntry entry) {
        pending.add(entry);
        if (pending.bytes() >= PENDING_BYTES || pending.blocks() >= PENDING_BLOCKS) {
            writePending();
        }
    }

    /** Of a file that is among the {@link #drafts} by the time of the marker. */
    void add(Segment segment) {
        writePending();
        segments.add(segment);
    }

    /** Of a block in a file that is added as it is. */
    void countEvents(int shard, OpenBlock block) {
        table.clock().newCount(schemaVersion, path.nowMicros()).ifPresent(count -> {
            count.add(shard, block.columns());
            drafts.count(count.events());
        });
    }

    /** Says that the rows from here on are given again, and so were events when they first came. */
    void stopCountingEvents() {
        if (countsEvents) {
            writePending();
            countsEvents = false;
        }
    }

    SegmentDrafts drafts() {
        return drafts;
    }

    /** All the rows, if none is in a segment yet and the log may as well carry them. */
    Optional<PendingEntries> allIfFew() {
        boolean few = segments.isEmpty()
                && pending.bytes() <= path.limits.bulkBytes()
                && pending.blocks() <= path.limits.blocks();
        return few ? Optional.of(pending) : Optional.empty();
    }

    /** Writes entries that the caller keeps. */
    void addAll(PendingEntries entries) {
        writePending();
        write(entries);
    }

    /** Routes a batch of any size that the lake gave, in the layout of {@code ArrowSchemas.forMerge}. */
    static void route(CheckedBatch batch, VectorSchemaRoot source, BufferAllocator allocator, Consumer<LogEntry> sink) {
        ColumnView shards = ColumnView.of(source.getVector(batch.columns().length));
        int count = batch.table().shards();
        for (int from = 0; from < batch.rows(); ) {
            int to = batch.rows();
            while (to - from > 1 && RowRules.bytesOf(batch.columns(), from, to) > SLICE_BYTES) {
                to = (from + to) >>> 1;
            }
            sink.accept(Router.route(
                    batch, Rows.range(from, to), row -> Math.floorMod(shards.getLong(row), count), allocator));
            from = to;
        }
    }

    /** In their order within each shard. */
    List<Segment> finish() {
        writePending();
        return segments;
    }

    @Override
    public void close() {
        pending.close();
    }

    private BlockRows counted(BlockRows whole) {
        if (countsEvents) {
            countEvents(whole.shard(), whole.block());
        }
        return whole;
    }

    private void writePending() {
        write(pending);
        pending.close();
        pending = path.pendingEntries();
    }

    private void write(PendingEntries entries) {
        List<Layout> layouts = table.schemas().layouts(schemaVersion);
        for (int shard = 0; shard < table.definition().shards(); shard++) {
            Iterator<PendingEntries.Place> places = entries.blocksOf(shard).iterator();
            if (places.hasNext()) {
                table.checkOpen();
                segments.add(drafts.write(
                        shard,
                        () -> places.hasNext()
                                ? counted(entries.openBlock(places.next(), schemaVersion, layouts))
                                : null,
                        path.sources.allocator()));
            }
        }
    }
}
