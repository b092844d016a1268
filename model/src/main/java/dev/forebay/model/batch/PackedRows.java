package dev.forebay.model.batch;

import dev.forebay.model.batch.Layout.Kind;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;

/**
 * A batch as one run of bytes, the form it has in the log, in memory and in change segments. Column after column,
 * children after their parent: the row count and the NULL count as little-endian 32-bit integers, then the Arrow
 * validity, offset and data buffers, each padded to 8 bytes. So reading it takes no copy and no Arrow object.
 */
public final class PackedRows {
    static final int COLUMN_HEADER_BYTES = 8;

    private long next;

    private PackedRows(long address) {
        next = address;
    }

    /** The columns of the trusted bytes at {@code address}. */
    public static ColumnView[] view(List<Layout> layouts, long address) {
        return new PackedRows(address).columns(layouts);
    }

    /** Where each column of such bytes starts, and then where the last ends. */
    public static int[] columnStarts(List<Layout> layouts, long address) {
        PackedRows packed = new PackedRows(address);
        int[] starts = new int[layouts.size() + 1];
        for (int column = 0; column < layouts.size(); column++) {
            packed.columns(layouts.subList(column, column + 1));
            starts[column + 1] = Math.toIntExact(packed.next - address);
        }
        return starts;
    }

    /** How many zeros any column of {@link #nulls} reads. */
    public static long zeroBytes(int rows) {
        return (long) Kind.DECIMAL.widthBytes * (rows + 1);
    }

    /** A column that is all NULL, over {@link #zeroBytes} zeros. */
    public static ColumnView nulls(Layout layout, int rows, long zeros) {
        ColumnView[] children = layout.children().stream()
                .map(child -> nulls(child, layout.kind() == Kind.LIST ? 0 : rows, zeros))
                .toArray(ColumnView[]::new);
        return new ColumnView(layout.kind(), rows, rows, zeros, zeros, zeros, children);
    }

    /** Makes {@code vectors} share the packed bytes that start {@code buffer}. */
    static void load(ArrowBuf buffer, List<Layout> layouts, List<FieldVector> vectors) {
        ColumnView[] columns = view(layouts, buffer.memoryAddress());
        for (int i = 0; i < columns.length; i++) {
            load(buffer, columns[i], vectors.get(i));
        }
    }

    private static void load(ArrowBuf buffer, ColumnView column, FieldVector vector) {
        int rows = column.rows();
        List<ArrowBuf> buffers = new ArrayList<>(3);
        buffers.add(slice(buffer, column.validity, bitmapBytes(rows)));
        if (column.kind.hasOffsets()) {
            buffers.add(slice(buffer, column.offsets, offsetBytes(column.kind, rows)));
        }
        if (column.children.length == 0) {
            buffers.add(slice(buffer, column.data, dataBytes(column.kind, rows, column.offsets)));
        }
        vector.loadFieldBuffers(new ArrowFieldNode(rows, column.nulls()), buffers);
        for (int i = 0; i < column.children.length; i++) {
            load(buffer, column.children[i], vector.getChildrenFromFields().get(i));
        }
    }

    private static ArrowBuf slice(ArrowBuf buffer, long address, long bytes) {
        return buffer.slice(address - buffer.memoryAddress(), bytes);
    }

    private ColumnView[] columns(List<Layout> layouts) {
        ColumnView[] columns = new ColumnView[layouts.size()];
        for (int i = 0; i < columns.length; i++) {
            Kind kind = layouts.get(i).kind();
            long header = take(COLUMN_HEADER_BYTES);
            int rows = MemoryUtil.getInt(header);
            long validity = take(bitmapBytes(rows));
            long offsets = take(offsetBytes(kind, rows));
            long data = take(dataBytes(kind, rows, offsets));
            ColumnView[] children = columns(layouts.get(i).children());
            columns[i] = new ColumnView(kind, rows, MemoryUtil.getInt(header + 4), validity, offsets, data, children);
        }
        return columns;
    }

    private long take(long bytes) {
        long start = next;
        next += padded(bytes);
        return start;
    }

    private static long dataBytes(Kind kind, int rows, long offsets) {
        return kind == Kind.BYTES ? MemoryUtil.getInt(offsets + 4L * rows) : fixedDataBytes(kind, rows);
    }

    static long fixedDataBytes(Kind kind, int rows) {
        return kind == Kind.BIT ? bitmapBytes(rows) : (long) kind.widthBytes * rows;
    }

    static long offsetBytes(Kind kind, int rows) {
        return kind.hasOffsets() ? 4L * (rows + 1) : 0;
    }

    static long bitmapBytes(int rows) {
        return (rows + 7L) >>> 3;
    }

    static long padded(long bytes) {
        return (bytes + 7) & ~7L;
    }
}
