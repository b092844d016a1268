package dev.forebay.flink.rows;

import dev.forebay.flink.table.FlinkTypes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.TimeMicroVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.MapVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Reads one vector's values in Flink's internal form. They are copies, which outlive the batch. */
@FunctionalInterface
interface ValueReader {
    @Nullable
    Object read(int row);

    /** @param vector in the Arrow form of a column type that fits {@code type} */
    static ValueReader of(FieldVector vector, LogicalType type) {
        ValueReader present = ofPresent(vector, type);
        return row -> vector.isNull(row) ? null : present.read(row);
    }

    private static ValueReader ofPresent(FieldVector vector, LogicalType type) {
        return switch (type.getTypeRoot()) {
            case CHAR, VARCHAR -> row -> StringData.fromBytes(((VarCharVector) vector).get(row));
            case DECIMAL -> decimals((DecimalVector) vector);
            case TIME_WITHOUT_TIME_ZONE -> row -> (int) (((TimeMicroVector) vector).get(row) / 1000);
            case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                timestamps((TimeStampVector) vector, FlinkTypes.precisionOf(type));
            case ARRAY ->
                arrays((ListVector) vector, ((ListVector) vector).getDataVector(), ((ArrayType) type).getElementType());
            case MAP -> maps((MapVector) vector, (MapType) type);
            case ROW -> structs((StructVector) vector, (RowType) type);
            // Arrow and Flink box the rest alike.
            default -> vector::getObject;
        };
    }

    private static ValueReader decimals(DecimalVector vector) {
        int precision = vector.getPrecision();
        int scale = vector.getScale();
        return DecimalData.isCompact(precision)
                ? row -> DecimalData.fromUnscaledLong(
                        vector.getDataBuffer().getLong((long) row * DecimalVector.TYPE_WIDTH), precision, scale)
                : row -> DecimalData.fromBigDecimal(vector.getObject(row), precision, scale);
    }

    private static ValueReader timestamps(TimeStampVector vector, int precision) {
        long step = (long) Math.pow(10, FlinkTypes.MICROS - precision);
        return row -> {
            long micros = Math.floorDiv(vector.get(row), step) * step;
            return TimestampData.fromEpochMillis(Math.floorDiv(micros, 1000), Math.floorMod(micros, 1000) * 1000);
        };
    }

    private static ValueReader arrays(ListVector lists, FieldVector elements, LogicalType elementType) {
        ValueReader reader = of(elements, elementType);
        return row -> {
            int start = lists.getElementStartIndex(row);
            @Nullable Object[] values = new Object[lists.getElementEndIndex(row) - start];
            for (int i = 0; i < values.length; i++) {
                values[i] = reader.read(start + i);
            }
            return new GenericArrayData(values);
        };
    }

    private static ValueReader maps(MapVector vector, MapType type) {
        List<FieldVector> entries = vector.getDataVector().getChildrenFromFields();
        ValueReader keys = of(entries.get(0), type.getKeyType());
        ValueReader values = of(entries.get(1), type.getValueType());
        return row -> {
            Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
            for (int i = vector.getElementStartIndex(row); i < vector.getElementEndIndex(row); i++) {
                map.put(keys.read(i), values.read(i));
            }
            return new GenericMapData(map);
        };
    }

    private static ValueReader structs(StructVector vector, RowType type) {
        return new BatchRows(vector.getChildrenFromFields(), type)::row;
    }
}
