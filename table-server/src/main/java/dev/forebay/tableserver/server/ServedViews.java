package dev.forebay.tableserver.server;

import dev.forebay.model.batch.ByteRun;
import dev.forebay.model.batch.Cells;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.ViewStatus;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.tableserver.Bookmark;
import dev.forebay.tableserver.ViewAccess;
import dev.forebay.tableserver.index.KeyState;
import dev.forebay.tableserver.index.KeyedShape;
import dev.forebay.tableserver.index.SomeChanges;
import dev.forebay.tableserver.read.Pin;
import dev.forebay.tableserver.read.Pins;
import dev.forebay.tableserver.shard.ChangeWaits;
import dev.forebay.tableserver.shard.HostedTable;
import dev.forebay.tableserver.shard.ShardStore;
import dev.forebay.tableserver.store.StateFolder;
import dev.forebay.tableserver.store.Stores;
import dev.forebay.tableserver.write.Admission;
import dev.forebay.tableserver.write.ViewWrite;
import dev.forebay.tableserver.write.WritePath;
import java.time.Duration;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.arrow.memory.BufferAllocator;

/** The materialized views among a server's tables. */
record ServedViews(ShardStore store, Pins pins, WritePath writes, LocalState state, BufferAllocator allocator)
        implements ViewAccess {
    private static final Duration LONGEST_SWITCH = Duration.ofSeconds(30);

    /** A view that is replaced gets its new columns a moment before its new rows. Nobody reads it in between. */
    static void awaitRowsOfItsColumns(HostedTable table) {
        if (table.definition().isView()
                && !ChangeWaits.until(
                        table,
                        () -> table.feed().bookmark().equals(Bookmark.NONE)
                                || table.feed().bookmark().schemaVersion()
                                        >= table.definition().schemaVersion(),
                        LONGEST_SWITCH)) {
            throw new ForebayException(
                    ErrorCode.UNAVAILABLE,
                    "View %s has no rows of its new query yet; see system.views, and try again"
                            .formatted(table.definition().name()));
        }
    }

    @Override
    public List<TableDefinition> served() {
        return store.tables().stream()
                .map(HostedTable::definition)
                .filter(table -> table.isView()
                        && !store.standby().follows(table)
                        && !store.standby().isFenced(table))
                .toList();
    }

    @Override
    public TableDefinition definition(TableId view) {
        return store.table(view).definition();
    }

    @Override
    public void checkWritable(TableDefinition view) {
        store.table(view).gate().enter(false, Admission.MAX_WAIT).run();
    }

    @Override
    public void report(TableId view, ViewStatus status) {
        store.find(view).ifPresent(table -> table.feed().report(status));
    }

    @Override
    public Bookmark bookmark(TableDefinition view) {
        return store.table(view.id()).feed().bookmark();
    }

    @Override
    public Position end(TableDefinition view) {
        return store.table(view.id()).end();
    }

    @Override
    public Position read(TableDefinition view, BiConsumer<Cells, Boolean> reader) {
        KeyedShape shape = new KeyedShape(view);
        ByteRun scratch = new ByteRun();
        try (Pin pin = pins.of(view)) {
            SomeChanges.forAll(pin, allocator, changes -> {
                for (int nth = 0; nth < changes.rows().count(); nth++) {
                    int row = changes.rows().get(nth);
                    boolean deleted = changes.effectOf(shape, row) != KeyState.Effect.UPSERT;
                    // In the lake, a row that has moved leaves a delete in another file group, which can come after it.
                    if (!deleted || changes.block() != null) {
                        reader.accept(changes.cellsOf(shape, row, scratch), deleted);
                    }
                }
            });
            return pin.position();
        }
    }

    @Override
    public Write begin(TableDefinition view) {
        return new ViewWrite(writes, view);
    }

    @Override
    public Stores stores() {
        return state.stores();
    }

    @Override
    public StateFolder stateFolder() {
        return state.views();
    }
}
