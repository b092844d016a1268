package dev.forebay.tableserver.write;

import dev.forebay.model.batch.BatchBuilder;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.block.OpenBlock;
import dev.forebay.tableserver.entry.BlockPlace;
import dev.forebay.tableserver.entry.LogEntry;
import dev.forebay.tableserver.segment.Segment;
import dev.forebay.tableserver.segment.SegmentReader;
import dev.forebay.tableserver.shard.DeleteWatch;
import dev.forebay.tableserver.shard.HostedTable;
import java.util.List;
import java.util.function.Consumer;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** The keys that were deleted while an edit of a table with an ordering column was open. See {@link DeleteWatch}. */
final class LaterDeletes implements DeleteWatch.Listener, AutoCloseable {
    private static final int KEYS_PER_PASS = 500_000;

    private final WritePath path;
    private final HostedTable table;
    private final TableDefinition definition;
    private final List<Layout> layouts;

    // Guarded by this.
    private final PendingEntries noted;
    private @Nullable ForebayException failure;
    private boolean listening = true;

    LaterDeletes(WritePath path, HostedTable table, TableDefinition definition) {
        this.path = path;
        this.table = table;
        this.definition = definition;
        layouts = table.schemas().layouts(definition.schemaVersion());
        noted = path.pendingEntries();
    }

    void listen() {
        if (definition.orderingColumn().isPresent() && !definition.isResolved()) {
            table.deleteWatch().listeners().add(this);
        }
    }

    /** @param all whether every delete counts, or only those with no ordering value */
    static void tell(HostedTable table, TableDefinition written, PendingEntries entries, boolean all) {
        List<DeleteWatch.Listener> listeners = table.deleteWatch().listeners();
        for (int nth = 0; nth < entries.size() && !listeners.isEmpty(); nth++) {
            try (LogEntry entry = entries.open(nth)) {
                for (BlockPlace place : entry.blocks()) {
                    ColumnView[] block = entry.view(place, table.schemas().layouts(written.schemaVersion()));
                    Rows deletes = all
                            ? Rows.range(0, place.rows()).filter(block[block.length - 1]::getBoolean)
                            : CheckedBatch.trusted(table, written, block).openDeletes();
                    if (deletes.count() > 0) {
                        listeners.forEach(listener -> listener.deleted(written, place.shard(), block, deletes));
                    }
                }
            }
        }
    }

    @Override
    public synchronized void deleted(TableDefinition written, int shard, ColumnView[] block, Rows deletes) {
        if (!listening) {
            return;
        }
        Schema schema = table.schemas().schema(definition.schemaVersion());
        try (VectorSchemaRoot nulls = VectorSchemaRoot.create(schema, path.sources.allocator())) {
            nulls.allocateNew();
            nulls.setRowCount(block[0].rows());
            ColumnView[] keysOnly = ColumnView.of(nulls.getFieldVectors());
            keysOnly[keysOnly.length - 1] = block[block.length - 1];
            for (int i = 0; i < definition.primaryKey().size(); i++) {
                Column own = definition.primaryKey().get(i);
                Column theirs = written.primaryKey().get(i);
                if (!own.type().equals(theirs.type())) {
                    table.checkSchemaIs(definition);
                }
                keysOnly[definition.indexOf(own)] = block[written.indexOf(theirs)];
            }
            BatchBuilder rows = new BatchBuilder(layouts);
            rows.add(keysOnly, deletes);
            noted.add(LogEntry.pack(List.of(new LogEntry.ShardRows(shard, rows)), path.sources.allocator()));
        } catch (RuntimeException lost) {
            failure = ForebayException.from(lost);
        }
    }

    /**
     * Gives a delete for each of the edit's rows whose key was deleted, with that row's ordering value. Call it with the
     * watch's gate held.
     */
    void resolve(List<Segment> ownRows, Consumer<LogEntry> sink) {
        stopListening();
        for (int from = 0; from < noted.size(); ) {
            try (OpenDeletes deletes = new OpenDeletes(table, definition, path.sources.allocator())) {
                int to = from;
                for (; to < noted.size() && deletes.count() < KEYS_PER_PASS; to++) {
                    try (LogEntry entry = noted.open(to)) {
                        deletes.add(CheckedBatch.trusted(
                                table, definition, entry.view(entry.blocks().get(0), layouts)));
                    }
                }
                ownRows.forEach(segment -> read(segment, deletes));
                for (; from < to; from++) {
                    sink.accept(deletes.resolve(noted.open(from)));
                }
            }
        }
    }

    @Override
    public synchronized void close() {
        listening = false;
        table.deleteWatch().listeners().remove(this);
        noted.close();
    }

    private synchronized void stopListening() {
        listening = false;
        if (failure != null) {
            throw failure;
        }
    }

    private void read(Segment segment, OpenDeletes deletes) {
        SegmentReader reader = new SegmentReader(table.segments().files(), segment);
        for (long offset = segment.firstOffset(); offset < segment.endOffset(); ) {
            try (OpenBlock block = reader.open(offset, null, table.schemas(), path.sources.allocator())) {
                deletes.follow(block.columns(), Rows.range(0, block.rows()));
                offset += block.rows();
            }
        }
    }
}
