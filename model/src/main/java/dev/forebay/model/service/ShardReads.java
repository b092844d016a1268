package dev.forebay.model.service;

import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import java.util.List;
import java.util.Optional;

/**
 * For protocols whose clients find a table's owner themselves and read shard by shard. No call asks another node, so in a
 * cluster a look-up can be a moment out of date.
 */
public interface ShardReads {
    Optional<TableDefinition> known(TableName name);

    Optional<TableDefinition> known(TableId id);

    /** Sorted by name. */
    List<TableDefinition> knownTables();

    /** Gives {@code NOT_OWNER} unless this node serves the table. */
    ServedTable served(TableDefinition table);
}
