package dev.forebay.model.batch;

import dev.forebay.model.batch.Layout.Kind;
import java.math.BigInteger;
import java.util.Arrays;

/**
 * One row as a run of bytes, the form it has in a key-value store. Each cell is its length plus one as a varint, or 0
 * for NULL, and then the bytes of its Arrow value; those of a list or a struct are cells again. So equal rows have equal
 * bytes, and rows are joined by joining their bytes. Cells past the last are NULL, as in a row from before ADD COLUMN.
 */
public final class Cells {
    private final byte[] bytes;

    /** For each cell where it starts and where its value does, and then where the last ends. */
    private int[] bounds = new int[17];

    private int count;

    public Cells(byte[] row) {
        this(row, 0, row.length);
    }

    public Cells(byte[] bytes, int from, int to) {
        this.bytes = bytes;
        int at = from;
        for (; at < to; count++) {
            if (2 * count + 2 >= bounds.length) {
                bounds = Arrays.copyOf(bounds, 2 * bounds.length);
            }
            bounds[2 * count] = at;
            int size = 0;
            int shift = 0;
            do {
                size |= (bytes[at] & 0x7F) << shift;
                shift += 7;
            } while (bytes[at++] < 0);
            bounds[2 * count + 1] = at;
            at += Math.max(0, size - 1);
        }
        bounds[2 * count] = at;
    }

    /** Appends one row of the first {@code width} columns. */
    public static void encode(ColumnView[] columns, int width, int row, ByteRun out) {
        for (int i = 0; i < width; i++) {
            encode(columns[i], row, out);
        }
    }

    public static void encode(ColumnView column, int row, ByteRun out) {
        if (column.isNull(row)) {
            out.add(0);
            return;
        }
        switch (column.kind) {
            case BIT -> out.add(2).add(column.getBoolean(row) ? 1 : 0);
            case BYTES -> out.addVarint(column.length(row) + 1).addMemory(column.bytesAddress(row), column.length(row));
            case INT32, INT64 ->
                out.add(column.kind.widthBytes + 1).addLittleEndian(column.getLong(row), column.kind.widthBytes);
            case LIST, STRUCT -> encodeNested(column, row, out);
            default -> {
                int width = column.kind.widthBytes;
                out.add(width + 1).addMemory(column.data + (long) width * row, width);
            }
        }
    }

    private static void encodeNested(ColumnView column, int row, ByteRun out) {
        ByteRun inner = new ByteRun();
        if (column.kind == Kind.STRUCT) {
            encode(column.children, column.children.length, row, inner);
        } else {
            for (int element = column.start(row); element < column.start(row + 1); element++) {
                encode(column.children[0], element, inner);
            }
        }
        out.addVarint(inner.length() + 1).add(inner.array(), 0, inner.length());
    }

    public int count() {
        return count;
    }

    public boolean isNull(int cell) {
        return cell >= count || bytes[bounds[2 * cell]] == 0;
    }

    public void copy(int cell, ByteRun out) {
        if (cell >= count) {
            out.add(0);
        } else {
            out.add(bytes, bounds[2 * cell], bounds[2 * cell + 2] - bounds[2 * cell]);
        }
    }

    public void copy(int[] cells, ByteRun out) {
        for (int cell : cells) {
            copy(cell, out);
        }
    }

    /** Appends exactly so many cells. */
    public ByteRun first(int width, ByteRun out) {
        out.add(bytes, bounds[0], bounds[2 * Math.min(width, count)] - bounds[0]);
        for (int cell = count; cell < width; cell++) {
            out.add(0);
        }
        return out;
    }

    public int bytes() {
        return bounds[2 * count] - bounds[0];
    }

    public byte[] toBytes() {
        return bounds[0] == 0 && bounds[2 * count] == bytes.length
                ? bytes
                : Arrays.copyOfRange(bytes, bounds[0], bounds[2 * count]);
    }

    /** An integer, a date, a time or a truth value, of any width. */
    public long getLong(int cell) {
        int start = start(cell);
        int length = length(cell);
        if (length >= Long.BYTES) {
            return (long) ByteRun.LONGS.get(bytes, start);
        }
        long number = bytes[start + length - 1];
        for (int at = length - 2; at >= 0; at--) {
            number = (number << 8) | (bytes[start + at] & 0xFF);
        }
        return number;
    }

    /** A FLOAT or a DOUBLE. */
    public double getDouble(int cell) {
        return length(cell) == Float.BYTES
                ? Float.intBitsToFloat((int) getLong(cell))
                : Double.longBitsToDouble(getLong(cell));
    }

    /** An integer, or a decimal without its point. */
    public BigInteger getUnscaled(int cell) {
        long low = getLong(cell);
        long high = length(cell) > Long.BYTES ? high(cell) : low >> 63;
        return high == low >> 63
                ? BigInteger.valueOf(low)
                : new BigInteger(
                        new ByteRun().addBigEndian(high).addBigEndian(low).take());
    }

    public byte[] getBytes(int cell) {
        return Arrays.copyOfRange(bytes, start(cell), start(cell) + length(cell));
    }

    /** Orders two values of a column that is not nested, as SQL does, with NULL first. */
    public int compare(int cell, Kind kind, Cells other) {
        if (isNull(cell) || other.isNull(cell)) {
            return Boolean.compare(other.isNull(cell), isNull(cell));
        }
        return switch (kind) {
            case BYTES ->
                Arrays.compareUnsigned(
                        bytes,
                        start(cell),
                        start(cell) + length(cell),
                        other.bytes,
                        other.start(cell),
                        other.start(cell) + other.length(cell));
            case FLOAT32, FLOAT64 -> Double.compare(getDouble(cell) + 0.0, other.getDouble(cell) + 0.0);
            case DECIMAL -> getUnscaled(cell).compareTo(other.getUnscaled(cell));
            default -> Long.compare(getLong(cell), other.getLong(cell));
        };
    }

    /** The upper half of a decimal. */
    long high(int cell) {
        return (long) ByteRun.LONGS.get(bytes, start(cell) + Long.BYTES);
    }

    /** The elements of a list, or the members of a struct. */
    Cells inside(int cell) {
        return new Cells(bytes, start(cell), start(cell) + length(cell));
    }

    byte[] array() {
        return bytes;
    }

    int start(int cell) {
        return bounds[2 * cell + 1];
    }

    int length(int cell) {
        return bounds[2 * cell + 2] - bounds[2 * cell + 1];
    }
}
