package dev.forebay.lake;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.table.Position;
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
}
