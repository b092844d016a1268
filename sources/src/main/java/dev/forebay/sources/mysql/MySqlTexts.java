package dev.forebay.sources.mysql;

import dev.forebay.sources.database.SourceColumn;
import io.debezium.connector.binlog.event.BinlogDateTimeValue;
import io.debezium.connector.binlog.event.BinlogDateValue;
import io.debezium.spi.converter.CustomConverter;
import io.debezium.spi.converter.RelationalColumn;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.Year;
import java.time.ZonedDateTime;
import java.util.BitSet;
import java.util.Properties;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/** Has Debezium give each value as the text that a query gives too. It decodes text, enums and sets itself. */
public final class MySqlTexts implements CustomConverter<SchemaBuilder, RelationalColumn> {
    private static final Pattern TRAILING_ZEROS = Pattern.compile("(\\.\\d*[1-9])0+$|\\.0+$");
    private static final Pattern DECODED = Pattern.compile("(?i).*(CHAR|TEXT).*|LONG|(ENUM|SET)\\b.*");

    @Override
    public void configure(Properties settings) {
        // It has none.
    }

    @Override
    public void converterFor(RelationalColumn column, ConverterRegistration<SchemaBuilder> registration) {
        if (column.typeName().equalsIgnoreCase("JSON")) {
            registration.register(
                    SchemaBuilder.string().optional(),
                    value -> value instanceof byte[] binary ? MySqlJson.textOf(binary) : textOf(value));
        } else if (!DECODED.matcher(column.typeName()).matches() || "binary".equalsIgnoreCase(column.charsetName())) {
            registration.register(SchemaBuilder.string().optional(), MySqlTexts::textOf);
        }
    }

    static String withoutTrailingZeros(String time) {
        return TRAILING_ZEROS.matcher(time).replaceFirst("$1");
    }

    private static @Nullable String textOf(@Nullable Object value) {
        if (value instanceof byte[] bytes) {
            return SourceColumn.textOf(bytes);
        } else if (value instanceof BigDecimal number) {
            return number.toPlainString();
        } else if (value instanceof Float number) {
            return Double.toString(number);
        } else if (value instanceof BitSet bits) {
            return Long.toUnsignedString(bits.isEmpty() ? 0 : bits.toLongArray()[0]);
        } else if (value instanceof Year year) {
            // The log counts from 1900, which itself stands for the year 0.
            return year.getValue() == 1900 ? "0" : year.toString();
        } else if (value instanceof Duration time) {
            Duration size = time.abs();
            return (time.isNegative() ? "-" : "")
                    + clockOf(size.toHours(), size.toMinutesPart(), size.toSecondsPart(), size.toNanosPart());
        } else if (value instanceof ZonedDateTime time) {
            return textOf(time.toLocalDateTime());
        } else if (value instanceof LocalDateTime time) {
            return time.toLocalDate() + " "
                    + clockOf(time.getHour(), time.getMinute(), time.getSecond(), time.getNano());
        } else if (value instanceof BinlogDateValue date) {
            String day = "%04d-%02d-%02d".formatted(date.getYear(), date.getMonth(), date.getDay());
            return date instanceof BinlogDateTimeValue time
                    ? day + " " + clockOf(time.getHour(), time.getMinute(), time.getSecond(), time.getNanos())
                    : day;
        }
        return value == null ? null : value.toString();
    }

    /** Debezium works the nanoseconds out in floating point, so they can be one short. */
    private static String clockOf(long hours, int minutes, int seconds, int nanos) {
        return withoutTrailingZeros("%02d:%02d:%02d.%06d".formatted(hours, minutes, seconds, (nanos + 500) / 1000));
    }
}
