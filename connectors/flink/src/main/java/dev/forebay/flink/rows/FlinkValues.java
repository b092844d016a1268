package dev.forebay.flink.rows;

import static java.util.Objects.requireNonNull;

import dev.forebay.model.table.ColumnType;
import dev.forebay.model.value.Values;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;

/** Single values in Flink's internal form. */
public final class FlinkValues {
    private FlinkValues() {}

    /** As a filter takes it. The type is not nested. */
    public static Object forFilter(Object value, ColumnType type) {
        if (value instanceof StringData text) {
            return text.toString();
        }
        if (value instanceof DecimalData decimal) {
            return decimal.toBigDecimal();
        }
        if (value instanceof TimestampData time) {
            return type == ColumnType.Scalar.TIMESTAMPTZ ? time.toInstant() : time.toLocalDateTime();
        }
        if (type == ColumnType.Scalar.DATE) {
            return LocalDate.ofEpochDay((Integer) value);
        }
        return type == ColumnType.Scalar.TIME ? LocalTime.MIDNIGHT.plus((Integer) value, ChronoUnit.MILLIS) : value;
    }

    /** Text that two keys share only if they are equal. Their values are neither NULL nor nested. */
    public static String keyText(int size, IntFunction<Object> values) {
        StringBuilder key = new StringBuilder();
        for (int i = 0; i < size; i++) {
            Object value = values.apply(i);
            String text = Values.toText(
                    value instanceof DecimalData decimal
                            ? decimal.toBigDecimal().stripTrailingZeros()
                            : value);
            key.append(text.length()).append(':').append(text);
        }
        return key.toString();
    }

    /** For a field of a delete that must not be NULL. Flink 2 may compute with it, and 1 can be divided by and cast. */
    public static Object filler(LogicalType type) {
        return switch (type.getTypeRoot()) {
            case BOOLEAN -> false;
            case TINYINT -> Byte.valueOf((byte) 1);
            case SMALLINT -> Short.valueOf((short) 1);
            case INTEGER, DATE, TIME_WITHOUT_TIME_ZONE -> Integer.valueOf(1);
            case BIGINT -> Long.valueOf(1);
            case FLOAT -> Float.valueOf(1);
            case DOUBLE -> Double.valueOf(1);
            case DECIMAL -> leastPositive((DecimalType) type);
            case CHAR, VARCHAR -> StringData.fromString("1");
            case BINARY, VARBINARY -> new byte[0];
            case ARRAY -> new GenericArrayData(new Object[0]);
            case MAP -> new GenericMapData(Map.of());
            case ROW ->
                GenericRowData.of(
                        type.getChildren().stream().map(FlinkValues::filler).toArray());
            default -> TimestampData.fromEpochMillis(0);
        };
    }

    private static DecimalData leastPositive(DecimalType type) {
        return requireNonNull(DecimalData.fromBigDecimal(
                BigDecimal.valueOf(1, type.getScale()), type.getPrecision(), type.getScale()));
    }

    static long micros(TimestampData time) {
        return Math.multiplyExact(time.getMillisecond(), 1000) + time.getNanoOfMillisecond() / 1000;
    }
}
