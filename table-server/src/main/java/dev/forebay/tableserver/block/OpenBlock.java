package dev.forebay.tableserver.block;

import dev.forebay.model.batch.BlockColumns;
import dev.forebay.model.batch.ChangeBlock;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.batch.PackedRows;
import dev.forebay.model.table.ChangeKind;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;

/**
 * A run of one shard's changes, held in memory until this is closed.
 *
 * @param columns those of its schema version, then the delete flag and any mark
 */
public record OpenBlock(
        ArrowBuf buffer, int bytes, int schemaVersion, ColumnView[] columns, long firstOffset, CommitRuns commits)
        implements ChangeBlock {
    @Override
    public int rows() {
        return columns[0].rows();
    }

    @Override
    public boolean isDelete(int row) {
        return BlockColumns.deleteFlag(columns).getBoolean(row);
    }

    /** Whether a purge took an append table's change, which then is no row of any snapshot. Its flag is NULL, but keeps its bit. */
    @Override
    public boolean isErased(int row) {
        return BlockColumns.deleteFlag(columns).isNull(row);
    }

    @Override
    public long commitMicros(int row) {
        return commits.timeMicros(commits.runOf(row));
    }

    /** Whether its table is resolved, so that each change has a {@link #kindOf kind}. */
    public boolean hasKinds() {
        return BlockColumns.hasMarks(columns);
    }

    public ChangeKind kindOf(int row) {
        return BlockColumns.kindOf(columns, row);
    }

    /** Whether the next change is the same key's after-image. */
    public boolean isBeforeImage(int row) {
        return hasKinds() && kindOf(row) == ChangeKind.UPDATE_BEFORE;
    }

    @Override
    public boolean isPassedOver(int row) {
        return hasKinds()
                && (kindOf(row) == ChangeKind.UPDATE_BEFORE || !kindOf(row).isListed());
    }

    public boolean hasErased() {
        return BlockColumns.deleteFlag(columns).nulls() > 0;
    }

    /** The same changes with other values, which are packed in {@code packed}. It takes that buffer over. */
    public OpenBlock withRows(ArrowBuf packed, int version, List<Layout> layouts) {
        ColumnView[] views = PackedRows.view(layouts, packed.memoryAddress());
        return new OpenBlock(packed, bytes, version, views, firstOffset, commits);
    }

    @Override
    public void close() {
        buffer.close();
    }
}
