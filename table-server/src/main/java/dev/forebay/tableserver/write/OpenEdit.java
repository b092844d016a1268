package dev.forebay.tableserver.write;

import dev.forebay.lake.FileChange;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Position;
import dev.forebay.tableserver.PinnedTable;
import dev.forebay.tableserver.TableEdit;
import dev.forebay.tableserver.block.RowPartitions;
import dev.forebay.tableserver.entry.LogEntry;
import dev.forebay.tableserver.entry.WriteIdentity;
import dev.forebay.tableserver.read.Pin;
import dev.forebay.tableserver.shard.HostedTable;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.arrow.vector.VectorSchemaRoot;

/** An edit from its pin to its marker. */
final class OpenEdit implements TableEdit {
    private final WritePath path;
    private final HostedTable table;
    private final Pin pin;
    private final LaterDeletes deletes;
    private final LaterInputs inputs;
    private final Runnable ended;
    private final FileChanges changes;
    private final Set<String> written = new HashSet<>();
    private long turn = ThreadLocalRandom.current().nextInt();
    private long rows;
    private boolean usable = true;
    private boolean closed;

    /** Takes over the pin, which has all of the table in the lake, and what listens to later writes. */
    OpenEdit(WritePath path, HostedTable table, Pin pin, LaterDeletes deletes, LaterInputs inputs, Runnable ended) {
        this.inputs = inputs;
        this.deletes = deletes;
        this.path = path;
        this.table = table;
        this.pin = pin;
        this.ended = ended;
        changes = new FileChanges(path, table, pin);
        if (pin.definition().partitionColumns().isEmpty()) {
            written.add("");
        }
    }

    @Override
    public PinnedTable pinned() {
        return new BorrowedPin(pin);
    }

    @Override
    public void add(VectorSchemaRoot given) {
        use();
        CheckedBatch whole = CheckedBatch.ofWholeRows(table, pin.definition(), given, rows, path.limits.rowBytes());
        try (IncomingBatch incoming = IncomingBatch.of(path, table, whole, rows)) {
            add(incoming.checked());
        }
    }

    private void add(CheckedBatch batch) {
        if (batch.openDeletes().count() > 0) {
            throw new ForebayException(ErrorCode.INVALID_ARGUMENT, "A delete in an overwrite needs its ordering value");
        }
        if (batch.rows() > 0) {
            RowPartitions partitions = new RowPartitions(pin.definition());
            partitions.of(batch.columns(), Rows.range(0, batch.rows()));
            partitions.values().forEach(values -> written.add(table.lake().partitionPath(values)));
            changes.add(Router.route(batch, turn++, path.sources.allocator()));
        }
        rows += batch.rows();
        usable = true;
    }

    @Override
    public long commitOverwrite() {
        return commitReplacing(written);
    }

    @Override
    public long commitReplacingAll() {
        Set<String> all = new HashSet<>(written);
        all.addAll(pin.lake().partitions());
        return commitReplacing(all);
    }

    @Override
    public long commitRemoving(BatchStream rowIds) {
        use();
        return commit(pin.lake().removeRows(rowIds), Set.of());
    }

    long commitReplacing(Set<String> partitions) {
        use();
        return commit(pin.lake().removePartitions(partitions), partitions);
    }

    /** As {@code LakeSnapshot.removeEqualRows}. */
    void commitRemovingEqual(BatchStream removed, Set<String> partitions) {
        use();
        commit(pin.lake().removeEqualRows(removed, partitions), Set.of());
    }

    /** For rows that are checked and routed already. */
    BulkRows rows() {
        return changes.rows();
    }

    /** Of a resolved table: takes over rows that are checked already. */
    void add(LogEntry entry) {
        changes.add(entry);
    }

    /** Of a resolved table: its changes from here on stay, though the edit began later. */
    OpenEdit keepingChangesSince(Position position) {
        changes.keepChangesSince(position);
        return this;
    }

    OpenEdit identified(WriteIdentity identity) {
        changes.identify(identity);
        return this;
    }

    @Override
    public void close() {
        usable = false;
        if (!closed) {
            closed = true;
            try (pin;
                    changes;
                    deletes;
                    inputs) {
                ended.run();
            }
        }
    }

    private long commit(FileChange change, Set<String> replaced) {
        try (change) {
            if (pin.definition().isResolved()) {
                changes.commitResolved(change, replaced, inputs);
            } else {
                changes.commit(change, replaced, deletes);
            }
        }
        return rows;
    }

    private void use() {
        if (!usable) {
            throw new IllegalStateException("This edit has failed or ended");
        }
        usable = false;
    }
}
