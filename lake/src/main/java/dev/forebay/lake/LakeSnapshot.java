package dev.forebay.lake;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Position;
import java.util.List;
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

    /**
     * The winning change, be it a delete or a tombstone, of each key that has one.
     *
     * @param keys the primary key's columns, each key once
     * @return in the layout of {@code ArrowSchemas.forMerge} for {@code columns}; the offsets mean nothing
     */
    BatchStream find(VectorSchemaRoot keys, List<Column> columns, BufferAllocator allocator);

    @Override
    void close();
}
