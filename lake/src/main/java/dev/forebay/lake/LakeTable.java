package dev.forebay.lake;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.service.Alarm;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.service.Savepoint;
import dev.forebay.model.table.Position;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One Hudi table. Any threads may read it, while one flush and one compaction run. */
public interface LakeTable {
    String location();

    /** The latest committed state. Its files stay until it is closed. */
    LakeSnapshot pin();

    List<TimelineEntry> timeline();

    /** Puts a new pending commit on the timeline, and gives its instant. */
    String beginFlush();

    /**
     * Writes one durable file of a pending flush, unseen until the flush completes: a log file of a keyed table, or a
     * base file of an append table. On a keyed table a key comes at most once in one call, later calls for one bucket
     * hold later changes, and a row that loses to a delete which compaction has taken, or is taking, is left out.
     *
     * @param partition the values of the partition columns, which all the rows share
     * @param bucket on an append table, the shard
     * @param changes in the layout of {@code ArrowSchemas.forMerge} with all columns; the caller closes it
     * @return empty if no row was left
     */
    Optional<DataFile> writeFlushFile(
            String instant, List<@Nullable Object> partition, int bucket, BatchStream changes);

    /** Commits a pending flush, with {@code flushed} in its metadata. Can be repeated, also after a crash. */
    void completeFlush(String instant, List<DataFile> files, Position flushed);

    /** Removes every flush of ours that is still pending, with its files. Call it while no flush runs. */
    void rollBackPendingFlushes();

    /**
     * The pending compaction if there is one, such as after a crash; else a new one. Call it while no flush runs.
     *
     * @param everything true for every file group with a log file, false for those whose logs cost readers enough
     * @return its instant, or empty if there is nothing to do
     */
    Optional<String> planCompaction(boolean everything);

    /** Writes the base files and tombstones of a planned compaction. Can be repeated. */
    List<DataFile> writeCompaction(String instant, Cancellation cancellation);

    /** Can be repeated, also after a crash. */
    void completeCompaction(String instant, List<DataFile> files);

    /** Removes replaced files that no snapshot pins and no recent outside reader needs, and archives the timeline. */
    void clean();

    /** One instant of the Hudi timeline. */
    record TimelineEntry(
            String instant,
            String action,
            String state,
            @Nullable String completedAt) {}

    /** The folder, within the table's, of the partition with these values. */
    default String partitionPath(List<@Nullable Object> values) {
        throw new UnsupportedOperationException("SEAM");
    }

    /** Of the states that cleaning has left, the newest that holds no change at or after {@code position}. */
    default Optional<LakeSnapshot> pinBefore(Position position) {
        throw new UnsupportedOperationException("SEAM");
    }

    /**
     * Puts a new pending commit on the timeline, later than every instant there, and gives its instant. The commit will
     * carry this definition's schema, and the edits past the last committed one.
     */
    default String beginFlush(List<LakeEdit> edits) {
        throw new UnsupportedOperationException("SEAM");
    }

    /** How many buckets a partition of a keyed table has in a pending flush. A new partition is sized here. */
    default int buckets(String instant, List<@Nullable Object> partition) {
        throw new UnsupportedOperationException("SEAM");
    }

    /** Writes the files that a pending flush's edits need. Call it once, before {@link #writeFlushFile}. */
    default List<DataFile> writeEditFiles(String instant) {
        throw new UnsupportedOperationException("SEAM");
    }

    /** Whether Hudi has yet to be told of this definition's schema, which even an empty flush does. */
    default boolean lacksSchema() {
        throw new UnsupportedOperationException("SEAM");
    }

    /** Lists the timeline, and tells whether another writer has completed a commit that no flush has taken in. */
    default boolean hasOutsideCommits() {
        throw new UnsupportedOperationException("SEAM");
    }

    /**
     * The pending compaction if there is one, such as after a crash; else a new plan. Call it while no flush runs and no
     * edit is unflushed. Empty if there is nothing to do.
     */
    default Optional<Rewrite> planRewrite(Rewrite.Scope scope) {
        throw new UnsupportedOperationException("SEAM");
    }

    /** As {@link #planRewrite}, for the first partition that has fewer buckets. With none left, new ones get as many. */
    default Optional<Rewrite> planRescale(int buckets, Optional<String> partition) {
        throw new UnsupportedOperationException("SEAM");
    }

    /** Stages the files of one task, and gives them. */
    default List<DataFile> runTask(Rewrite.Task task, Cancellation cancellation) {
        throw new UnsupportedOperationException("SEAM");
    }

    /**
     * Commits a rewrite. Call it while no flush runs and no edit is unflushed. Can be repeated.
     *
     * @param staged what one run of each task gave
     * @return false if its inputs have changed, in which case it is abandoned and can be planned anew
     */
    default boolean completeRewrite(Rewrite rewrite, List<DataFile> staged) {
        throw new UnsupportedOperationException("SEAM");
    }

    /** Takes a rewrite off the timeline, if it is there. */
    default void abandonRewrite(Rewrite rewrite) {
        throw new UnsupportedOperationException("SEAM");
    }

    /**
     * Removes every replaced and staged file whatever its age, and all copies of them. Waits for the reads that pin them.
     * Call it while no flush or rewrite runs and no edit is unflushed.
     */
    default void eraseHistory(Duration maxWait) {
        throw new UnsupportedOperationException("SEAM");
    }

    /** Keeps the latest state under a name. */
    default Savepoint savepoint(String name) {
        throw new UnsupportedOperationException("SEAM");
    }

    default void dropSavepoint(String name) {
        throw new UnsupportedOperationException("SEAM");
    }

    /** Oldest first. */
    default List<Savepoint> savepoints() {
        throw new UnsupportedOperationException("SEAM");
    }

    /** Touches no storage. */
    default List<Alarm> alarms() {
        throw new UnsupportedOperationException("SEAM");
    }
}
