package dev.forebay.tableserver.write;

import dev.forebay.model.batch.BatchBuilder;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.block.BlockRows;
import dev.forebay.tableserver.block.OpenBlock;
import dev.forebay.tableserver.entry.LogEntry;
import dev.forebay.tableserver.read.Forgotten;
import dev.forebay.tableserver.read.Pin;
import dev.forebay.tableserver.read.ShardCursor;
import dev.forebay.tableserver.segment.Segment;
import dev.forebay.tableserver.segment.SegmentDrafts;
import dev.forebay.tableserver.shard.HostedTable;
import dev.forebay.tableserver.shard.LoggedEdit;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The changes that reached a keyed table while a batch change was made, and that its marker would make void or
 * override. They are written again behind its own rows, so the result is as if it had come first.
 */
final class LaterWrites implements AutoCloseable {
    /** What may go through the log, while the table's writers wait. */
    private static final long TAIL_BYTES = 1 << 20;

    private static final int MOST_ROUNDS = 8;

    private final WritePath path;
    private final HostedTable table;
    private final Supplier<List<LoggedEdit>> laterEdits;
    private final TableDefinition definition;
    private final @Nullable Choice choice;
    private final BulkRows bulk;
    private PendingEntries tail;
    private Position reached;
    private boolean foundAny;

    /** Tells which changes are concerned. */
    interface Choice {
        Rows among(OpenBlock block, Rows rows);
    }

    /** Of the partitions that an edit forgets. */
    static LaterWrites toPartitions(
            WritePath path, HostedTable table, Pin pin, Set<String> partitions, SegmentDrafts drafts) {
        TableDefinition definition = table.definition();
        Choice choice = partitions.isEmpty() ? null : new PartitionChoice(table, definition, partitions);
        return new LaterWrites(path, table, definition, pin.position(), choice, pin::laterEdits, drafts);
    }

    /** @param choice null if no change is concerned */
    LaterWrites(
            WritePath path,
            HostedTable table,
            TableDefinition definition,
            Position from,
            @Nullable Choice choice,
            Supplier<List<LoggedEdit>> laterEdits,
            SegmentDrafts drafts) {
        this.path = path;
        this.table = table;
        this.definition = definition;
        this.choice = choice;
        this.laterEdits = laterEdits;
        bulk = new BulkRows(path, table, definition.schemaVersion(), drafts);
        bulk.stopCountingEvents();
        tail = path.pendingEntries();
        reached = from;
    }

    /** That of the rows in {@link #tail}. */
    TableDefinition definition() {
        return definition;
    }

    boolean needsWritersHeld() {
        return choice != null;
    }

    boolean foundAny() {
        return foundAny;
    }

    /** Copies while the writers go on, until little is left. */
    void catchUp() {
        for (int round = 0; round < MOST_ROUNDS; round++) {
            copyToEnd();
            if (tail.bytes() <= TAIL_BYTES) {
                return;
            }
            bulk.addAll(tail);
            tail.close();
            tail = path.pendingEntries();
        }
    }

    /** Copies the rest. Gives the segments, which {@link #tail} follows. */
    List<Segment> finish() {
        if (needsWritersHeld()) {
            table.checkSchemaIs(definition);
        }
        copyToEnd();
        return bulk.finish();
    }

    PendingEntries tail() {
        return tail;
    }

    @Override
    public void close() {
        tail.close();
        bulk.close();
    }

    private void copyToEnd() {
        if (choice == null) {
            return;
        }
        Position end = table.end();
        Forgotten forgotten = new Forgotten(definition, table.lake(), laterEdits.get());
        for (int shard = 0; shard < definition.shards(); shard++) {
            ShardCursor cursor = path.sources
                    .cursor(table, shard, reached.offset(shard), end.offset(shard))
                    .as(definition)
                    .without(forgotten)
                    .withoutSettled();
            for (BlockRows part = cursor.next(); part != null; part = cursor.next()) {
                try (OpenBlock block = part.block()) {
                    copy(shard, block, choice.among(block, part.rows()));
                }
            }
        }
        reached = end;
    }

    private void copy(int shard, OpenBlock block, Rows rows) {
        BatchBuilder copied = new BatchBuilder(table.schemas().layouts(definition.schemaVersion()));
        copied.add(block.columns(), rows);
        if (copied.rows() > 0) {
            foundAny = true;
            tail.add(LogEntry.pack(List.of(new LogEntry.ShardRows(shard, copied)), path.sources.allocator()));
        }
    }
}
