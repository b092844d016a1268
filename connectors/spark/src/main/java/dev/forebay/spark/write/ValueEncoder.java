package dev.forebay.spark.write;

import dev.forebay.model.table.ColumnType;
import dev.forebay.model.value.VectorValues;
import java.util.Arrays;
import java.util.UUID;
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
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.TinyIntVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.types.UTF8String;

/** Copies Spark's values of one type into an Arrow vector, at rising indexes. An index that is passed over is NULL. */
interface ValueEncoder {
    /** Of a value that is not NULL. Gives about how many bytes it took. */
    int put(SpecializedGetters from, int ordinal, int index);

    default int putUnlessNull(SpecializedGetters from, int ordinal, int index) {
        return from.isNullAt(ordinal) ? 0 : put(from, ordinal, index);
    }

    static ValueEncoder of(FieldVector vector, ColumnType type) {
        if (type instanceof ColumnType.ListOf list) {
            return ofList((ListVector) vector, list);
        }
        if (type instanceof ColumnType.MapOf map) {
            return ofMap((ListVector) vector, map);
        }
        if (type instanceof ColumnType.StructOf struct) {
            return ofStruct((StructVector) vector, struct);
        }
        if (type instanceof ColumnType.Decimal decimal) {
            return ofDecimal((DecimalVector) vector, decimal);
        }
        return ofScalar(vector, (ColumnType.Scalar) type);
    }

    /** About what a NULL of this type takes. */
    static int emptyBytes(ColumnType type) {
        return type instanceof ColumnType.StructOf struct
                ? struct.members().stream()
                        .mapToInt(member -> emptyBytes(member.type()))
                        .sum()
                : type instanceof ColumnType.Decimal ? DecimalVector.TYPE_WIDTH : Long.BYTES;
    }

    private static ValueEncoder ofScalar(FieldVector vector, ColumnType.Scalar type) {
        return switch (type) {
            case BOOLEAN ->
                (from, at, index) -> {
                    ((BitVector) vector).setSafe(index, from.getBoolean(at) ? 1 : 0);
                    return 0;
                };
            case TINYINT ->
                (from, at, index) -> {
                    ((TinyIntVector) vector).setSafe(index, from.getByte(at));
                    return 0;
                };
            case SMALLINT ->
                (from, at, index) -> {
                    ((SmallIntVector) vector).setSafe(index, from.getShort(at));
                    return 0;
                };
            case INTEGER ->
                (from, at, index) -> {
                    ((IntVector) vector).setSafe(index, from.getInt(at));
                    return 0;
                };
            case BIGINT ->
                (from, at, index) -> {
                    ((BigIntVector) vector).setSafe(index, from.getLong(at));
                    return 0;
                };
            case FLOAT ->
                (from, at, index) -> {
                    ((Float4Vector) vector).setSafe(index, from.getFloat(at));
                    return 0;
                };
            case DOUBLE ->
                (from, at, index) -> {
                    ((Float8Vector) vector).setSafe(index, from.getDouble(at));
                    return 0;
                };
            case DATE ->
                (from, at, index) -> {
                    ((DateDayVector) vector).setSafe(index, from.getInt(at));
                    return 0;
                };
            case TIMESTAMP, TIMESTAMPTZ ->
                (from, at, index) -> {
                    ((TimeStampVector) vector).setSafe(index, from.getLong(at));
                    return 0;
                };
            case VARCHAR, JSON ->
                (from, at, index) -> putBytes((BaseVariableWidthVector) vector, index, from.getUTF8String(at));
            case BLOB ->
                (from, at, index) ->
                        putBytes((BaseVariableWidthVector) vector, index, UTF8String.fromBytes(from.getBinary(at)));
            case UUID, TIME ->
                (from, at, index) -> {
                    UTF8String text = from.getUTF8String(at);
                    VectorValues.write(vector, type, index, text.toString());
                    return text.numBytes();
                };
        };
    }

    private static int putBytes(BaseVariableWidthVector vector, int index, UTF8String bytes) {
        vector.setValueLengthSafe(index, bytes.numBytes());
        vector.setIndexDefined(index);
        bytes.writeToMemory(null, vector.getDataBufferAddress() + vector.getStartOffset(index));
        return bytes.numBytes();
    }

    private static ValueEncoder ofDecimal(DecimalVector vector, ColumnType.Decimal type) {
        return (from, at, index) -> {
            Decimal value = from.getDecimal(at, type.precision(), type.scale());
            if (value.scale() == type.scale() && value.precision() <= Decimal.MAX_LONG_DIGITS()) {
                vector.setSafe(index, value.toUnscaledLong());
            } else {
                VectorValues.write(vector, type, index, value.toJavaBigDecimal());
            }
            return 0;
        };
    }

    private static ValueEncoder ofList(ListVector vector, ColumnType.ListOf type) {
        ValueEncoder element = of(vector.getDataVector(), type.element());
        int emptyBytes = emptyBytes(type.element());
        return (from, at, index) -> {
            ArrayData elements = from.getArray(at);
            int start = vector.startNewValue(index);
            int bytes = 0;
            for (int i = 0; i < elements.numElements(); i++) {
                bytes += emptyBytes + element.putUnlessNull(elements, i, start + i);
            }
            vector.endValue(index, elements.numElements());
            return bytes;
        };
    }

    private static ValueEncoder ofMap(ListVector vector, ColumnType.MapOf type) {
        StructVector entries = (StructVector) vector.getDataVector();
        ValueEncoder key = of(entries.getChildrenFromFields().get(0), type.key());
        ValueEncoder value = of(entries.getChildrenFromFields().get(1), type.value());
        int emptyBytes = emptyBytes(type.key()) + emptyBytes(type.value());
        return (from, at, index) -> {
            MapData map = from.getMap(at);
            ArrayData keys = map.keyArray();
            ArrayData values = map.valueArray();
            int start = vector.startNewValue(index);
            int bytes = 0;
            for (int i = 0; i < map.numElements(); i++) {
                entries.setIndexDefined(start + i);
                bytes += emptyBytes + key.putUnlessNull(keys, i, start + i) + value.putUnlessNull(values, i, start + i);
            }
            vector.endValue(index, map.numElements());
            return bytes;
        };
    }

    private static ValueEncoder ofStruct(StructVector vector, ColumnType.StructOf type) {
        ValueEncoder[] members = new ValueEncoder[type.members().size()];
        Arrays.setAll(
                members,
                i -> of(
                        vector.getChildrenFromFields().get(i),
                        type.members().get(i).type()));
        return (from, at, index) -> {
            InternalRow struct = from.getStruct(at, members.length);
            vector.setIndexDefined(index);
            int bytes = 0;
            for (int i = 0; i < members.length; i++) {
                bytes += members[i].putUnlessNull(struct, i, index);
            }
            return bytes;
        };
    }
}
