package dev.forebay.model.service;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.table.TableDefinition;
import java.util.List;

/** Both views of a table. Every read sees each write that was acknowledged before it began. */
public interface TableReads {
    /** The snapshot view, in no order. */
    BatchStream scan(TableDefinition table, Selection selection, Cancellation cancellation);

    /**
     * The incremental view, in offset order within each shard. The selection may name change columns. A delete carries
     * only its key, so filters on the table's other columns let it through.
     *
     * @param follow false to end at the changes that were acknowledged when the call began
     */
    Subscription subscribe(TableDefinition table, Start start, Selection selection, boolean follow);

    /**
     * The row with this primary key, as a stream of no or one row with all of the table's columns.
     *
     * @param key of any classes that {@code Values.coerce} takes, text included
     */
    BatchStream get(TableDefinition table, List<Object> key);
}
