package dev.forebay.model.batch;

import dev.forebay.model.batch.Layout.Kind;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.util.MemoryUtil;

/** Proves that another process's bytes are {@link PackedRows} as a {@link BatchBuilder} makes them, and so safe to view. */
public final class PackedCheck {
    private final long end;
    private long next;

    private PackedCheck(long address, long bytes) {
        next = address;
        end = address + bytes;
    }

    public static boolean isWellFormed(List<Layout> layouts, long address, long bytes) {
        PackedCheck check = new PackedCheck(address, bytes);
        if (bytes < PackedRows.COLUMN_HEADER_BYTES
                || !check.columns(layouts, MemoryUtil.getInt(address))
                || check.next != check.end) {
            return false;
        }
        return Arrays.stream(PackedRows.view(layouts, address)).allMatch(PackedCheck::hidesNothing);
    }

    private boolean columns(List<Layout> layouts, int rows) {
        return rows >= 0 && layouts.stream().allMatch(layout -> column(layout, rows));
    }

    private boolean column(Layout layout, int rows) {
        Kind kind = layout.kind();
        long header = next;
        long validity = header + PackedRows.COLUMN_HEADER_BYTES;
        long offsets = validity + PackedRows.padded(PackedRows.bitmapBytes(rows));
        next = offsets + PackedRows.padded(PackedRows.offsetBytes(kind, rows));
        if (next > end
                || MemoryUtil.getInt(header) != rows
                || MemoryUtil.getInt(header + 4) != rows - setBits(validity, rows)) {
            return false;
        }
        int inner = kind.hasOffsets() ? lastOffset(offsets, rows) : rows;
        next += PackedRows.padded(kind == Kind.BYTES ? inner : PackedRows.fixedDataBytes(kind, rows));
        return next <= end && columns(layout.children(), inner);
    }

    private static int setBits(long bitmap, int rows) {
        int set = 0;
        for (long first = 0; first < rows; first += Long.SIZE) {
            long word = MemoryUtil.getLong(bitmap + first / Byte.SIZE);
            set += Long.bitCount(rows - first < Long.SIZE ? word << (Long.SIZE - (rows - first)) : word);
        }
        return set;
    }

    /** Negative unless the offsets start at 0 and never fall. */
    private static int lastOffset(long offsets, int rows) {
        int last = 0;
        for (long row = 0; row <= rows; row++) {
            int offset = MemoryUtil.getInt(offsets + Integer.BYTES * row);
            if (offset < last || (row == 0 && offset != 0)) {
                return -1;
            }
            last = offset;
        }
        return last;
    }

    /** The checks of values do not look beneath a NULL list or struct. */
    private static boolean hidesNothing(ColumnView column) {
        for (int row = 0; column.children.length > 0 && column.nulls() > 0 && row < column.rows(); row++) {
            if (column.isNull(row) && !isEmpty(column, row)) {
                return false;
            }
        }
        return Arrays.stream(column.children).allMatch(PackedCheck::hidesNothing);
    }

    private static boolean isEmpty(ColumnView nested, int row) {
        if (nested.kind == Kind.LIST) {
            return nested.length(row) == 0;
        }
        for (ColumnView member : nested.children) {
            if (!member.isNull(row)) {
                return false;
            }
        }
        return true;
    }
}
