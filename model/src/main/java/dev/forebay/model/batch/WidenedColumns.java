package dev.forebay.model.batch;

import dev.forebay.model.batch.Layout.Kind;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Widening;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.util.MemoryUtil;

/** Makes columns of wider types, and columns of NULLs. They are valid until this is closed. */
final class WidenedColumns implements AutoCloseable {
    private final int rows;
    private final BufferAllocator allocator;
    private final List<ArrowBuf> buffers = new ArrayList<>();
    private long zeros;

    WidenedColumns(int rows, BufferAllocator allocator) {
        this.rows = rows;
        this.allocator = allocator;
    }

    /** Whether a widening leaves the values' bytes as they are. */
    static boolean isUnchanged(ColumnType from, ColumnType to) {
        if (from.isNested()) {
            List<ColumnType> narrow = parts(from);
            List<ColumnType> wide = parts(to);
            return IntStream.range(0, narrow.size()).allMatch(i -> isUnchanged(narrow.get(i), wide.get(i)));
        }
        return from.equals(to) || (from instanceof ColumnType.Decimal && scale(from) == scale(to));
    }

    ColumnView nulls(Layout layout) {
        if (zeros == 0) {
            // As validity, offsets and values alike, zeros make a column of NULLs.
            long bytes = (long) Kind.DECIMAL.widthBytes * (rows + 1);
            zeros = allocate(bytes).setZero(0, bytes).memoryAddress();
        }
        ColumnView[] children = layout.children().stream().map(this::nulls).toArray(ColumnView[]::new);
        return new ColumnView(layout.kind(), rows, rows, zeros, zeros, zeros, children);
    }

    ColumnView widen(ColumnView column, ColumnType from, ColumnType to) {
        if (isUnchanged(from, to)) {
            return column;
        }
        if (!from.isNested()) {
            return widenValues(column, from, to);
        }
        List<ColumnType> narrow = parts(from);
        List<ColumnType> wide = parts(to);
        ColumnView[] children = new ColumnView[narrow.size()];
        Arrays.setAll(children, i -> widen(column.child(i), narrow.get(i), wide.get(i)));
        return new ColumnView(
                column.kind, column.rows(), column.nulls(), column.validity, column.offsets, column.data, children);
    }

    @Override
    public void close() {
        buffers.forEach(ArrowBuf::close);
    }

    private ColumnView widenValues(ColumnView column, ColumnType from, ColumnType to) {
        Kind kind = Layout.kindOf(ArrowSchemas.field("value", to).getType());
        long data = allocate((long) kind.widthBytes * column.rows()).memoryAddress();
        if (kind == Kind.DECIMAL) {
            rescale(column, BigInteger.TEN.pow(scale(to) - scale(from)), data);
        } else if (column.kind == Kind.FLOAT32) {
            for (int row = 0; row < column.rows(); row++) {
                double value = column.isNull(row) ? 0 : Widening.toDouble((float) column.getDouble(row));
                MemoryUtil.putLong(data + 8L * row, Double.doubleToRawLongBits(value));
            }
        } else {
            widenIntegers(column, kind, data);
        }
        return new ColumnView(kind, column.rows(), column.nulls(), column.validity, 0, data, column.children);
    }

    private static void widenIntegers(ColumnView column, Kind kind, long data) {
        for (int row = 0; row < column.rows(); row++) {
            long value = column.getLong(row);
            long target = data + (long) kind.widthBytes * row;
            switch (kind) {
                case INT16 -> MemoryUtil.putShort(target, (short) value);
                case INT32 -> MemoryUtil.putInt(target, (int) value);
                case INT64 -> MemoryUtil.putLong(target, value);
                case FLOAT32 -> MemoryUtil.putInt(target, Float.floatToRawIntBits((float) value));
                case FLOAT64 -> MemoryUtil.putLong(target, Double.doubleToRawLongBits((double) value));
                default -> throw new IllegalArgumentException("An integer does not widen to " + kind);
            }
        }
    }

    /** Multiplies in 128 bits, in which two's complement needs no care for the sign. */
    private static void rescale(ColumnView column, BigInteger factor, long data) {
        long factorLow = factor.longValue();
        long factorHigh = factor.shiftRight(Long.SIZE).longValue();
        boolean isDecimal = column.kind == Kind.DECIMAL;
        for (int row = 0; row < column.rows(); row++) {
            long low = isDecimal ? MemoryUtil.getLong(column.data + 16L * row) : column.getLong(row);
            long high = isDecimal ? column.getLong(row) : low >> 63;
            long unsignedCarry =
                    Math.multiplyHigh(low, factorLow) + ((low >> 63) & factorLow) + ((factorLow >> 63) & low);
            MemoryUtil.putLong(data + 16L * row, low * factorLow);
            MemoryUtil.putLong(data + 16L * row + 8, unsignedCarry + high * factorLow + low * factorHigh);
        }
    }

    private ArrowBuf allocate(long bytes) {
        ArrowBuf buffer = allocator.buffer(bytes);
        buffers.add(buffer);
        return buffer;
    }

    private static int scale(ColumnType type) {
        return type instanceof ColumnType.Decimal decimal ? decimal.scale() : 0;
    }

    /** The types of a nested type's children in Arrow, where a map is a list of structs. */
    private static List<ColumnType> parts(ColumnType type) {
        if (type instanceof ColumnType.MapOf map) {
            return List.of(new ColumnType.StructOf(
                    List.of(new ColumnType.Member("key", map.key()), new ColumnType.Member("value", map.value()))));
        }
        return type instanceof ColumnType.ListOf list
                ? List.of(list.element())
                : ((ColumnType.StructOf) type)
                        .members().stream().map(ColumnType.Member::type).toList();
    }
}
