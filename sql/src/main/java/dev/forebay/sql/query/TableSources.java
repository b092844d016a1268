package dev.forebay.sql.query;

import dev.forebay.model.service.Savepoint;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.ShardAccess;
import java.time.Instant;
import java.util.List;

/** Where an engine finds tables, on this node or another. The calls that pin throw as those of {@link ShardAccess} do. */
public interface TableSources {
    /** Pins the tables at one cut, leaving out any that is gone. The results are closed together. */
    List<TableSource> pin(List<TableDefinition> tables);

    TableSource pinAt(TableDefinition table, Instant time);

    TableSource pinAt(TableDefinition table, Position position);

    List<Savepoint> savepoints(TableDefinition table);

    /** Gives {@code NOT_OWNER} unless the table is served on this node. */
    ShardAccess serverOf(TableDefinition table);
}
