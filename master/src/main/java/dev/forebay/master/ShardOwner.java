package dev.forebay.master;

import dev.forebay.lake.DataFile;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** What the master asks of the table server that owns shards. */
public interface ShardOwner {
    /** Starts serving a new table, or one whose handover it holds. Can be repeated. */
    void open(TableDefinition table, Position flushed);

    /** Forgets a table. On return it writes nothing more into the table's folder. Can be repeated. */
    void drop(TableId table);

    /** Waits until some tables' unflushed changes are old or large enough to flush; empty if none are in time. */
    List<TableId> awaitFlushesDue(Duration maxWait);

    /** The position after the table's last acknowledged change. */
    Position end(TableId table);

    /** The lake now holds all before this position. */
    void flushed(Position position);

    /** A flush failed and will be tried again. Until one succeeds, writers are not slowed to its pace. */
    void flushFailed(TableId table);

    /** From now on reads and flushes use this definition. Writes made for an earlier one are still taken. */
    void redefine(TableDefinition table);

    /** Whether a flush would have anything to commit: changes past {@code flushed}, edits, or a later watermark. */
    boolean hasUnflushed(Position flushed);

    /**
     * Takes the changes from {@code from} to the present end, begins a flush in the lake with the edits among them, and
     * writes its files. In that order, so that the instant is later than any outside commit that the flush holds. It
     * stops short of the end where an open edit began.
     */
    Flush writeFlush(Position from);

    /** A pending flush, whose files hold the changes up to {@code to}. {@link #flushed} ends it. */
    record Flush(String instant, List<DataFile> files, Position to) {}

    /** Runs a short step while no edit is unflushed and none can be logged. Empty if one is unflushed, or is open on an append table. */
    <T> Optional<T> withoutEdits(TableId table, Supplier<T> step);

    /** Gives each finished outside commit its place in both views, and says how many they were. Takes turns. */
    int takeInOutsideCommits(TableId table);

    /** Forgets the partitions that are past the table's {@code ttl}. It flushes, so do not call it between flushes. */
    void dropExpiredPartitions(TableId table);

    /** Removes the files of the direct writes that can no longer commit. */
    void removeAbandonedWrites(TableId table);

    /** Waits for the edits that are open now. False if one is still open after that time. */
    boolean awaitOpenEdits(TableId table, Duration maxWait);

    /**
     * Takes the values of the rows that were deleted before {@code flushed} out of the log and the change segments. The
     * lake must hold all before that position.
     */
    void purge(Position flushed);

    /** As {@code TableServices.heartbeat}. */
    void heartbeat(TableDefinition table, Instant time, Optional<Integer> shard);

    /** False if the table is not complete until that time within the wait. */
    boolean awaitComplete(TableId table, Instant time, Duration maxWait);

    /** Refuses the table's writes from now on, or takes them again. On return none is under way. */
    void setWritable(TableId table, boolean writable);
}
