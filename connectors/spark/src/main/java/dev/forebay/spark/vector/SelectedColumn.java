package dev.forebay.spark.vector;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;

/** Some rows of another vector, with no copy. */
public final class SelectedColumn extends ColumnVector {
    private final ColumnVector all;
    private final int[] rows;
    private final int count;
    private final SelectedColumn[] members;

    private SelectedColumn(ColumnVector all, int[] rows, int count) {
        super(all.dataType());
        this.all = all;
        this.rows = rows;
        this.count = count;
        members = new SelectedColumn[type instanceof StructType struct ? struct.length() : 0];
        Arrays.setAll(members, i -> new SelectedColumn(all.getChild(i), rows, count));
    }

    /** The rows of {@code batch} whose indexes are the first {@code count} of {@code rows}, which rise. */
    public static ColumnarBatch select(ColumnarBatch batch, int[] rows, int count) {
        if (count == batch.numRows()) {
            return batch;
        }
        ColumnVector[] columns = new ColumnVector[batch.numCols()];
        Arrays.setAll(columns, i -> new SelectedColumn(batch.column(i), rows, count));
        return new ColumnarBatch(columns, count);
    }

    @Override
    public boolean hasNull() {
        return all.hasNull() && numNulls() > 0;
    }

    @Override
    public int numNulls() {
        return (int) IntStream.range(0, count).filter(this::isNullAt).count();
    }

    @Override
    public boolean isNullAt(int row) {
        return all.isNullAt(rows[row]);
    }

    @Override
    public boolean getBoolean(int row) {
        return all.getBoolean(rows[row]);
    }

    @Override
    public byte getByte(int row) {
        return all.getByte(rows[row]);
    }

    @Override
    public short getShort(int row) {
        return all.getShort(rows[row]);
    }

    @Override
    public int getInt(int row) {
        return all.getInt(rows[row]);
    }

    @Override
    public long getLong(int row) {
        return all.getLong(rows[row]);
    }

    @Override
    public float getFloat(int row) {
        return all.getFloat(rows[row]);
    }

    @Override
    public double getDouble(int row) {
        return all.getDouble(rows[row]);
    }

    @Override
    public UTF8String getUTF8String(int row) {
        return all.getUTF8String(rows[row]);
    }

    @Override
    public byte[] getBinary(int row) {
        return all.getBinary(rows[row]);
    }

    @Override
    public ColumnarArray getArray(int row) {
        return all.getArray(rows[row]);
    }

    @Override
    public ColumnarMap getMap(int row) {
        return all.getMap(rows[row]);
    }

    @Override
    public Decimal getDecimal(int row, int precision, int scale) {
        return all.getDecimal(rows[row], precision, scale);
    }

    @Override
    public ColumnVector getChild(int ordinal) {
        return members[ordinal];
    }

    /** The other vector's reader owns it. */
    @Override
    public void close() {}
}
