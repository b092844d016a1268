package dev.forebay.model.table;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/**
 * How far a table's event time has come.
 *
 * @param completeMicros an event before this is late
 */
public record Watermark(long micros, long completeMicros) {
    /** Before a table's first watermark, and of a table that has no event time. */
    public static final Watermark NONE = new Watermark(Long.MIN_VALUE, Long.MIN_VALUE);

    public Watermark atLeast(Watermark other) {
        return new Watermark(Math.max(micros, other.micros), Math.max(completeMicros, other.completeMicros));
    }

    public boolean hasReached(Watermark other) {
        return micros >= other.micros && completeMicros >= other.completeMicros;
    }

    public Optional<Instant> time() {
        return instantOf(micros);
    }

    public Optional<Instant> completeUntil() {
        return instantOf(completeMicros);
    }

    private static Optional<Instant> instantOf(long micros) {
        return micros == Long.MIN_VALUE ? Optional.empty() : Optional.of(Instant.EPOCH.plus(micros, ChronoUnit.MICROS));
    }
}
