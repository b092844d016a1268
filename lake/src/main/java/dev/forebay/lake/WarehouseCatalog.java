package dev.forebay.lake;

import dev.forebay.model.table.TableDefinition;
import java.util.List;
import java.util.Optional;

/** What the warehouse keeps of the catalog, so that a node can be made from it alone. Each change can be repeated. */
public interface WarehouseCatalog {
    /** Writes nothing if the record is current. */
    void keep(TableDefinition table);

    /** Keeps what its table server has sealed of a table. */
    void keepSealed(TableDefinition table, byte[] state);

    Optional<byte[]> sealed(TableDefinition table);

    void removeSealed(TableDefinition table);

    /** Leaves only a note that the id was used. */
    void remove(TableDefinition table);

    void keepDatabase(String name);

    void removeDatabase(String name);

    Contents read();

    /** Names the record of a table, for messages. */
    String location(TableDefinition table);

    /** @param lastTableId no table that was ever recorded has a greater one */
    record Contents(List<String> databases, List<TableDefinition> tables, long lastTableId) {}
}
