package dev.forebay.tableserver;

import dev.forebay.model.batch.BatchStream;
import org.apache.arrow.vector.VectorSchemaRoot;

/**
 * An atomic change to the rows that a table held when the edit began. Writes that were acknowledged since stay, as if
 * the edit had come before them. A commit gives the number of rows added, or ends in {@code CONFLICT} if another edit or
 * a clustering has taken the same files. Closing it before a commit abandons it.
 */
public interface TableEdit extends AutoCloseable {
    /**
     * The table as the edit found it, all of it in the lake. A query that feeds the edit must read the table through
     * this, or later writes would count twice. The edit owns it, and closing it does nothing.
     */
    PinnedTable pinned();

    /** As {@code AtomicWrite.add}. */
    void add(VectorSchemaRoot batch);

    /** Replaces the partitions that got rows. A table with no partition column is one partition, even with no rows. */
    long commitOverwrite();

    /** Replaces every partition. */
    long commitReplacingAll();

    /** On an append table, removes the rows with these values of {@code LakeScan.ROW_ID}. The caller closes the stream. */
    long commitRemoving(BatchStream rowIds);

    @Override
    void close();
}
