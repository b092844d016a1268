package dev.forebay.tableserver.write;

import dev.forebay.lake.FileChange;
import dev.forebay.lake.LakeEdit;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.batch.ByteRun;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ChangeKind;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.block.BlockRows;
import dev.forebay.tableserver.block.OpenBlock;
import dev.forebay.tableserver.entry.LogEntry;
import dev.forebay.tableserver.entry.WriteIdentity;
import dev.forebay.tableserver.index.KeyedShape;
import dev.forebay.tableserver.index.SomeChanges;
import dev.forebay.tableserver.read.Pin;
import dev.forebay.tableserver.read.ShardCursor;
import dev.forebay.tableserver.segment.Segment;
import dev.forebay.tableserver.segment.SegmentDrafts;
import dev.forebay.tableserver.shard.HostedTable;
import dev.forebay.tableserver.shard.LoggedEdit;
import dev.forebay.tableserver.shard.Marker;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** Turns a change that was made with files into segments, and commits them and its edit with a marker. */
final class FileChanges implements AutoCloseable {
    private static final int DELETES_PER_LOOKUP = 250_000;

    private final WritePath path;
    private final HostedTable table;
    private final Pin pin;
    private final TableDefinition definition;
    private final SegmentDrafts drafts;
    private final BulkRows rows;

    /** A resolved table's own rows, which wait for those before them. */
    private final PendingEntries unresolved;

    private Position since;
    private WriteIdentity identity = WriteIdentity.NONE;

    /** @param pin the table as the change found it */
    FileChanges(WritePath path, HostedTable table, Pin pin) {
        this.path = path;
        this.table = table;
        this.pin = pin;
        definition = pin.definition();
        unresolved = path.pendingEntries();
        since = pin.position();
        drafts = table.segments().drafts();
        rows = new BulkRows(path, table, definition.schemaVersion(), drafts);
    }

    /** Those that are to follow the change's settled ones. */
    BulkRows rows() {
        return rows;
    }

    /** Takes over one of those. */
    void add(LogEntry entry) {
        if (definition.isResolved()) {
            unresolved.add(entry);
        } else {
            rows.add(entry);
        }
    }

    void keepChangesSince(Position position) {
        since = position;
    }

    void identify(WriteIdentity other) {
        identity = other;
    }

    /** Of another writer. */
    void commit(FileChange change) {
        if (definition.isResolved()) {
            commitResolved(change, Set.of(), null);
            return;
        }
        List<Segment> segments = new ArrayList<>(writeSettled(change));
        writeUnsettled(change);
        segments.addAll(rows.finish());
        try (LaterWrites later = laterWrites(change.edit())) {
            later.catchUp();
            log(segments, change.edit(), Set.of(), later);
        }
    }

    /**
     * Of a statement. It logs nothing if the change turns out to be empty.
     *
     * @param replaced the partitions that it replaces. An append table's edit does not name those that are empty.
     */
    void commit(FileChange change, Set<String> replaced, LaterDeletes deletes) {

        List<Segment> segments = new ArrayList<>(writeSettled(change));
        writeUnsettled(change);
        List<Segment> own = List.copyOf(rows.finish());
        LakeEdit edit = change.edit();
        if (segments.isEmpty() && own.isEmpty() && edit.removedFiles().isEmpty()) {
            return;
        }
        try (LaterWrites later = laterWrites(edit)) {
            later.catchUp();
            Runnable leave = table.deleteWatch().gate().enter(true, Admission.MAX_WAIT);
            try {
                deletes.resolve(own, rows::add);
                segments.addAll(rows.finish());
                log(segments, edit, replaced, later);
            } finally {
                leave.run();
            }
        }
    }

    private LaterWrites laterWrites(LakeEdit edit) {
        return LaterWrites.toPartitions(path, table, pin, edit.forgottenPartitions(), drafts);
    }

    private void log(List<Segment> segments, LakeEdit edit, Set<String> replaced, LaterWrites later) {
        table.editTurns().alone(() -> {
            check(edit, replaced);
            later.catchUp();
            Runnable leave = enter(edit, later.needsWritersHeld());
            try {
                segments.addAll(later.finish());
                path.logMarker(later.definition(), later.tail(), new Marker(segments, edit), identity, drafts);
            } finally {
                leave.run();
            }
            noteReplaced(replaced);
            return true;
        });
    }

    /** @param inputs null for another writer's commit */
    void commitResolved(FileChange change, Set<String> replaced, @Nullable LaterInputs inputs) {
        table.editTurns().alone(() -> {
            check(change.edit(), replaced);
            Runnable leave = enter(change.edit(), true);
            try (PendingEntries none = path.pendingEntries()) {
                List<Segment> segments =
                        new ResolvedEdit(path, table, pin, drafts).resolve(change, unresolved, since, inputs);
                if (!segments.isEmpty() || change.edit().outsideInstant() != null) {
                    path.logMarker(definition, none, new Marker(segments, change.edit()), identity, drafts);
                    noteReplaced(replaced);
                }
                if (!change.edit().forgottenPartitions().isEmpty()) {
                    path.resolved.afterForgetting(table);
                }
                return true;
            } finally {
                leave.run();
            }
        });
    }

    private Runnable enter(LakeEdit edit, boolean alone) {
        return edit.outsideInstant() == null
                ? table.gate().enter(alone, Admission.MAX_WAIT)
                : table.gate().enterEvenIfShut(alone, Admission.MAX_WAIT);
    }

    private void noteReplaced(Set<String> replaced) {
        List<LoggedEdit> logged = table.cut().edits();
        LoggedEdit own = logged.get(logged.size() - 1);
        table.editTurns().noteReplaced(replaced, own.number());
        table.statements().replaced(replaced, own.start());
    }

    @Override
    public void close() {
        unresolved.close();
        rows.close();
        drafts.close();
    }

    private List<Segment> writeSettled(FileChange change) {
        BufferAllocator allocator = path.sources.allocator();
        try (BulkRows settled = new BulkRows(path, table, definition.schemaVersion(), drafts);
                BatchStream changes = change.settled(allocator)) {
            while (changes.next()) {
                BulkRows.route(trusted(changes.batch()), changes.batch(), allocator, settled::add);
            }
            forgetUnflushed(change.edit().forgottenPartitions(), settled);
            return settled.finish().stream().map(Segment::asSettled).toList();
        }
    }

    /** The lake lists the keys that it holds. Another writer's edit also voids those that were not flushed before it. */
    private void forgetUnflushed(Set<String> partitions, BulkRows settled) {
        PartitionChoice choice = new PartitionChoice(table, definition, partitions);
        for (ShardCursor cursor : partitions.isEmpty()
                ? List.<ShardCursor>of()
                : pin.cursors(List.of(), pin.lake().flushed(), pin.position())) {
            for (BlockRows part = cursor.next(); part != null; part = cursor.next()) {
                try (OpenBlock block = part.block()) {
                    KeyedShape shape = new KeyedShape(definition);
                    SomeChanges some = new SomeChanges(block.columns(), choice.among(block, part.rows()), block);
                    ResolvedRows deletes = new ResolvedRows(definition, path.sources.allocator(), settled::add);
                    ByteRun scratch = new ByteRun();
                    for (int nth = 0; nth < some.rows().count(); nth++) {
                        deletes.add(
                                shape.tombstone(some.cellsOf(shape, some.rows().get(nth), scratch), null),
                                true,
                                ChangeKind.FORGET);
                    }
                    deletes.finish();
                }
            }
        }
    }

    private void writeUnsettled(FileChange change) {
        try (BatchStream changes = change.toFlush(path.sources.allocator())) {
            boolean more = true;
            while (more) {
                more = writeSome(changes);
            }
        }
    }

    /**
     * Deletes take the ordering values that their rows had at the pin, which is after their commit. So no writer is held
     * back for them. False at the stream's end.
     */
    private boolean writeSome(BatchStream changes) {
        BufferAllocator allocator = path.sources.allocator();
        OpenDeletes deletes = null;
        try (PendingEntries withOpenDeletes = path.pendingEntries()) {
            boolean more = true;
            while ((deletes == null || deletes.count() < DELETES_PER_LOOKUP) && (more = changes.next())) {
                CheckedBatch batch = trusted(changes.batch());
                boolean open = batch.openDeletes().count() > 0;
                if (open) {
                    deletes = deletes != null ? deletes : OpenDeletes.ofOutsideWriter(table, definition, allocator);
                    deletes.add(batch);
                }
                BulkRows.route(batch, changes.batch(), allocator, open ? withOpenDeletes::add : rows::add);
            }
            if (deletes != null) {
                LaterDeletes.tell(table, definition, withOpenDeletes, false);
                deletes.readUpToCut(pin);
                for (int nth = 0; nth < withOpenDeletes.size(); nth++) {
                    rows.add(deletes.resolve(withOpenDeletes.open(nth)));
                }
            }
            return more;
        } finally {
            if (deletes != null) {
                deletes.close();
            }
        }
    }

    private CheckedBatch trusted(VectorSchemaRoot batch) {
        return CheckedBatch.trusted(table, definition, ColumnView.of(batch.getFieldVectors()));
    }

    private void check(LakeEdit edit, Set<String> replaced) {
        boolean forgottenSince = pin.laterEdits().stream()
                .anyMatch(other -> !Collections.disjoint(other.edit().forgottenPartitions(), replaced));
        if (forgottenSince
                || table.editTurns().anyReplacedAfter(replaced, pin.lake().lastEdit())) {
            throw new ForebayException(
                    ErrorCode.CONFLICT,
                    "Another statement replaced the same partitions of table %s while this one ran"
                            .formatted(definition.name()));
        }
        try (Pin now = path.pins.latest(table)) {
            now.lake().check(edit);
        }
    }
}
