package dev.forebay.tableserver.purge;

import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.table.RawTopic;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.block.BlockRows;
import dev.forebay.tableserver.block.OpenBlock;
import dev.forebay.tableserver.read.BlockSources;
import dev.forebay.tableserver.read.ShardCursor;
import dev.forebay.tableserver.segment.Segment;
import dev.forebay.tableserver.segment.SegmentDrafts;
import dev.forebay.tableserver.shard.HostedTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * One round of compacting a shard of a raw topic. It notes the keys of the records that have passed the retention since
 * the last round, as many as fit in memory, and erases each earlier record with one of those keys. Offsets stay.
 */
public final class TopicCompaction {
    /** A reader or a copy that holds the changes for longer makes the round start again later. */
    private static final Duration LONGEST_HOLD = Duration.ofSeconds(2);

    private final BlockSources sources;
    private final HostedTable table;
    private final TableDefinition definition;
    private final int shard;
    private final List<Segment> aged;
    private final long cleanOffset;

    public TopicCompaction(BlockSources sources, HostedTable table, int shard, long nowMicros) {
        this.sources = sources;
        this.table = table;
        this.shard = shard;
        definition = table.definition();
        aged = table.retention().aged(shard, nowMicros);
        cleanOffset = table.retention().cleanOffset(shard);
    }

    /** Only once as much is new as is clean, so that a record is read a few times and not in every round. */
    public boolean isDue() {
        long clean = 0;
        long dirty = 0;
        for (Segment segment : aged) {
            clean += segment.endOffset() <= cleanOffset ? segment.fileBytes() : 0;
            dirty += segment.endOffset() > cleanOffset ? segment.fileBytes() : 0;
        }
        return dirty > 0 && dirty >= clean;
    }

    /** False if it was cut short. Call it only if it {@link #isDue}, and while no purge runs. */
    public boolean run(int mostKeys, BooleanSupplier stopped) {
        long from = Math.max(cleanOffset, aged.get(0).firstOffset());
        long end = aged.get(aged.size() - 1).endOffset();
        LatestOffsets latest = new LatestOffsets((int) Math.min(mostKeys, end - from));
        long noted = scan(
                from,
                end,
                (block, row) -> !stopped.getAsBoolean()
                        && (!isKeyedRecord(block, row) || latest.note(keysOf(block), row, block.firstOffset() + row)));
        for (Segment segment : aged) {
            if (stopped.getAsBoolean()
                    || (segment.firstOffset() < noted && !segment.isEmptied() && !clean(segment, latest))) {
                return false;
            }
        }
        table.retention().cleanedBefore(shard, noted);
        return true;
    }

    private boolean clean(Segment segment, LatestOffsets latest) {
        BitSet erased = new BitSet();
        long[] left = {0};
        scan(segment.firstOffset(), segment.endOffset(), (block, row) -> {
            long offset = block.firstOffset() + row;
            if (!block.isErased(row)) {
                // A statement's delete stays, since a purge finds the record to erase by it.
                boolean goes = isKeyedRecord(block, row) && latest.hasLater(keysOf(block), row, offset);
                erased.set(Math.toIntExact(offset - segment.firstOffset()), goes);
                left[0] += goes ? 0 : 1;
            }
            return true;
        });
        if (left[0] == 0) {
            return table.retention().replace(segment, segment.emptied(), LONGEST_HOLD);
        }
        if (erased.isEmpty()) {
            return true;
        }
        try (SegmentDrafts drafts = table.segments().drafts()) {
            List<Segment> written = new ArrayList<>();
            table.inFolder(() -> written.add(new Blanks(definition, table.schemas(), sources.allocator())
                    .rewrite(segment, erased, cursor(segment.firstOffset(), segment.endOffset()), drafts)));
            return !written.isEmpty() && table.retention().replace(segment, written.get(0), LONGEST_HOLD);
        }
    }

    private interface Visitor {
        boolean goesOnAfter(OpenBlock block, int row);
    }

    /** Gives the offset of the change that the visitor refused, or else {@code to}. */
    private long scan(long from, long to, Visitor visitor) {
        ShardCursor cursor = cursor(from, to);
        for (BlockRows part = cursor.next(); part != null; part = cursor.next()) {
            try (OpenBlock block = part.block()) {
                for (int row = part.rows().from(); row < part.rows().to(); row++) {
                    if (!visitor.goesOnAfter(block, row)) {
                        return block.firstOffset() + row;
                    }
                }
            }
        }
        return to;
    }

    private ShardCursor cursor(long from, long to) {
        return sources.cursor(table, shard, from, to).as(definition);
    }

    private static boolean isKeyedRecord(OpenBlock block, int row) {
        return !keysOf(block).isNull(row) && !block.isDelete(row);
    }

    private static ColumnView keysOf(OpenBlock block) {
        return block.columns()[RawTopic.KEY];
    }
}
