package dev.forebay.tableserver.write;

import dev.forebay.model.batch.BatchBuilder;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.block.BlockRows;
import dev.forebay.tableserver.block.OpenBlock;
import dev.forebay.tableserver.block.RowPartitions;
import dev.forebay.tableserver.entry.LogEntry;
import dev.forebay.tableserver.read.Forgotten;
import dev.forebay.tableserver.read.Pin;
import dev.forebay.tableserver.read.ShardCursor;
import dev.forebay.tableserver.segment.Segment;
import dev.forebay.tableserver.segment.SegmentDrafts;
import dev.forebay.tableserver.shard.HostedTable;
import java.util.List;
import java.util.Set;

/**
 * The changes that reached some partitions of a keyed table after an edit began, and that its marker would make void.
 * They are written again behind the edit's own rows, so the result is as if the edit had come first.
 */
final class LaterWrites implements AutoCloseable {
    /** What may go through the log, while the table's writers wait. */
    private static final long TAIL_BYTES = 1 << 20;

    private static final int MOST_ROUNDS = 8;

    private final WritePath path;
    private final HostedTable table;
    private final Pin pin;
    private final TableDefinition definition;
    private final Set<String> partitions;
    private final BulkRows bulk;
    private PendingEntries tail;
    private Position reached;

    LaterWrites(WritePath path, HostedTable table, Pin pin, Set<String> partitions, SegmentDrafts drafts) {
        this.path = path;
        this.table = table;
        this.pin = pin;
        this.partitions = partitions;
        definition = table.definition();
        bulk = new BulkRows(path, table, definition.schemaVersion(), drafts);
        tail = path.pendingEntries();
        reached = pin.position();
    }

    /** That of the rows in {@link #tail}. */
    TableDefinition definition() {
        return definition;
    }

    boolean needsWritersHeld() {
        return !partitions.isEmpty();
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
        if (partitions.isEmpty()) {
            return;
        }
        Position end = table.end();
        Forgotten forgotten = new Forgotten(definition, table.lake(), pin.laterEdits());
        for (int shard = 0; shard < definition.shards(); shard++) {
            ShardCursor cursor = path.sources
                    .cursor(table, shard, reached.offset(shard), end.offset(shard))
                    .as(definition)
                    .without(forgotten)
                    .withoutSettled();
            for (BlockRows part = cursor.next(); part != null; part = cursor.next()) {
                try (OpenBlock block = part.block()) {
                    copy(shard, block, part.rows());
                }
            }
        }
        reached = end;
    }

    private void copy(int shard, OpenBlock block, Rows rows) {
        RowPartitions found = new RowPartitions(definition);
        int[] partitionOfRow = found.of(block.columns(), Rows.range(0, block.rows()));
        List<Boolean> concerned = found.values().stream()
                .map(values -> partitions.contains(table.lake().partitionPath(values)))
                .toList();
        BatchBuilder copied = new BatchBuilder(table.schemas().layouts(definition.schemaVersion()));
        copied.add(block.columns(), rows.filter(row -> concerned.get(partitionOfRow[row])));
        if (copied.rows() > 0) {
            tail.add(LogEntry.pack(List.of(new LogEntry.ShardRows(shard, copied)), path.sources.allocator()));
        }
    }
}
