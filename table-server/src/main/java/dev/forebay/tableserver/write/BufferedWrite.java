package dev.forebay.tableserver.write;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.AtomicWrite;
import dev.forebay.model.table.Position;
import dev.forebay.tableserver.entry.LogEntry;
import dev.forebay.tableserver.entry.WriteIdentity;
import dev.forebay.tableserver.read.Pin;
import dev.forebay.tableserver.shard.HostedTable;
import java.util.List;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.function.IntFunction;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** An atomic write: its batches are checked and routed as they come, and logged only when it commits. */
final class BufferedWrite implements AtomicWrite {
    static final long MAX_BYTES = 16L << 30;

    private final WritePath path;
    private final HostedTable table;
    private final PendingEntries entries;
    private long turn;
    private long rows;
    private boolean usable = true;
    private @Nullable UUID key;
    private @Nullable Position read;
    private @Nullable OpenDeletes openDeletes;
    private @Nullable Runnable leaveGate;

    BufferedWrite(WritePath path, HostedTable table, long turn) {
        this.path = path;
        this.table = table;
        this.turn = turn;
        entries = new PendingEntries(path.scratchFolder, path.sources.allocator());
    }

    BufferedWrite keyed(UUID idempotencyKey) {
        key = idempotencyKey;
        return this;
    }

    BufferedWrite ifUnchangedSince(Position position) {
        read = position;
        return this;
    }

    BufferedWrite alone() {
        enter(true);
        return this;
    }

    @Override
    public void add(VectorSchemaRoot batch) {
        // A batch that fails leaves the write unusable, so that its other batches cannot be committed without it.
        use();
        add(CheckedBatch.of(table, batch, rows, path.limits.rowBytes()));
        usable = true;
    }

    void add(CheckedBatch batch) {
        table.checkOpen();
        if (batch.openDeletes().count() > 0) {
            openDeletes = openDeletes != null ? openDeletes : new OpenDeletes(table, path.sources.allocator());
            openDeletes.add(batch);
        }
        if (batch.rows() > 0) {
            entries.add(Router.route(table, batch, turn++, path.sources.allocator()));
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
                commitAs(WriteIdentity.NONE);
            }
            return rows;
        }
        OptionalLong earlier = path.earlierAnswer(key);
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
            OpenDeletes deletes = openDeletes;
            if (deletes == null) {
                enter(read != null);
                log(entries::open, identity);
                return;
            }
            try (Pin pin = Pin.of(path.sources, path.store, table.definition())) {
                deletes.readUpToCut(pin);
                enter(true);
                deletes.catchUp(pin);
            }
            log(nth -> deletes.resolve(entries.open(nth)), identity);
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
        entries.close();
        if (openDeletes != null) {
            openDeletes.close();
        }
    }

    private void log(IntFunction<LogEntry> source, WriteIdentity identity) {
        if (read != null) {
            Conflicts.refuseAny(path.sources, table, read, entries);
        }
        path.appender.appendAll(table.definition(), entries.size(), source, identity);
    }

    private void enter(boolean alone) {
        if (leaveGate == null) {
            path.admission.awaitRoom(table);
            leaveGate = table.gate().enter(alone, Admission.MAX_WAIT);
        }
    }

    private void use() {
        if (!usable) {
            throw new IllegalStateException("This write has failed or ended");
        }
        usable = false;
    }
}
