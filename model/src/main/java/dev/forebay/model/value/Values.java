package dev.forebay.model.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.model.table.ColumnType;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Base64;
import java.util.UUID;

/**
 * Single values as Java objects, for the edges of the system: constants, keys and row-at-a-time clients.
 *
 * <p>Each type has one class: Boolean, Byte, Short, Integer, Long, Float, Double, BigDecimal (at the column's scale),
 * String (VARCHAR and JSON), byte[], UUID, LocalDate, LocalTime, LocalDateTime, Instant, List, and Map (a struct maps
 * field names to values).
 */
public final class Values {
    private static final int MAX_DESCRIBED_LENGTH = 100;

    private static final long END_OF_9999 = Times.MAX_MICROS / 1_000_000;

    private Values() {}

    /**
     * Turns a value, or its text, into the class of {@code type}, at every depth. Refuses with {@code INVALID_ROW} to
     * lose anything, except that FLOAT and DOUBLE take their nearest value. {@link Times} has the range of dates.
     */
    public static Object coerce(ColumnType type, Object value) {
        return Coercion.coerce(type, value);
    }

    /** Orders two values of one type that is not nested, as SQL does: text by code point, NaN last, -0.0 as 0.0. */
    @SuppressWarnings("unchecked")
    public static int compare(Object left, Object right) {
        if (left instanceof String || left instanceof UUID) {
            return Arrays.compareUnsigned(
                    left.toString().getBytes(UTF_8), right.toString().getBytes(UTF_8));
        }
        if (left instanceof byte[] bytes) {
            return Arrays.compareUnsigned(bytes, (byte[]) right);
        }
        if (left instanceof Double || left instanceof Float) {
            return Double.compare(((Number) left).doubleValue() + 0.0, ((Number) right).doubleValue() + 0.0);
        }
        return ((Comparable<Object>) left).compareTo(right);
    }

    /** The text of a value that is not nested, which {@link #coerce} reads back: ISO 8601 times, Base64 blobs. */
    public static String toText(Object value) {
        if (value instanceof byte[] bytes) {
            return Base64.getEncoder().encodeToString(bytes);
        }
        if (value instanceof BigDecimal decimal) {
            return decimal.toPlainString();
        }
        if (value instanceof Instant time && time.getEpochSecond() >= 0 && time.getEpochSecond() < END_OF_9999) {
            // The same text as its own, which takes several times as long to make.
            LocalDateTime utc = LocalDateTime.ofEpochSecond(time.getEpochSecond(), time.getNano(), ZoneOffset.UTC);
            return utc + (utc.getSecond() == 0 && utc.getNano() == 0 ? ":00Z" : "Z");
        }
        if (value instanceof LocalDateTime time) {
            return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time);
        }
        if (value instanceof LocalTime time) {
            return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
        }
        return value.toString();
    }

    /** A value as an error message quotes it, cut short if it is long. */
    public static String describe(Object value) {
        // The plain form of a decimal with a huge exponent would fill the heap.
        String text = value instanceof BigDecimal decimal && Math.abs((long) decimal.scale()) > MAX_DESCRIBED_LENGTH
                ? decimal.toString()
                : toText(value);
        StringBuilder quoted = new StringBuilder("'");
        text.codePoints().limit(MAX_DESCRIBED_LENGTH).forEach(point -> {
            if (Character.isISOControl(point) || Character.getType(point) == Character.SURROGATE) {
                quoted.append("\\u%04x".formatted(point));
            } else {
                quoted.appendCodePoint(point);
            }
        });
        return quoted + (text.codePointCount(0, text.length()) > MAX_DESCRIBED_LENGTH ? "...'" : "'");
    }

    /** False if the text holds half of a surrogate pair, which UTF-8 cannot store. */
    public static boolean isUnicode(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i)) && Character.isBmpCodePoint(text.codePointAt(i++))) {
                return false;
            }
        }
        return true;
    }
}
