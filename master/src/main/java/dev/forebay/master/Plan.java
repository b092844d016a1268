package dev.forebay.master;

import dev.forebay.model.service.Cancellation;
import dev.forebay.model.table.TableDefinition;

/** One piece of work on one table, for a worker. */
public sealed interface Plan {
    TableDefinition table();

    /** Cancelled when the table is dropped or the server stops. */
    Cancellation cancellation();

    /** Write the files of the compaction that is pending at {@code instant}. */
    record Compaction(TableDefinition table, String instant, Cancellation cancellation) implements Plan {}

    /** Remove the files that nothing needs, and archive the timeline. */
    record Cleaning(TableDefinition table, Cancellation cancellation) implements Plan {}
}
