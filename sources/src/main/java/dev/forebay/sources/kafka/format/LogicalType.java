package dev.forebay.sources.kafka.format;

import static dev.forebay.model.table.ColumnType.Scalar.DATE;
import static dev.forebay.model.table.ColumnType.Scalar.TIME;
import static dev.forebay.model.table.ColumnType.Scalar.TIMESTAMP;
import static dev.forebay.model.table.ColumnType.Scalar.TIMESTAMPTZ;

import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a name of Avro, Kafka Connect or Debezium makes of a plain value. A value that no column can hold is refused only
 * when it meets one, so that leaving its field out helps.
 */
record LogicalType(ColumnType type, UnaryOperator<Object> reader) {
    private static final String CONNECT = "org.apache.kafka.connect.data.";
    private static final String DEBEZIUM = "io.debezium.";
    private static final int MAX_DECIMAL_BYTES = 450;
    private static final int MAX_SCALE = 1000;
    private static final int SCALE_OF_VARIABLE = 18;

    /** Empty if the name means nothing here. */
    static Optional<LogicalType> of(String name, @Nullable Object precision, @Nullable Object scale) {
        return Optional.ofNullable(
                switch (name) {
                    case "decimal", CONNECT + "Decimal" -> decimal(precision, scale);
                    case DEBEZIUM + "data.VariableScaleDecimal" ->
                        new LogicalType(
                                new ColumnType.Decimal(ColumnType.Decimal.MAX_PRECISION, SCALE_OF_VARIABLE), value -> {
                                    Map<String, @Nullable Object> parts = JsonTree.object(value);
                                    return decimalOf(parts.get("value"), scaleOf(parts.get("scale")));
                                });
                    case "date", CONNECT + "Date", DEBEZIUM + "time.Date" ->
                        counted(DATE, days -> days == (int) days ? LocalDate.ofEpochDay(days) : days + " days");
                    case "time-millis", CONNECT + "Time", DEBEZIUM + "time.Time" -> time(ChronoUnit.MILLIS);
                    case "time-micros", DEBEZIUM + "time.MicroTime" -> time(ChronoUnit.MICROS);
                    case DEBEZIUM + "time.NanoTime" -> time(ChronoUnit.NANOS);
                    case "local-timestamp-millis", CONNECT + "Timestamp", DEBEZIUM + "time.Timestamp" ->
                        local(ChronoUnit.MILLIS);
                    case "local-timestamp-micros", DEBEZIUM + "time.MicroTimestamp" -> local(ChronoUnit.MICROS);
                    case "local-timestamp-nanos", DEBEZIUM + "time.NanoTimestamp" -> local(ChronoUnit.NANOS);
                    case "timestamp-millis" -> counted(TIMESTAMPTZ, count -> instant(count, ChronoUnit.MILLIS));
                    case "timestamp-micros" -> counted(TIMESTAMPTZ, count -> instant(count, ChronoUnit.MICROS));
                    case "timestamp-nanos" -> counted(TIMESTAMPTZ, count -> instant(count, ChronoUnit.NANOS));
                    case DEBEZIUM + "time.ZonedTimestamp" ->
                        new LogicalType(TIMESTAMPTZ, value -> value.toString().replaceFirst("(\\.\\d{6})\\d+", "$1"));
                    case DEBEZIUM + "time.IsoDate" -> spelled(DATE);
                    case DEBEZIUM + "time.IsoTime" -> spelled(TIME);
                    case DEBEZIUM + "time.IsoTimestamp" -> spelled(TIMESTAMP);
                    case DEBEZIUM + "data.Json" ->
                        new LogicalType(ColumnType.Scalar.JSON, value -> new Cells.Json(value.toString()));
                    case "uuid", DEBEZIUM + "data.Uuid" -> new LogicalType(ColumnType.Scalar.UUID, LogicalType::uuidOf);
                    default -> null;
                });
    }

    /** JSON if no struct can have these names. */
    static ColumnType structOf(Map<String, ColumnType> members) {
        try {
            return new ColumnType.StructOf(members.entrySet().stream()
                    .map(member -> new ColumnType.Member(member.getKey(), member.getValue()))
                    .toList());
        } catch (ForebayException unfit) {
            return ColumnType.Scalar.JSON;
        }
    }

    private static LogicalType decimal(@Nullable Object precision, @Nullable Object givenScale) {
        int scale = scaleOf(givenScale);
        long digits = precision == null
                ? Math.max(scale, ColumnType.Decimal.MAX_PRECISION)
                : Math.max(scale, whole(precision) - Math.min(scale, 0));
        return new LogicalType(
                digits < 1 || digits > ColumnType.Decimal.MAX_PRECISION
                        ? ColumnType.Scalar.VARCHAR
                        : new ColumnType.Decimal((int) digits, Math.max(scale, 0)),
                // The JSON converter can be told to write a number, not bytes.
                value -> value instanceof Cells.Digits ? value : decimalOf(value, scale));
    }

    private static int scaleOf(@Nullable Object given) {
        long scale = given == null ? 0 : whole(given);
        if (scale < -MAX_SCALE || scale > MAX_SCALE) {
            throw Cells.bad("a decimal has the scale " + scale);
        }
        return (int) scale;
    }

    private static BigDecimal decimalOf(@Nullable Object unscaled, int scale) {
        byte[] bytes = unscaled == null ? new byte[0] : (byte[]) Cells.as(ColumnType.Scalar.BLOB, unscaled);
        if (bytes.length == 0 || bytes.length > MAX_DECIMAL_BYTES) {
            throw Cells.bad("a decimal has %d bytes".formatted(bytes.length));
        }
        return new BigDecimal(new BigInteger(bytes), scale);
    }

    private static Object uuidOf(Object value) {
        return value instanceof byte[] bytes && bytes.length == 2 * Long.BYTES
                ? new UUID(
                        ByteBuffer.wrap(bytes).getLong(), ByteBuffer.wrap(bytes).getLong(Long.BYTES))
                : value;
    }

    private static LogicalType spelled(ColumnType type) {
        return new LogicalType(type, value -> value.toString().replaceFirst("(?:(\\.\\d{6})\\d+)?Z?$", "$1"));
    }

    private static LogicalType time(ChronoUnit unit) {
        return counted(TIME, count -> {
            Duration sinceMidnight = Duration.of(count, unit).truncatedTo(ChronoUnit.MICROS);
            return sinceMidnight.isNegative() || sinceMidnight.toDays() > 0
                    ? sinceMidnight.toString()
                    : LocalTime.MIDNIGHT.plus(sinceMidnight);
        });
    }

    private static LogicalType local(ChronoUnit unit) {
        return counted(TIMESTAMP, count -> LocalDateTime.ofInstant(instant(count, unit), ZoneOffset.UTC));
    }

    private static Instant instant(long count, ChronoUnit unit) {
        return Instant.EPOCH.plus(count, unit).truncatedTo(ChronoUnit.MICROS);
    }

    private static LogicalType counted(ColumnType type, LongFunction<Object> reader) {
        return new LogicalType(type, value -> reader.apply(whole(value)));
    }

    private static long whole(Object value) {
        return (Long) Cells.as(ColumnType.Scalar.BIGINT, value);
    }
}
