package dev.forebay.master;

import dev.forebay.lake.DataFile;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import java.time.Duration;
import java.util.List;

/** What the master asks of the table server that owns shards. */
public interface ShardOwner {
    /** Starts serving a new table. Can be repeated. */
    void open(TableDefinition table);

    /** Forgets a table. On return it writes nothing more into the table's folder. Can be repeated. */
    void drop(TableId table);

    /** Waits until some tables' unflushed changes are old or large enough to flush; empty if none are in time. */
    List<TableId> awaitFlushesDue(Duration maxWait);

    /** The position after the table's last acknowledged change. */
    Position end(TableId table);

    /** Writes the changes from {@code from} to the present end as files of a pending flush. */
    Written writeFlush(TableId table, String instant, Position from);

    /** The lake now holds all before this position. */
    void flushed(Position position);

    /** A flush failed and will be tried again. Until one succeeds, writers are not slowed to its pace. */
    void flushFailed(TableId table);

    /** The files that hold the changes up to {@code to}. */
    record Written(List<DataFile> files, Position to) {}
}
