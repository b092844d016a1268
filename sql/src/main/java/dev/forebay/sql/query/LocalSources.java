package dev.forebay.sql.query;

import dev.forebay.model.service.Savepoint;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.PinnedTable;
import dev.forebay.tableserver.ShardAccess;
import java.time.Instant;
import java.util.List;

/** The tables of one table server in this process. */
public record LocalSources(ShardAccess shards) implements TableSources {
    @Override
    public List<TableSource> pin(List<TableDefinition> tables) {
        return shards.pin(tables).stream()
                .<TableSource>map(TableSource.Local::new)
                .toList();
    }

    @Override
    public TableSource pinAt(TableDefinition table, Instant time) {
        return new TableSource.Local(shards.pinAt(table, time));
    }

    @Override
    public TableSource pinAt(TableDefinition table, Position position) {
        return new TableSource.Local(shards.pinAt(table, position));
    }

    @Override
    public List<Savepoint> savepoints(TableDefinition table) {
        try (PinnedTable pinned = shards.pin(List.of(table)).get(0)) {
            return pinned.lakeTable().savepoints();
        }
    }

    @Override
    public ShardAccess serverOf(TableDefinition table) {
        return shards;
    }
}
