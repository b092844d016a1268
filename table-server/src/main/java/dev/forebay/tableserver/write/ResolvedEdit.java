package dev.forebay.tableserver.write;

import dev.forebay.lake.FileChange;
import dev.forebay.lake.LakeEdit;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.block.BlockRows;
import dev.forebay.tableserver.block.OpenBlock;
import dev.forebay.tableserver.index.SomeChanges;
import dev.forebay.tableserver.read.Pin;
import dev.forebay.tableserver.resolve.Resolution;
import dev.forebay.tableserver.segment.Segment;
import dev.forebay.tableserver.segment.SegmentDrafts;
import dev.forebay.tableserver.shard.HostedTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/**
 * Makes the segments of an overwrite, or of another writer's commit, on a resolved table. The table's writers wait
 * meanwhile, since each of its rows needs the one before it.
 */
final class ResolvedEdit {
    private final WritePath path;
    private final HostedTable table;
    private final TableDefinition definition;
    private final Pin pin;
    private final SegmentDrafts drafts;
    private final BufferAllocator allocator;

    ResolvedEdit(WritePath path, HostedTable table, Pin pin, SegmentDrafts drafts) {
        this.path = path;
        this.table = table;
        this.pin = pin;
        this.drafts = drafts;
        definition = pin.definition();
        allocator = path.sources.allocator();
    }

    /**
     * @param own the rows of a statement
     * @param since the keys that have changed from here on keep their changes, as if the edit had come first
     */
    List<Segment> resolve(FileChange change, PendingEntries own, Position since, @Nullable LaterInputs inputs) {
        table.checkSchemaIs(definition);
        LakeEdit edit = change.edit();
        try (BulkRows settled = new BulkRows(path, table, definition.schemaVersion(), drafts);
                BulkRows following = new BulkRows(path, table, definition.schemaVersion(), drafts)) {
            ResolvedRows forgotten = new ResolvedRows(definition, allocator, settled::add);
            ResolvedRows rows = new ResolvedRows(definition, allocator, following::add);
            try (Resolution resolution = path.resolved.begin(table, definition, forgotten)) {
                forget(change, own, resolution);
                forgotten.finish();
                resolution.continueIn(rows);
                ResolvedWrites.addAll(resolution, table, definition, own, Resolution.Mode.REPLACE);
                SomeChanges.forEach(
                        change.toFlush(allocator),
                        some -> resolution.add(some.columns(), some.rows(), Resolution.Mode.OUTSIDE));
                if (!edit.forgottenPartitions().isEmpty()) {
                    keepLaterWrites(resolution, since, inputs, edit.forgottenPartitions());
                }
            }
            rows.finish();
            List<Segment> segments = new ArrayList<>();
            settled.finish().forEach(segment -> segments.add(segment.asSettled()));
            segments.addAll(following.finish());
            return segments;
        }
    }

    /** Another writer's commit to a wide table simply comes after them, since it can neither be refused nor merged. */
    private void keepLaterWrites(
            Resolution resolution, Position since, @Nullable LaterInputs inputs, Set<String> partitions) {
        boolean heardAll = inputs != null && since.equals(pin.position());
        if (inputs != null && (heardAll || !inputs.hasAll())) {
            inputs.replay(resolution, since, partitions);
        }
        if (inputs == null ? !definition.isWide() : !(heardAll && inputs.hasAll())) {
            forEachSince(
                    since,
                    part -> resolution.reinstate(
                            part.columns(),
                            part.rows().filter(row -> !part.block().kindOf(row).forgets())));
        }
    }

    private void forget(FileChange change, PendingEntries own, Resolution resolution) {
        SomeChanges.forEach(change.settled(allocator), some -> resolution.forget(some.columns(), some.rows()));
        if (!change.edit().forgottenPartitions().isEmpty()) {
            PartitionChoice choice =
                    new PartitionChoice(table, definition, change.edit().forgottenPartitions());
            forEachSince(
                    pin.lake().flushed(),
                    part -> resolution.forget(part.columns(), choice.among(part.block(), part.rows())));
            if (definition.orderingColumn().isPresent()) {
                // The index can have tombstones that the lake has dropped, and so does not list.
                ResolvedWrites.forEachBlock(
                        table,
                        definition,
                        own,
                        block -> resolution.forget(
                                block, choice.among(block, block[0].rows(), Rows.range(0, block[0].rows()))));
            }
        }
    }

    private void forEachSince(Position from, Consumer<BlockRows> reader) {
        Position end = table.end();
        for (int shard = 0; shard < definition.shards(); shard++) {
            var cursor = path.sources
                    .cursor(table, shard, from.offset(shard), end.offset(shard))
                    .as(definition);
            for (BlockRows part = cursor.next(); part != null; part = cursor.next()) {
                try (OpenBlock unused = part.block()) {
                    reader.accept(part);
                }
            }
        }
    }
}
