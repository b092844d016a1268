package dev.forebay.spark.vector;

import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.TimeMicroVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * An Arrow vector as Spark reads one, with no copy. Spark's own class of this kind takes only Spark's Arrow, and ours is
 * relocated. It is valid until the vector is next changed.
 */
public final class ArrowColumn extends ColumnVector {
    private static final int DECIMAL_BYTES = 16;

    private final FieldVector vector;
    private final boolean isTime;
    private final long validity;
    private final long offsets;
    private final long data;
    private final ArrowColumn[] children;

    private ArrowColumn(FieldVector vector, DataType type) {
        super(type);
        this.vector = vector;
        isTime = vector instanceof TimeMicroVector;
        validity = vector.getValidityBuffer().memoryAddress();
        boolean hasOffsets = vector instanceof BaseVariableWidthVector || vector instanceof ListVector;
        offsets = hasOffsets ? vector.getOffsetBuffer().memoryAddress() : 0;
        children = childrenOf(vector, type);
        data = children.length == 0 ? vector.getDataBuffer().memoryAddress() : 0;
    }

    /** The first vectors of {@code batch}, one for each of the schema's fields. */
    public static ColumnarBatch batchOf(VectorSchemaRoot batch, StructType schema) {
        return new ColumnarBatch(wrap(batch.getFieldVectors(), schema), batch.getRowCount());
    }

    @Override
    public boolean hasNull() {
        return numNulls() > 0;
    }

    @Override
    public int numNulls() {
        return vector.getNullCount();
    }

    @Override
    public boolean isNullAt(int row) {
        return !bit(validity, row);
    }

    @Override
    public boolean getBoolean(int row) {
        return bit(data, row);
    }

    @Override
    public byte getByte(int row) {
        return Platform.getByte(null, data + row);
    }

    @Override
    public short getShort(int row) {
        return Platform.getShort(null, data + (long) Short.BYTES * row);
    }

    @Override
    public int getInt(int row) {
        return Platform.getInt(null, data + (long) Integer.BYTES * row);
    }

    @Override
    public long getLong(int row) {
        return Platform.getLong(null, data + (long) Long.BYTES * row);
    }

    @Override
    public float getFloat(int row) {
        return Platform.getFloat(null, data + (long) Float.BYTES * row);
    }

    @Override
    public double getDouble(int row) {
        return Platform.getDouble(null, data + (long) Double.BYTES * row);
    }

    @Override
    public @Nullable Decimal getDecimal(int row, int precision, int scale) {
        if (isNullAt(row)) {
            return null;
        }
        if (precision <= Decimal.MAX_LONG_DIGITS()) {
            return Decimal.createUnsafe(Platform.getLong(null, data + (long) DECIMAL_BYTES * row), precision, scale);
        }
        return Decimal.apply(((DecimalVector) vector).getObject(row), precision, scale);
    }

    @Override
    public @Nullable UTF8String getUTF8String(int row) {
        if (isNullAt(row)) {
            return null;
        }
        if (isTime) {
            return UTF8String.fromString(
                    DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofNanoOfDay(getLong(row) * 1000)));
        }
        return UTF8String.fromAddress(null, data + start(row), length(row));
    }

    @Override
    public byte @Nullable [] getBinary(int row) {
        UTF8String bytes = getUTF8String(row);
        return bytes == null ? null : bytes.getBytes();
    }

    @Override
    public @Nullable ColumnarArray getArray(int row) {
        return isNullAt(row) ? null : new ColumnarArray(children[0], start(row), length(row));
    }

    @Override
    public @Nullable ColumnarMap getMap(int row) {
        return isNullAt(row) ? null : new ColumnarMap(children[0], children[1], start(row), length(row));
    }

    @Override
    public ColumnVector getChild(int ordinal) {
        return children[ordinal];
    }

    /** The stream that gave the vector owns it. */
    @Override
    public void close() {}

    private int start(int row) {
        return Platform.getInt(null, offsets + (long) Integer.BYTES * row);
    }

    private int length(int row) {
        return start(row + 1) - start(row);
    }

    private static boolean bit(long address, int row) {
        return ((Platform.getByte(null, address + (row >>> 3)) >>> (row & 7)) & 1) != 0;
    }

    private static ArrowColumn[] childrenOf(FieldVector vector, DataType type) {
        if (type instanceof ArrayType array) {
            return new ArrowColumn[] {new ArrowColumn(((ListVector) vector).getDataVector(), array.elementType())};
        }
        if (type instanceof MapType map) {
            List<FieldVector> entry = ((ListVector) vector).getDataVector().getChildrenFromFields();
            return new ArrowColumn[] {
                new ArrowColumn(entry.get(0), map.keyType()), new ArrowColumn(entry.get(1), map.valueType())
            };
        }
        return type instanceof StructType struct ? wrap(vector.getChildrenFromFields(), struct) : new ArrowColumn[0];
    }

    private static ArrowColumn[] wrap(List<FieldVector> vectors, StructType schema) {
        ArrowColumn[] columns = new ArrowColumn[schema.length()];
        Arrays.setAll(columns, i -> new ArrowColumn(vectors.get(i), schema.fields()[i].dataType()));
        return columns;
    }
}
