package dev.forebay.model.batch;

import dev.forebay.model.table.ChangeKind;
import org.apache.arrow.memory.util.MemoryUtil;

/** Finds what follows a table's own columns in the layout of {@link ArrowSchemas#forWrite}. */
public final class BlockColumns {
    private static final ChangeKind[] KINDS = ChangeKind.values();

    private BlockColumns() {}

    public static ColumnView deleteFlag(ColumnView[] block) {
        return block[block.length - (hasMarks(block) ? 2 : 1)];
    }

    public static boolean hasMarks(ColumnView[] block) {
        return block[block.length - 1].kind == Layout.Kind.BYTES;
    }

    /** Of a resolved table's stored change. */
    public static ChangeKind kindOf(ColumnView[] block, int row) {
        ColumnView marks = block[block.length - 1];
        return KINDS[MemoryUtil.getByte(marks.bytesAddress(row))];
    }
}
