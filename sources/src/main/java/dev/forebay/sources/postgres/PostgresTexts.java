package dev.forebay.sources.postgres;

import dev.forebay.sources.capture.LogEvent;
import dev.forebay.sources.database.SourceColumn;
import io.debezium.connector.postgresql.PostgresValueConverter;
import io.debezium.connector.postgresql.UnchangedToastedReplicationMessageColumn;
import io.debezium.data.SpecialValueDecimal;
import io.debezium.spi.converter.CustomConverter;
import io.debezium.spi.converter.RelationalColumn;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.util.Optional;
import java.util.Properties;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PGInterval;

/** Has Debezium give each value as PostgreSQL's own text for it, which is what a query gives too. */
public final class PostgresTexts implements CustomConverter<SchemaBuilder, RelationalColumn> {
    @Override
    public void configure(Properties settings) {
        // It has none.
    }

    @Override
    public void converterFor(RelationalColumn column, ConverterRegistration<SchemaBuilder> registration) {
        registration.register(SchemaBuilder.string().optional(), PostgresTexts::textOf);
    }

    /** Of what Debezium or the driver has made of a value. */
    static @Nullable String textOf(@Nullable Object value) {
        if (value == null || value instanceof String) {
            return (String) value;
        } else if (UnchangedToastedReplicationMessageColumn.isUnchangedToastedValue(value)) {
            return LogEvent.UNCHANGED;
        } else if (value instanceof SpecialValueDecimal number) {
            return number.getDecimalValue()
                    .map(BigDecimal::toPlainString)
                    .orElseGet(() -> Double.toString(number.toDouble()));
        } else if (value instanceof byte[] bytes) {
            return SourceColumn.textOf(bytes);
        } else if (value instanceof PGInterval interval) {
            return textOf(interval);
        } else if (value instanceof LocalDate date) {
            return infinity(
                            date,
                            PostgresValueConverter.POSITIVE_INFINITY_LOCAL_DATE,
                            PostgresValueConverter.NEGATIVE_INFINITY_LOCAL_DATE)
                    .orElseGet(() -> textOf(date, ""));
        } else if (value instanceof Instant time) {
            return infinity(
                            time,
                            PostgresValueConverter.POSITIVE_INFINITY_INSTANT,
                            PostgresValueConverter.NEGATIVE_INFINITY_INSTANT)
                    .orElseGet(() -> textOf(time.atOffset(ZoneOffset.UTC), ""));
        } else if (value instanceof OffsetDateTime time) {
            return infinity(
                            time,
                            PostgresValueConverter.POSITIVE_INFINITY_OFFSET_DATE_TIME,
                            PostgresValueConverter.NEGATIVE_INFINITY_OFFSET_DATE_TIME)
                    .orElseGet(() -> textOf(time, "+00"));
        }
        return value.toString();
    }

    private static Optional<String> infinity(Object value, Object latest, Object earliest) {
        return value.equals(latest)
                ? Optional.of("infinity")
                : Optional.of("-infinity").filter(any -> value.equals(earliest));
    }

    private static String textOf(OffsetDateTime time, String zone) {
        return textOf(time.toLocalDate(), " " + DateTimeFormatter.ISO_LOCAL_TIME.format(time) + zone);
    }

    private static String textOf(LocalDate date, String time) {
        if (date.getYear() >= 1 && date.getYear() <= 9999) {
            return date + time;
        }
        return "%04d-%02d-%02d%s%s"
                .formatted(
                        date.get(ChronoField.YEAR_OF_ERA),
                        date.getMonthValue(),
                        date.getDayOfMonth(),
                        time,
                        date.getYear() < 1 ? " BC" : "");
    }

    /** In a form that a query can cast to an INTERVAL. */
    private static String textOf(PGInterval interval) {
        BigDecimal seconds = BigDecimal.valueOf(
                        interval.getHours() * 3600L + interval.getMinutes() * 60L + interval.getWholeSeconds())
                .add(BigDecimal.valueOf(interval.getMicroSeconds(), 6));
        return "%d months %d days %s seconds"
                .formatted(
                        interval.getYears() * 12L + interval.getMonths(),
                        interval.getDays(),
                        seconds.stripTrailingZeros().toPlainString());
    }
}
