package dev.forebay.tableserver.write;

import dev.forebay.lake.LakeSnapshot;
import dev.forebay.lake.LakeTable;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.ValueRange;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.PinnedTable;
import dev.forebay.tableserver.eventtime.TableTime;
import java.util.List;
import java.util.Optional;

/** A pin that stays open when its borrower is done with it. */
record BorrowedPin(PinnedTable owned) implements PinnedTable {
    @Override
    public TableDefinition definition() {
        return owned.definition();
    }

    @Override
    public LakeSnapshot lake() {
        return owned.lake();
    }

    @Override
    public LakeTable lakeTable() {
        return owned.lakeTable();
    }

    @Override
    public Position position() {
        return owned.position();
    }

    @Override
    public BatchStream freshChanges(List<Column> columns, List<Filter> filters) {
        return owned.freshChanges(columns, filters);
    }

    @Override
    public boolean freshChangesRemoveRows() {
        return owned.freshChangesRemoveRows();
    }

    @Override
    public Optional<ValueRange> freshRange(Column column) {
        return owned.freshRange(column);
    }

    @Override
    public FreshPruning freshPruning(List<Filter> filters) {
        return owned.freshPruning(filters);
    }

    @Override
    public BatchStream changes(List<Column> columns, List<Filter> filters) {
        return owned.changes(columns, filters);
    }

    @Override
    public List<ShardStatus> shards() {
        return owned.shards();
    }

    @Override
    public TableTime time() {
        return owned.time();
    }

    @Override
    public void close() {
        // Its owner closes it.
    }
}
