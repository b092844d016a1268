package dev.forebay.flink.rows;

import java.math.RoundingMode;
import java.util.function.ObjIntConsumer;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.SmallIntVector;
import org.apache.arrow.vector.TimeMicroVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.TinyIntVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.MapVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;

/** Writes values of Flink's internal form into one vector, at rising indexes. */
@FunctionalInterface
interface ValueWriter {
    /** Gives about the bytes that the value takes. */
    long write(int index, Object value);

    /** @param vector in the Arrow form of a column type that fits {@code type} */
    static ValueWriter of(FieldVector vector, LogicalType type) {
        return switch (type.getTypeRoot()) {
            case CHAR, VARCHAR -> (index, value) -> bytes(vector, index, ((StringData) value).toBytes());
            case BINARY, VARBINARY -> (index, value) -> bytes(vector, index, (byte[]) value);
            case ARRAY -> arrays((ListVector) vector, ((ArrayType) type).getElementType());
            case MAP -> maps((MapVector) vector, (MapType) type);
            case ROW -> structs((StructVector) vector, (RowType) type);
            default -> {
                ObjIntConsumer<Object> setter = fixedWidth(vector, type);
                long width = Math.max(1, ((BaseFixedWidthVector) vector).getTypeWidth());
                yield (index, value) -> {
                    setter.accept(value, index);
                    return width;
                };
            }
        };
    }

    private static ObjIntConsumer<Object> fixedWidth(FieldVector vector, LogicalType type) {
        return switch (type.getTypeRoot()) {
            case BOOLEAN -> (value, index) -> ((BitVector) vector).setSafe(index, (Boolean) value ? 1 : 0);
            case TINYINT -> (value, index) -> ((TinyIntVector) vector).setSafe(index, (byte) value);
            case SMALLINT -> (value, index) -> ((SmallIntVector) vector).setSafe(index, (short) value);
            case INTEGER -> (value, index) -> ((IntVector) vector).setSafe(index, (int) value);
            case BIGINT -> (value, index) -> ((BigIntVector) vector).setSafe(index, (long) value);
            case FLOAT -> (value, index) -> ((Float4Vector) vector).setSafe(index, (float) value);
            case DOUBLE -> (value, index) -> ((Float8Vector) vector).setSafe(index, (double) value);
            case DECIMAL -> (value, index) -> decimal((DecimalVector) vector, index, (DecimalData) value);
            case DATE -> (value, index) -> ((DateDayVector) vector).setSafe(index, (int) value);
            case TIME_WITHOUT_TIME_ZONE ->
                (value, index) -> ((TimeMicroVector) vector).setSafe(index, (int) value * 1000L);
            default ->
                (value, index) -> ((TimeStampVector) vector).setSafe(index, FlinkValues.micros((TimestampData) value));
        };
    }

    private static long bytes(FieldVector vector, int index, byte[] value) {
        ((BaseVariableWidthVector) vector).setSafe(index, value);
        return Integer.BYTES + (long) value.length;
    }

    private static void decimal(DecimalVector vector, int index, DecimalData value) {
        if (value.isCompact() && value.scale() == vector.getScale()) {
            vector.setSafe(index, value.toUnscaledLong());
        } else {
            vector.setSafe(index, value.toBigDecimal().setScale(vector.getScale(), RoundingMode.UNNECESSARY));
        }
    }

    private static ValueWriter arrays(ListVector vector, LogicalType elementType) {
        ValueWriter elements = elements(vector.getDataVector(), elementType);
        return (index, value) -> {
            long bytes = elements.write(vector.startNewValue(index), value);
            vector.endValue(index, ((ArrayData) value).size());
            return bytes;
        };
    }

    private static ValueWriter maps(MapVector vector, MapType type) {
        StructVector entries = (StructVector) vector.getDataVector();
        ValueWriter keys = elements(entries.getChildrenFromFields().get(0), type.getKeyType());
        ValueWriter values = elements(entries.getChildrenFromFields().get(1), type.getValueType());
        return (index, value) -> {
            MapData map = (MapData) value;
            int start = vector.startNewValue(index);
            for (int i = 0; i < map.size(); i++) {
                entries.setIndexDefined(start + i);
            }
            long bytes = keys.write(start, map.keyArray()) + values.write(start, map.valueArray());
            vector.endValue(index, map.size());
            return bytes;
        };
    }

    /** Writes all of an array's elements, from an index on. */
    private static ValueWriter elements(FieldVector vector, LogicalType type) {
        ValueWriter writer = of(vector, type);
        ArrayData.ElementGetter getter = ArrayData.createElementGetter(type.copy(true));
        return (start, value) -> {
            ArrayData array = (ArrayData) value;
            long bytes = Integer.BYTES;
            for (int i = 0; i < array.size(); i++) {
                Object element = getter.getElementOrNull(array, i);
                bytes += element == null ? Long.BYTES : writer.write(start + i, element);
            }
            return bytes;
        };
    }

    private static ValueWriter structs(StructVector vector, RowType type) {
        FieldsWriter members = new FieldsWriter(vector.getChildrenFromFields(), type, field -> true);
        return (index, value) -> {
            vector.setIndexDefined(index);
            return members.write(index, (RowData) value);
        };
    }
}
