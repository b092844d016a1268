package dev.forebay.presto;

import com.facebook.presto.common.block.ArrayBlock;
import com.facebook.presto.common.block.Block;
import com.facebook.presto.common.block.ByteArrayBlock;
import com.facebook.presto.common.block.Int128ArrayBlock;
import com.facebook.presto.common.block.IntArrayBlock;
import com.facebook.presto.common.block.LongArrayBlock;
import com.facebook.presto.common.block.RowBlock;
import com.facebook.presto.common.block.ShortArrayBlock;
import com.facebook.presto.common.block.VariableWidthBlock;
import com.facebook.presto.common.type.Decimals;
import com.facebook.presto.common.type.MapType;
import com.facebook.presto.common.type.Type;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.table.ColumnType;
import io.airlift.slice.Slices;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.LongUnaryOperator;
import org.apache.arrow.memory.util.MemoryUtil;

/** Copies one Arrow column into Presto's blocks, with no object for each row. For one thread. */
final class ColumnCopier {
    private final ColumnType type;
    private final Type prestoType;
    private final List<ColumnCopier> children = new ArrayList<>();
    private final LongUnaryOperator timeReader;

    ColumnCopier(ColumnType type, Type prestoType, SessionTimes times) {
        this.type = type;
        this.prestoType = prestoType;
        for (ColumnType child : childrenOf(type)) {
            children.add(new ColumnCopier(child, prestoType.getTypeParameters().get(children.size()), times));
        }
        timeReader = SessionTimes.isTime(type) ? times.reader((ColumnType.Scalar) type) : LongUnaryOperator.identity();
    }

    Block copy(ColumnView column, Rows rows) {
        Optional<boolean[]> nulls = nulls(column, rows);
        if (type.isNested()) {
            return nested(column, rows, nulls);
        }
        int count = rows.count();
        if (type instanceof ColumnType.Decimal decimal) {
            return decimal.precision() <= Decimals.MAX_SHORT_PRECISION
                    ? new LongArrayBlock(count, nulls, longs(rows, column::low))
                    : new Int128ArrayBlock(count, nulls, wideDecimals(column, rows));
        }
        return switch ((ColumnType.Scalar) type) {
            case BOOLEAN, TINYINT -> new ByteArrayBlock(count, nulls, bytes(column, rows));
            case SMALLINT -> new ShortArrayBlock(count, nulls, shorts(column, rows));
            case INTEGER, DATE -> new IntArrayBlock(count, nulls, ints(rows, row -> (int) column.getLong(row)));
            case FLOAT ->
                new IntArrayBlock(count, nulls, ints(rows, row -> Float.floatToIntBits((float) column.getDouble(row))));
            case BIGINT -> new LongArrayBlock(count, nulls, longs(rows, column::getLong));
            case DOUBLE ->
                new LongArrayBlock(count, nulls, longs(rows, row -> Double.doubleToLongBits(column.getDouble(row))));
            // What lies under a NULL can be any number, and need not be a time.
            case TIME, TIMESTAMP, TIMESTAMPTZ ->
                new LongArrayBlock(
                        count,
                        nulls,
                        longs(rows, row -> column.isNull(row) ? 0 : timeReader.applyAsLong(column.getLong(row))));
            case VARCHAR, JSON, UUID, BLOB -> variableWidth(column, rows, nulls);
        };
    }

    /** Presto keeps nothing under a NULL, where Arrow may. */
    private Block nested(ColumnView column, Rows rows, Optional<boolean[]> nulls) {
        Rows present = nulls.isEmpty() ? rows : rows.filter(row -> !column.isNull(row));
        if (type instanceof ColumnType.StructOf) {
            Block[] members = new Block[children.size()];
            Arrays.setAll(members, member -> children.get(member).copy(column.child(member), present));
            return RowBlock.fromFieldBlocks(rows.count(), nulls, members);
        }
        int[] offsets = new int[rows.count() + 1];
        for (int nth = 0; nth < rows.count(); nth++) {
            int row = rows.get(nth);
            offsets[nth + 1] = offsets[nth] + (column.isNull(row) ? 0 : column.length(row));
        }
        Rows elements = column.elementsOf(present);
        ColumnView child = column.child(0);
        if (prestoType instanceof MapType map) {
            Block keys = children.get(0).copy(child.child(0), elements);
            Block values = children.get(1).copy(child.child(1), elements);
            return map.createBlockFromKeyValue(rows.count(), nulls, offsets, keys, values);
        }
        return ArrayBlock.fromElementBlock(
                rows.count(), nulls, offsets, children.get(0).copy(child, elements));
    }

    private static Block variableWidth(ColumnView column, Rows rows, Optional<boolean[]> nulls) {
        int count = rows.count();
        int[] offsets = new int[count + 1];
        for (int nth = 0; nth < count; nth++) {
            offsets[nth + 1] = offsets[nth] + column.length(rows.get(nth));
        }
        byte[] bytes = new byte[offsets[count]];
        if (rows.indexes() == null && count > 0) {
            MemoryUtil.copyFromMemory(column.bytesAddress(rows.from()), bytes, 0, bytes.length);
        } else {
            for (int nth = 0; nth < count; nth++) {
                int row = rows.get(nth);
                MemoryUtil.copyFromMemory(column.bytesAddress(row), bytes, offsets[nth], column.length(row));
            }
        }
        return new VariableWidthBlock(count, Slices.wrappedBuffer(bytes), offsets, nulls);
    }

    /** From two's complement to Presto's sign and magnitude. */
    private static long[] wideDecimals(ColumnView column, Rows rows) {
        long[] halves = new long[2 * rows.count()];
        for (int nth = 0; nth < rows.count(); nth++) {
            long low = column.low(rows.get(nth));
            long high = column.getLong(rows.get(nth));
            halves[2 * nth] = high < 0 ? -low : low;
            halves[2 * nth + 1] = high < 0 ? (low == 0 ? -high : ~high) | Long.MIN_VALUE : high;
        }
        return halves;
    }

    private static Optional<boolean[]> nulls(ColumnView column, Rows rows) {
        if (column.nulls() == 0) {
            return Optional.empty();
        }
        boolean[] nulls = new boolean[rows.count()];
        for (int nth = 0; nth < nulls.length; nth++) {
            nulls[nth] = column.isNull(rows.get(nth));
        }
        return Optional.of(nulls);
    }

    private static byte[] bytes(ColumnView column, Rows rows) {
        byte[] values = new byte[rows.count()];
        for (int nth = 0; nth < values.length; nth++) {
            values[nth] = (byte) column.getLong(rows.get(nth));
        }
        return values;
    }

    private static short[] shorts(ColumnView column, Rows rows) {
        short[] values = new short[rows.count()];
        for (int nth = 0; nth < values.length; nth++) {
            values[nth] = (short) column.getLong(rows.get(nth));
        }
        return values;
    }

    private static int[] ints(Rows rows, IntUnaryOperator valueOfRow) {
        int[] values = new int[rows.count()];
        for (int nth = 0; nth < values.length; nth++) {
            values[nth] = valueOfRow.applyAsInt(rows.get(nth));
        }
        return values;
    }

    private static long[] longs(Rows rows, IntToLongFunction valueOfRow) {
        long[] values = new long[rows.count()];
        for (int nth = 0; nth < values.length; nth++) {
            values[nth] = valueOfRow.applyAsLong(rows.get(nth));
        }
        return values;
    }

    private static List<ColumnType> childrenOf(ColumnType type) {
        if (type instanceof ColumnType.ListOf list) {
            return List.of(list.element());
        }
        if (type instanceof ColumnType.MapOf map) {
            return List.of(map.key(), map.value());
        }
        return type instanceof ColumnType.StructOf struct
                ? struct.members().stream().map(ColumnType.Member::type).toList()
                : List.of();
    }
}
