package dev.forebay.tableserver.block;

import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Rows;
import java.util.List;

/** Some rows of an open block. Whoever has it from a cursor closes the block. */
public record BlockRows(int shard, OpenBlock block, Rows rows) {
    /** About what the views of a block's columns take on the heap, which is what counts for a block of few rows. */
    private static final int OVERHEAD_BYTES_PER_COLUMN = 160;

    public BlockRows narrowedTo(Rows fewer) {
        return new BlockRows(shard, block, fewer);
    }

    public ColumnView[] columns() {
        return block.columns();
    }

    /** These rows' share of the block's size. */
    public long bytes() {
        return (long) block.bytes() * rows.count() / block.rows();
    }

    /** The memory that holding the block takes. */
    public long weightBytes() {
        return block.bytes() + (long) OVERHEAD_BYTES_PER_COLUMN * block.columns().length;
    }

    public static void closeAll(List<BlockRows> held) {
        held.forEach(rows -> rows.block.close());
        held.clear();
    }
}
