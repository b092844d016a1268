package dev.forebay.lake;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.Watermark;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;

/** A table's committed files at one moment. */
public interface LakeSnapshot extends AutoCloseable {
    /** The snapshot holds exactly the changes before this position. */
    Position flushed();

    List<DataFile> files();

    /**
     * Prunes partitions, buckets and files, and makes the rest readable by DuckDB until the scan is closed.
     *
     * @param filters typed filters on any of the table's columns. They only prune: the scan can still give rows that
     *     fail them, stale ones too, so its reader must apply every one of them.
     */
    LakeScan scan(List<Filter> filters);

    LakeGroups groups();

    /**
     * The winning change, be it a delete or a tombstone, of each key that has one. Where rows move, a key has one in each
     * partition that it has been in.
     *
     * @param keys the primary key's columns, each key once
     * @return in the layout of {@code ArrowSchemas.forMerge} for {@code columns}; the offsets mean nothing
     */
    BatchStream find(VectorSchemaRoot keys, List<Column> columns, BufferAllocator allocator);

    /** As {@link #find}, for every key. */
    BatchStream findAll(List<Column> columns, BufferAllocator allocator);

    @Override
    void close();

    /** The number of the last edit that it holds; 0 if none. */
    long lastEdit();

    /** That of the latest flush. It says nothing of a snapshot of the past. */
    Watermark watermark();

    /**
     * A snapshot of its own, with the same flushed position, in which these edits have taken effect.
     *
     * @param edits in order; those up to {@link #lastEdit} are passed over
     */
    LakeSnapshot with(List<LakeEdit> edits);

    /** Throws {@code CONFLICT} if the edit removes a file that is not here, adds a staged one that is gone, or repeats an outside instant. */
    void check(LakeEdit edit);

    /** The paths of the partitions that hold a row or a tombstone. */
    Set<String> partitions();

    /** Those of {@link #partitions} that are past the table's {@code ttl}. */
    Set<String> expiredPartitions(Instant now);

    /** Forgets all that these partitions hold. They need not exist. */
    FileChange removePartitions(Set<String> paths);

    /**
     * Removes rows of an append table, and stages what is left of their files.
     *
     * @param rowIds values of {@link LakeScan#ROW_ID}; the caller closes it
     */
    FileChange removeRows(BatchStream rowIds);

    /**
     * As {@link #removeRows}, taking one equal row away for each that is given. Throws {@code CONFLICT} if one is missing.
     *
     * @param rows in the layout of {@code ArrowSchemas.forMerge} with all columns; the caller closes it
     * @param partitions the paths of those that the rows are in
     */
    FileChange removeEqualRows(BatchStream rows, Set<String> partitions);

    /** Of the other writers' completed commits that this snapshot has not taken in, the one that completed first. */
    Optional<FileChange> nextOutsideCommit();
}
