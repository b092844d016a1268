package dev.forebay.tableserver;

import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Where the rows of transactions wait for the master's decision. A transaction is known by the number in its id. */
public interface Staging {
    /** As {@code TransactionService.write}. */
    void stage(long transaction, TableDefinition table, VectorSchemaRoot batch, int sequence);

    /** How many of the transaction's batches the table holds. */
    int batches(long transaction, TableId table);
}
