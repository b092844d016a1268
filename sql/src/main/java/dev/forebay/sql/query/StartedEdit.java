package dev.forebay.sql.query;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import dev.forebay.sql.duckdb.Resources;
import dev.forebay.tableserver.PinnedTable;
import dev.forebay.tableserver.ShardAccess;
import dev.forebay.tableserver.TableEdit;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** An edit, and the other tables that its statement reads. All are at one cut, so each transaction is in all or none. */
public final class StartedEdit implements AutoCloseable {
    private final Resources pins = new Resources();
    private final Map<TableId, TableSource> pinned = new HashMap<>();
    private final TableEdit edit;

    public StartedEdit(Catalog catalog, TableSources sources, TableName target, List<TableName> read) {
        TableDefinition table = Relation.writable(catalog, target);
        Map<TableId, TableDefinition> all = new LinkedHashMap<>(Map.of(table.id(), table));
        for (TableName name : read) {
            if (Relation.resolve(catalog, name) instanceof TableView view) {
                all.putIfAbsent(view.table().id(), view.table());
            }
        }
        ShardAccess server = sources.serverOf(table);
        try {
            edit = all.size() == 1
                    ? server.beginEdit(table)
                    : server.beginEdit(table, () -> pin(sources, List.copyOf(all.values()), table));
        } catch (RuntimeException | Error failure) {
            pins.close();
            throw failure;
        }
    }

    public TableEdit edit() {
        return edit;
    }

    @Override
    public void close() {
        try (pins) {
            edit.close();
        }
    }

    /** The same view as the edit found it, if its table was pinned then. */
    TableView atStart(TableView view) {
        PinnedTable target = edit.pinned();
        if (view.table().id().equals(target.definition().id())) {
            return new TableView(target.definition(), view.kind(), new Moment.Pinned(target), false);
        }
        TableSource other = pinned.get(view.table().id());
        return other == null
                ? view
                : new TableView(other.definition(), view.kind(), new Moment.BesideEdit(other), false);
    }

    private Position pin(TableSources sources, List<TableDefinition> all, TableDefinition target) {
        sources.pin(all).forEach(source -> pinned.put(source.definition().id(), pins.add(source)));
        TableSource own = pinned.get(target.id());
        if (own == null) {
            throw new ForebayException(ErrorCode.NOT_FOUND, "Table " + target.name() + " was dropped");
        }
        return own.position();
    }
}
