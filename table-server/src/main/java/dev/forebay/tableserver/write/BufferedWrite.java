package dev.forebay.tableserver.write;

import dev.forebay.model.batch.Layout;
import dev.forebay.model.batch.PackedRows;
import dev.forebay.model.batch.SchemaMapping;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.AtomicWrite;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.dedup.Claim;
import dev.forebay.tableserver.dedup.Repeats;
import dev.forebay.tableserver.entry.LogEntry;
import dev.forebay.tableserver.entry.WriteIdentity;
import dev.forebay.tableserver.read.Pin;
import dev.forebay.tableserver.resolve.Resolution;
import dev.forebay.tableserver.segment.SegmentDrafts;
import dev.forebay.tableserver.shard.HostedTable;
import dev.forebay.tableserver.shard.LoggedEdit;
import dev.forebay.tableserver.shard.Marker;
import java.util.List;
import java.util.OptionalLong;
import java.util.UUID;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An atomic write: its batches are checked and routed as they come, and stored only when it commits. A large one then
 * goes straight to change segments, and the log gets only a marker.
 */
final class BufferedWrite implements AtomicWrite {
    static final long MAX_BYTES = 16L << 30;

    private static final Logger LOG = LoggerFactory.getLogger(BufferedWrite.class);

    private final WritePath path;
    private final HostedTable table;

    /** The caller's, which can be older than the table's. */
    private final TableDefinition given;

    /** That of the entries. Reading old rows needs the table's present one. */
    private final TableDefinition definition;

    private PendingEntries entries;
    private Claim claim = Claim.NONE;
    private long turn;
    private long rows;
    private boolean usable = true;
    private boolean ofStatement;
    private WriteIdentity number = WriteIdentity.NONE;
    private @Nullable UUID key;
    private @Nullable Position read;
    private @Nullable OpenDeletes openDeletes;
    private @Nullable Runnable leaveGate;
    private @Nullable Unresolved unresolved;

    private record Unresolved(PendingEntries entries, LaterInputs.Origin origin) {}

    BufferedWrite(WritePath path, HostedTable table, TableDefinition given, long turn) {
        this.path = path;
        this.given = given;
        definition = table.definition();
        this.table = table;
        this.turn = turn;
        entries = path.pendingEntries();
    }

    BufferedWrite keyed(UUID idempotencyKey) {
        key = idempotencyKey;
        return this;
    }

    BufferedWrite numbered(WriteIdentity identity) {
        number = identity;
        return this;
    }

    BufferedWrite ifUnchangedSince(Position position) {
        read = position;
        ofStatement = true;
        return this;
    }

    BufferedWrite alone() {
        ofStatement = true;
        try {
            enter(true);
        } catch (RuntimeException failure) {
            close();
            throw failure;
        }
        return this;
    }

    @Override
    public void add(VectorSchemaRoot batch) {
        // A batch that fails leaves the write unusable, so that its other batches cannot be committed without it.
        use();
        try (IncomingBatch incoming = IncomingBatch.of(
                path, table, CheckedBatch.ofWholeRows(table, given, batch, rows, path.limits.rowBytes()), rows)) {
            CheckedBatch checked = incoming.checked();
            if (ofStatement) {
                incoming.checkAsUpdate();
            } else {
                checked.checkStreams(rows);
                if (rows == 0) {
                    TableQuota.admit(table, checked);
                } else {
                    TableQuota.count(table, checked);
                }
            }
            add(checked);
        }
        usable = true;
    }

    void add(CheckedBatch batch) {
        if (given.schemaVersion() == definition.schemaVersion()) {
            addCurrent(batch);
            return;
        }
        SchemaMapping mapping = new SchemaMapping(given.columns(), definition.columns());
        try (ArrowBuf packed = mapping.pack(batch.columns(), path.sources.allocator())) {
            List<Layout> layouts = table.schemas().layouts(definition.schemaVersion());
            addCurrent(CheckedBatch.trusted(table, definition, PackedRows.view(layouts, packed.memoryAddress())));
        }
    }

    private void addCurrent(CheckedBatch batch) {
        table.checkOpen();
        if (batch.openDeletes().count() > 0) {
            openDeletes =
                    openDeletes != null ? openDeletes : new OpenDeletes(table, definition, path.sources.allocator());
            openDeletes.add(batch);
        }
        if (batch.rows() > 0) {
            entries.add(Router.route(batch, turn++, path.sources.allocator()));
        }
        rows += batch.rows();
        if (entries.bytes() > MAX_BYTES) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "One write to table %s may hold %d GiB; split it"
                            .formatted(table.definition().name(), MAX_BYTES >> 30));
        }
        // Once it is logged, a write that fills the heap would do so again at every start.
        if (entries.blocks() > path.limits.blocks()) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "One write to table %s may have %d blocks, and a batch makes one for each shard that it reaches; send larger batches, or split the write"
                            .formatted(table.definition().name(), path.limits.blocks()));
        }
    }

    @Override
    public long commit() {
        use();
        if (key == null) {
            if (rows > 0) {
                commitAs(number);
            }
            return rows;
        }
        OptionalLong earlier = path.earlierAnswer(definition, key);
        if (earlier.isPresent()) {
            return earlier.getAsLong();
        }
        commitAs(new WriteIdentity.Keyed(key, rows));
        // A request with the same key may have been logged just before this one.
        return path.store.rowsOf(key, 0).orElse(rows);
    }

    void commitAs(WriteIdentity identity) {
        if (entries.size() == 0) {
            entries.add(LogEntry.pack(List.of(), path.sources.allocator()));
        }
        try {
            dropRepeats();
            OpenDeletes deletes = openDeletes;
            boolean resolved = deletes != null
                    ? withItsColumns(() -> resolve(deletes))
                    : !definition.isResolved() || withItsColumns(() -> resolveRows(identity));
            if (!resolved) {
                commitWithPresentColumns(identity);
                return;
            }
            boolean watched = ofStatement || (deletes != null && !path.store.isRepeat(definition.id(), identity));
            if (deletes != null) {
                refuseConflicts();
                path.appender.appendAll(
                        definition, entries.size(), nth -> deletes.resolve(entries.open(nth)), identity);
            } else if (entries.bytes() <= path.limits.bulkBytes() || !commitInBulk(identity)) {
                enter(read != null);
                refuseConflicts();
                path.appender.appendAll(definition, entries.size(), entries::open, identity);
            }
            if (ofStatement) {
                table.statements().revised(table.end());
            }
            if (unresolved != null) {
                path.resolved.tell(table, definition, unresolved.entries, unresolved.origin);
            } else if (watched && !definition.isResolved()) {
                LaterDeletes.tell(table, definition, entries, ofStatement);
            }
        } finally {
            close();
        }
    }

    @Override
    public void close() {
        usable = false;
        if (leaveGate != null) {
            leaveGate.run();
            leaveGate = null;
        }
        claim.close();
        entries.close();
        if (unresolved != null) {
            unresolved.entries.close();
        }
        if (openDeletes != null) {
            openDeletes.close();
        }
    }

    private void dropRepeats() {
        if (Repeats.areDropped(table)) {
            claim = path.repeats.claim(table, entries.size() > 1);
            try (PendingEntries all = entries) {
                entries = path.pendingEntries();
                for (int nth = 0; nth < all.size(); nth++) {
                    entries.add(claim.withoutRepeats(definition, all.open(nth)));
                }
            }
            claim.complete();
        }
    }

    /** False if the table's columns have changed since the write began. */
    private boolean withItsColumns(Runnable step) {
        try {
            step.run();
            return true;
        } catch (ForebayException failure) {
            if (failure.code() != ErrorCode.CONFLICT
                    || table.definition().schemaVersion() == definition.schemaVersion()) {
                throw failure;
            }
            return false;
        }
    }

    /** A repeat stores nothing, so it is neither resolved nor refused for what its rows would come to. */
    private void resolveRows(WriteIdentity identity) {
        enter(true);
        table.checkSchemaIs(definition);
        refuseConflicts();
        // A key can have expired since the last entry, by whose time the store goes.
        boolean isRepeat = identity instanceof WriteIdentity.Keyed keyed
                ? path.store.rowsOf(keyed.key(), path.nowMicros()).isPresent()
                : path.store.isRepeat(definition.id(), identity);
        Resolution.Mode mode = ofStatement ? Resolution.Mode.REPLACE : Resolution.Mode.MERGE;
        PendingEntries changes =
                isRepeat ? path.pendingEntries() : path.resolved.resolve(table, definition, entries, mode);
        if (isRepeat) {
            entries.close();
        } else {
            unresolved = new Unresolved(entries, new LaterInputs.Origin(table.end(), LaterInputs.PLAIN, mode));
        }
        entries = changes;
        if (entries.size() == 0) {
            entries.add(LogEntry.pack(List.of(), path.sources.allocator()));
        }
    }

    private void commitWithPresentColumns(WriteIdentity identity) {
        List<Layout> layouts = table.schemas().layouts(definition.schemaVersion());
        try (BufferedWrite mapped = new BufferedWrite(path, table, definition, turn)) {
            mapped.read = read;
            mapped.ofStatement = ofStatement;
            mapped.leaveGate = leaveGate;
            leaveGate = null;
            for (int nth = 0; nth < entries.size(); nth++) {
                try (LogEntry entry = entries.open(nth)) {
                    entry.blocks()
                            .forEach(block ->
                                    mapped.add(CheckedBatch.trusted(table, definition, entry.view(block, layouts))));
                }
            }
            mapped.commitAs(identity);
        }
    }

    private void resolve(OpenDeletes deletes) {
        try (Pin pin = path.pins.of(definition)) {
            deletes.readUpToCut(pin);
            enter(true);
            if (pin.laterEdits().stream().noneMatch(LoggedEdit::forgets)) {
                deletes.catchUp(pin);
                return;
            }
        }
        try (Pin pin = path.pins.of(definition)) {
            deletes.readUpToCut(pin);
        }
    }

    /** False, with nothing stored, if the warehouse does not take the segments. The log then carries the rows. */
    private boolean commitInBulk(WriteIdentity identity) {
        try (SegmentDrafts drafts = table.segments().drafts();
                BulkRows bulk = new BulkRows(path, table, definition.schemaVersion(), drafts);
                PendingEntries none = path.pendingEntries()) {
            try {
                bulk.addAll(entries);
            } catch (ForebayException failure) {
                LOG.debug("A large write to table {} goes through the log", definition.name(), failure);
                return false;
            }
            if (leaveGate == null) {
                table.backlog().awaitBulkBelow(path.limits.waitingBulkBytes(), Admission.MAX_WAIT);
            }
            enter(read != null);
            refuseConflicts();
            path.logMarker(definition, none, new Marker(bulk.finish(), null), identity, drafts);
            return true;
        }
    }

    private void refuseConflicts() {
        if (read != null) {
            Conflicts.refuseAny(path.sources, table, definition, read, entries);
        }
    }

    private void enter(boolean alone) {
        if (leaveGate == null) {
            path.admission.awaitRoom(table);
            Runnable leaveWatch = alone ? table.deleteWatch().gate().enter(false, Admission.MAX_WAIT) : () -> {};
            leaveGate = leaveWatch;
            Runnable leaveTable = table.gate().enter(alone, Admission.MAX_WAIT);
            leaveGate = () -> {
                leaveTable.run();
                leaveWatch.run();
            };
        }
    }

    private void use() {
        if (!usable) {
            throw new IllegalStateException("This write has failed or ended");
        }
        usable = false;
    }
}
