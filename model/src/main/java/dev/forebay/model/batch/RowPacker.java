package dev.forebay.model.batch;

import dev.forebay.model.batch.Layout.Kind;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.FieldVector;

/** Turns rows that are {@link Cells} back into columns. Packing empties it. */
public final class RowPacker {
    private final List<Layout> layouts;
    private final Column[] columns;
    private int rows;
    private long bytes;

    /** A batch as {@link PackedRows}, whose columns are valid until it is closed. */
    public record Packed(ArrowBuf buffer, ColumnView[] columns) implements AutoCloseable {
        @Override
        public void close() {
            buffer.close();
        }
    }

    public RowPacker(List<Layout> layouts) {
        this.layouts = layouts;
        columns = layouts.stream().map(Column::new).toArray(Column[]::new);
    }

    /** Cells past the last column are left out. */
    public void add(Cells row) {
        add(row, columns.length, row);
    }

    /** A row of the first {@code width} cells of one, and then those of another. */
    public void add(Cells start, int width, Cells rest) {
        for (int i = 0; i < columns.length; i++) {
            bytes += i < width ? columns[i].add(start, i) : columns[i].add(rest, i - width);
        }
        rows++;
    }

    public int rows() {
        return rows;
    }

    /** About what the rows so far take. */
    public long bytes() {
        return bytes;
    }

    public Packed pack(BufferAllocator allocator) {
        long size = 0;
        for (Column column : columns) {
            size += column.packedBytes();
        }
        ArrowBuf buffer = allocator.buffer(size);
        long next = buffer.memoryAddress();
        for (Column column : columns) {
            next = column.pack(next);
        }
        rows = 0;
        bytes = 0;
        return new Packed(buffer, PackedRows.view(layouts, buffer.memoryAddress()));
    }

    /** Gives the vectors new buffers. */
    public void packInto(List<FieldVector> vectors, BufferAllocator allocator) {
        try (Packed packed = pack(allocator)) {
            PackedRows.load(packed.buffer, layouts, vectors);
        }
    }

    private static final class Column {
        private static final Cells NOTHING = new Cells(new byte[0]);
        private static final byte[] ZEROS = new byte[Kind.DECIMAL.widthBytes];

        private final Kind kind;
        private final Column[] children;
        private final ByteRun validity = new ByteRun();
        private final ByteRun offsets = new ByteRun();
        private final ByteRun data = new ByteRun();
        private int rows;
        private int nulls;

        Column(Layout layout) {
            kind = layout.kind();
            children = layout.children().stream().map(Column::new).toArray(Column[]::new);
        }

        /** Says about how many bytes that took. */
        int add(Cells row, int cell) {
            boolean missing = row.isNull(cell);
            addBit(validity, !missing);
            nulls += missing ? 1 : 0;
            if (kind == Kind.BIT) {
                addBit(data, !missing && row.getLong(cell) != 0);
            } else if (children.length > 0) {
                addInside(missing ? NOTHING : row.inside(cell));
            } else if (missing) {
                data.add(ZEROS, 0, kind.widthBytes);
            } else {
                data.add(row.array(), row.start(cell), row.length(cell));
            }
            if (kind.hasOffsets()) {
                offsets.addLittleEndian(kind == Kind.LIST ? children[0].rows : data.length(), Integer.BYTES);
            }
            rows++;
            return Long.BYTES + (missing ? 0 : row.length(cell));
        }

        long packedBytes() {
            long size = PackedRows.COLUMN_HEADER_BYTES
                    + PackedRows.padded(validity.length())
                    + PackedRows.padded(PackedRows.offsetBytes(kind, rows))
                    + PackedRows.padded(data.length());
            for (Column child : children) {
                size += child.packedBytes();
            }
            return size;
        }

        long pack(long address) {
            MemoryUtil.putInt(address, rows);
            MemoryUtil.putInt(address + Integer.BYTES, nulls);
            long next = move(validity, address + PackedRows.COLUMN_HEADER_BYTES, 0);
            next = move(data, kind.hasOffsets() ? move(offsets, next, Integer.BYTES) : next, 0);
            for (Column child : children) {
                next = child.pack(next);
            }
            rows = 0;
            nulls = 0;
            return next;
        }

        private void addInside(Cells inside) {
            for (int nth = 0; nth < (kind == Kind.LIST ? inside.count() : children.length); nth++) {
                children[kind == Kind.LIST ? 0 : nth].add(inside, nth);
            }
        }

        private void addBit(ByteRun bits, boolean set) {
            if ((rows & 7) == 0) {
                bits.add(0);
            }
            bits.array()[rows >>> 3] |= (byte) ((set ? 1 : 0) << (rows & 7));
        }

        /** Behind some zeros, and padded with more. */
        private static long move(ByteRun buffer, long address, int zeros) {
            long end = address + PackedRows.padded((long) zeros + buffer.length());
            if (end > address) {
                MemoryUtil.putLong(address, 0);
                MemoryUtil.putLong(end - Long.BYTES, 0);
                MemoryUtil.copyToMemory(buffer.array(), 0, address + zeros, buffer.length());
            }
            buffer.clear();
            return end;
        }
    }
}
