package dev.forebay.tableserver;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.KeyPrefix;
import java.util.List;
import java.util.Optional;

/** The look-ups of one table server. The calls that {@code TableReads} has too mean the same. */
public interface KeyAccess {
    BatchStream get(TableDefinition table, List<Object> key);

    BatchStream getAll(TableDefinition table, List<List<Object>> keys);

    /** Empty unless the table's key index can tell. */
    Optional<Indexed> withPrefix(TableDefinition table, KeyPrefix prefix);

    /** The rows of some keys, each once. Empty unless the table's key index can tell. */
    Optional<Indexed> ifIndexed(TableDefinition table, List<List<Object>> keys);

    /** Rows that are on the heap, so it needs no closing. */
    interface Indexed {
        /** At which the table had them. */
        Position position();

        int count();

        /** With the table's visible columns. */
        BatchStream open();
    }
}
