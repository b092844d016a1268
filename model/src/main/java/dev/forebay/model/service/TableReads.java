package dev.forebay.model.service;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.KeyPrefix;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Both views of a table. Every read sees each write that was acknowledged before it began. */
public interface TableReads {
    int MAX_KEYS = 10_000;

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
     * The row with this {@link TableDefinition#lookUpKey key}, as a stream of no or one row with the table's visible columns.
     *
     * @param key of any classes that {@code Values.coerce} takes, text included
     */
    BatchStream get(TableDefinition table, List<Object> key);

    /**
     * The rows with these keys, at one moment, in the order of the keys. After the table's visible columns comes an INTEGER:
     * the place of the row's key in the list. A key with no row is left out.
     *
     * @param keys {@link #MAX_KEYS} at most, each as for {@link #get}. Only those of a view may hold null.
     */
    BatchStream getAll(TableDefinition table, List<List<Object>> keys);

    /** Rows of one moment, with the table's visible columns, in the order of their keys. */
    BatchStream withPrefix(TableDefinition table, KeyPrefix prefix);

    /** How far a table has come, as soon as that differs from what was seen, or else after the wait. */
    TableProgress awaitProgress(TableDefinition table, Optional<TableProgress> seen, Duration maxWait);

    /**
     * Changes whose fold is a keyed table, with the tombstones that a later change may lose to, in the layout of {@code
     * ArrowSchemas.forMerge}. It ends, and its position is then theirs. The table must not move rows.
     */
    Subscription withTombstones(TableDefinition table, List<Column> columns);
}
