package dev.forebay.model.value;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;

/** Converts dates, times and their text. Where a zone is needed or dropped, it is UTC. */
final class TimeCoercion {
    private static final Instant EARLIEST = Micros.toInstant(Times.MIN_MICROS);
    private static final Instant LATEST = Micros.toInstant(Times.MAX_MICROS);

    private TimeCoercion() {}

    static LocalDate date(Object value) {
        long micros = micros(value);
        if (micros == Times.INVALID) {
            throw new Misfit("write a date as in 2024-01-31, in the years 0001 to 9999");
        }
        if (micros % Times.MICROS_PER_DAY != 0) {
            throw new Misfit("it has a time of day");
        }
        return LocalDate.ofEpochDay(micros / Times.MICROS_PER_DAY);
    }

    static LocalTime time(Object value) {
        if (value instanceof LocalTime time) {
            checkWholeMicros(time);
            return time;
        }
        char[] text = characters(value);
        long micros = Times.parseTime(text, 0, text.length);
        if (micros == Times.INVALID) {
            throw new Misfit("write a time as in 13:45:00.123456, before 24:00 and no finer than microseconds");
        }
        return LocalTime.ofNanoOfDay(micros * 1000);
    }

    static Instant instant(Object value) {
        long micros = micros(value);
        if (micros == Times.INVALID) {
            throw new Misfit("write a timestamp as in 2024-01-31T13:45:00.123456, in the years 0001 to 9999"
                    + " and no finer than microseconds");
        }
        return Micros.toInstant(micros);
    }

    private static long micros(Object value) {
        Instant instant;
        if (value instanceof Instant given) {
            instant = given;
        } else if (value instanceof LocalDateTime local) {
            instant = local.toInstant(ZoneOffset.UTC);
        } else if (value instanceof LocalDate date) {
            instant = date.atStartOfDay().toInstant(ZoneOffset.UTC);
        } else if (value instanceof OffsetDateTime offset) {
            instant = offset.toInstant();
        } else if (value instanceof ZonedDateTime zoned) {
            instant = zoned.toInstant();
        } else {
            char[] text = characters(value);
            return Times.parseTimestamp(text, 0, text.length);
        }
        checkWholeMicros(instant);
        return instant.isBefore(EARLIEST) || instant.isAfter(LATEST) ? Times.INVALID : Micros.of(instant);
    }

    private static char[] characters(Object value) {
        return value instanceof String text ? text.strip().toCharArray() : new char[0];
    }

    private static void checkWholeMicros(TemporalAccessor time) {
        if (time.get(ChronoField.NANO_OF_SECOND) % 1000 != 0) {
            throw new Misfit("it is finer than a microsecond; truncate it first");
        }
    }
}
