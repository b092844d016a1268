package dev.forebay.sql.query;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.sql.duckdb.Resources;
import dev.forebay.tableserver.PinnedTable;
import dev.forebay.tableserver.ShardAccess;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The tables of one query, pinned together. */
public final class Cut implements AutoCloseable {
    private final Map<TableId, PinnedTable> tables = new HashMap<>();
    private final Resources pins = new Resources();

    public Cut(ShardAccess shards, List<Input> inputs) {
        Map<TableId, TableDefinition> wanted = new LinkedHashMap<>();
        inputs.forEach(input ->
                wanted.put(input.relation().table().id(), input.relation().table()));
        if (!wanted.isEmpty()) {
            shards.pin(List.copyOf(wanted.values()))
                    .forEach(pinned -> tables.put(pinned.definition().id(), pins.add(pinned)));
        }
    }

    public PinnedTable of(TableDefinition table) {
        PinnedTable pinned = tables.get(table.id());
        if (pinned == null) {
            throw new ForebayException(
                    ErrorCode.NOT_FOUND, "Table " + table.name() + " was dropped while the statement ran");
        }
        return pinned;
    }

    @Override
    public void close() {
        pins.close();
    }
}
