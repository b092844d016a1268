package dev.forebay.tableserver;

import dev.forebay.lake.LakeSnapshot;
import dev.forebay.lake.LakeTable;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.ValueRange;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.eventtime.TableTime;
import java.util.List;
import java.util.Optional;

/** One table at one cut. Close the streams that it gave before closing it. */
public interface PinnedTable extends AutoCloseable {
    TableDefinition definition();

    LakeSnapshot lake();

    /** For what no cut holds still: the table's location, timeline and savepoints. */
    LakeTable lakeTable();

    /** The cut. */
    Position position();

    /**
     * The changes between the lake snapshot and the cut, in the layout of {@code ArrowSchemas.forMerge}. Most changes
     * that lose to another of them are left out, but not all. Any number of these streams can be open, on any threads.
     *
     * @param filters typed. They only prune, and on a keyed table only those on key columns are used, so the reader
     *     must apply every one of them.
     */
    BatchStream freshChanges(List<Column> columns, List<Filter> filters);

    /** What {@link #freshChanges} would read. */
    FreshPruning freshPruning(List<Filter> filters);

    /**
     * The incremental view from its oldest kept change to the cut.
     *
     * @param columns of {@code TableDefinition.changeColumns}, at least one
     * @param filters typed. They only prune, so the reader must apply every one of them.
     */
    BatchStream changes(List<Column> columns, List<Filter> filters);

    List<ShardStatus> shards();

    /** At the cut. A pin of the past has none. */
    TableTime time();

    @Override
    void close();

    /** How much is kept, of how much. */
    record FreshPruning(int shardsRead, int shards, int blocksRead, int blocks, long rowsRead) {}

    /** One row of {@code t$shards}. */
    record ShardStatus(
            int shard,
            String owner,
            long earliestOffset,
            long sealedOffset,
            long flushedOffset,
            long nextOffset,
            long memoryBytes) {}

    /** Whether {@link #freshChanges} of an append table can hold deletes, as in a pin of the past. */
    boolean freshChangesRemoveRows();

    /** Bounds of a column's values in {@link #freshChanges}, if it has any rows and finding them reads no segment. */
    Optional<ValueRange> freshRange(Column column);
}
