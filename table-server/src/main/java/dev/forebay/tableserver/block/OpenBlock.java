package dev.forebay.tableserver.block;

import dev.forebay.model.batch.ColumnView;
import org.apache.arrow.memory.ArrowBuf;

/**
 * A run of one shard's changes, held in memory until this is closed.
 *
 * @param columns the table's columns, then the delete flag
 */
public record OpenBlock(ArrowBuf buffer, int bytes, ColumnView[] columns, long firstOffset, CommitRuns commits)
        implements AutoCloseable {
    public int rows() {
        return columns[0].rows();
    }

    public boolean isDelete(int row) {
        return columns[columns.length - 1].getBoolean(row);
    }

    @Override
    public void close() {
        buffer.close();
    }
}
