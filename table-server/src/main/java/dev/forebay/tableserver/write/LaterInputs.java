package dev.forebay.tableserver.write;

import dev.forebay.model.batch.BatchBuilder;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.entry.BlockPlace;
import dev.forebay.tableserver.entry.LogEntry;
import dev.forebay.tableserver.resolve.Resolution;
import dev.forebay.tableserver.shard.HostedTable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What writers gave a resolved table while an edit of it was open. The log has only what that came to against the rows
 * that the edit replaces, so the edit resolves it again against its own.
 */
final class LaterInputs implements AutoCloseable {
    /** In the place of a transaction's number. */
    static final long PLAIN = -1;

    private final WritePath path;
    private final HostedTable table;
    private final TableDefinition definition;
    private final List<Layout> layouts;

    // Guarded by this.
    private final PendingEntries noted;
    private final List<Origin> origins = new ArrayList<>();
    private final BitSet withdrawn = new BitSet();
    private @Nullable ForebayException failure;
    private boolean closed;

    /** @param before the table's end when the write was resolved */
    record Origin(Position before, long transaction, Resolution.Mode mode) {}

    LaterInputs(WritePath path, HostedTable table, TableDefinition definition) {
        this.path = path;
        this.table = table;
        this.definition = definition;
        layouts = table.schemas().layouts(definition.schemaVersion());
        noted = path.pendingEntries();
    }

    /** Otherwise it has only the deletes whose ordering values came from the rows that they removed. */
    boolean hasAll() {
        return definition.isWide() && !definition.movesRows();
    }

    boolean concerns(HostedTable written, TableDefinition columns) {
        return written.equals(table) && columns.schemaVersion() == definition.schemaVersion();
    }

    /** Never throws, since the write is stored already. */
    synchronized void note(Origin origin, ColumnView[] block) {
        try {
            Rows rows = closed ? Rows.range(0, 0) : wanted(block, origin.mode);
            if (rows.count() > 0) {
                BatchBuilder copy = new BatchBuilder(layouts);
                copy.add(block, rows);
                noted.add(LogEntry.pack(List.of(new LogEntry.ShardRows(0, copy)), path.sources.allocator()));
                origins.add(origin);
            }
        } catch (RuntimeException lost) {
            failure = ForebayException.from(lost);
        }
    }

    /** An earlier attempt to commit it was cut short. */
    synchronized void forget(long transaction) {
        for (int nth = 0; nth < origins.size(); nth++) {
            withdrawn.set(nth, withdrawn.get(nth) || origins.get(nth).transaction == transaction);
        }
    }

    /** Call it with the table's gate held alone. */
    synchronized void replay(Resolution resolution, Position since, Set<String> partitions) {
        if (failure != null) {
            throw failure;
        }
        List<Long> unapplied = table.preCommits().transactions();
        PartitionChoice choice = new PartitionChoice(table, definition, partitions);
        for (int nth = 0; nth < origins.size(); nth++) {
            Origin origin = origins.get(nth);
            if (withdrawn.get(nth)
                    || !origin.before.hasReached(since)
                    || (origin.transaction != PLAIN && unapplied.contains(origin.transaction))) {
                continue;
            }
            try (LogEntry entry = noted.open(nth)) {
                BlockPlace place = entry.blocks().get(0);
                ColumnView[] block = entry.view(place, layouts);
                Rows all = Rows.range(0, place.rows());
                Rows rows = definition.movesRows() ? all : choice.among(block, place.rows(), all);
                if (hasAll() && (origin.mode == Resolution.Mode.MERGE || !isDelete(block, 0))) {
                    resolution.add(block, rows, origin.mode);
                } else {
                    resolution.remove(block, rows);
                }
            }
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        path.resolved.stopTelling(this);
        noted.close();
    }

    private Rows wanted(ColumnView[] block, Resolution.Mode mode) {
        Rows all = Rows.range(0, block[0].rows());

        return hasAll()
                ? all
                : definition
                        .orderingColumn()
                        .map(column -> block[definition.indexOf(column)])
                        .map(ordering -> all.filter(row ->
                                isDelete(block, row) && (mode == Resolution.Mode.REPLACE || ordering.isNull(row))))
                        .orElse(Rows.range(0, 0));
    }

    private boolean isDelete(ColumnView[] block, int row) {
        return block[definition.columns().size()].getBoolean(row);
    }
}
