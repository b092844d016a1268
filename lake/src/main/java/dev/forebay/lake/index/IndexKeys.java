package dev.forebay.lake.index;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.model.value.Micros;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.UUID;

/**
 * A value as index files know it. Equal numbers have the same hash and the same key whatever their types, so an index
 * outlasts the widening of its column.
 */
final class IndexKeys {
    /** Longer text is cut, so a key that equals a bound decides nothing. */
    static final int MAX_KEY_BYTES = 128;

    private static final int GREATEST_SCALE = 38;

    /** Above any number of 76 digits, so that all sums with it are positive and equally long. */
    private static final BigInteger BIAS = BigInteger.ONE.shiftLeft(256).add(BigInteger.ONE.shiftLeft(255));

    private IndexKeys() {}

    /** Compared as unsigned bytes, a greater value never has a smaller key. */
    static byte[] keyOf(Object value) {
        if (value instanceof String || value instanceof UUID) {
            byte[] text = value.toString().getBytes(UTF_8);
            return Arrays.copyOf(text, Math.min(text.length, MAX_KEY_BYTES));
        }
        BigDecimal number = value instanceof BigDecimal decimal ? decimal : BigDecimal.valueOf(asLong(value));
        return number.setScale(GREATEST_SCALE, RoundingMode.UNNECESSARY)
                .unscaledValue()
                .add(BIAS)
                .toByteArray();
    }

    /** It is part of the format. */
    static long hashOf(Object value) {
        if (value instanceof String || value instanceof UUID) {
            return hashOf(value.toString().getBytes(UTF_8));
        }
        if (!(value instanceof BigDecimal decimal)) {
            return mix(asLong(value));
        }
        BigDecimal plain = decimal.stripTrailingZeros();
        return plain.scale() <= 0
                ? mix(plain.longValue())
                : mix(mix(plain.scale()) + plain.unscaledValue().longValue());
    }

    /** The finalizer of SplitMix64. */
    static long mix(long bits) {
        long mixed = bits + 0x9E3779B97F4A7C15L;
        mixed = (mixed ^ (mixed >>> 30)) * 0xBF58476D1CE4E5B9L;
        mixed = (mixed ^ (mixed >>> 27)) * 0x94D049BB133111EBL;
        return mixed ^ (mixed >>> 31);
    }

    /** FNV-1a. */
    private static long hashOf(byte[] text) {
        long hash = 0xCBF29CE484222325L;
        for (byte next : text) {
            hash = (hash ^ (next & 0xFF)) * 0x100000001B3L;
        }
        return mix(hash);
    }

    private static long asLong(Object value) {
        if (value instanceof LocalDate date) {
            return date.toEpochDay();
        }
        if (value instanceof LocalDateTime time) {
            return Micros.of(time.toInstant(ZoneOffset.UTC));
        }
        return value instanceof Instant time ? Micros.of(time) : ((Number) value).longValue();
    }
}
