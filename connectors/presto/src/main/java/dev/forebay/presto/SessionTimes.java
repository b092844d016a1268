package dev.forebay.presto;

import com.facebook.presto.common.function.SqlFunctionProperties;
import com.facebook.presto.common.type.DateTimeEncoding;
import com.facebook.presto.common.type.TimeZoneKey;
import com.facebook.presto.spi.ConnectorSession;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.value.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.OptionalLong;
import java.util.function.LongUnaryOperator;

/**
 * How a session holds times, all of which are milliseconds in Presto. With {@code legacy_timestamp}, its default, a TIME
 * or a TIMESTAMP is the instant at which the session's zone shows it; without, it is the wall clock's own count.
 */
final class SessionTimes {
    static final long MICROS_PER_MILLI = 1000;
    private static final long MILLIS_PER_SECOND = 1000;

    /** No zone is this far from UTC. */
    static final long MAX_OFFSET_MILLIS = Duration.ofDays(1).toMillis();

    private final TimeZoneKey zoneKey;
    private final ZoneRules zone;

    /** Of the zone in which wall clock times are held. */
    private final ZoneRules holding;

    SessionTimes(TimeZoneKey zoneKey, boolean legacy) {
        this.zoneKey = zoneKey;
        zone = ZoneId.of(zoneKey.getId()).getRules();
        holding = legacy ? zone : ZoneOffset.UTC.getRules();
    }

    @SuppressWarnings("deprecation") // Legacy timestamps are deprecated, and still the default.
    static SessionTimes of(ConnectorSession session) {
        SqlFunctionProperties properties = session.getSqlFunctionProperties();
        return new SessionTimes(properties.getTimeZoneKey(), properties.isLegacyTimestamp());
    }

    static boolean isTime(ColumnType type) {
        return type == ColumnType.Scalar.TIME
                || type == ColumnType.Scalar.TIMESTAMP
                || type == ColumnType.Scalar.TIMESTAMPTZ;
    }

    static boolean isStorable(long millis) {
        return millis >= Times.MIN_MICROS / MICROS_PER_MILLI && millis <= Times.MAX_MICROS / MICROS_PER_MILLI;
    }

    /** From the stored microseconds of a time type to Presto's value. The result is for one thread. */
    LongUnaryOperator reader(ColumnType.Scalar type) {
        if (type == ColumnType.Scalar.TIMESTAMPTZ) {
            return micros -> DateTimeEncoding.packDateTimeWithZone(Math.floorDiv(micros, MICROS_PER_MILLI), zoneKey);
        }
        if (type == ColumnType.Scalar.TIME || holding.isFixedOffset()) {
            long offset = offsetAt(0);
            return micros -> Math.floorDiv(micros, MICROS_PER_MILLI) - offset;
        }
        return new WallClockReader();
    }

    /**
     * The stored millisecond that a value of Presto's stands for. Empty near a change of the clocks, where a later wall
     * clock time can be an earlier instant.
     */
    OptionalLong storedMillis(ColumnType.Scalar type, long value) {
        if (type == ColumnType.Scalar.TIMESTAMPTZ) {
            return OptionalLong.of(DateTimeEncoding.unpackMillisUtc(value));
        }
        if (type == ColumnType.Scalar.TIME) {
            return OptionalLong.of(value + offsetAt(0));
        }
        ZoneOffsetTransition next =
                holding.nextTransition(Instant.ofEpochMilli(value).minusMillis(2 * MAX_OFFSET_MILLIS));
        boolean steady = next == null || millisOf(next) - 2 * MAX_OFFSET_MILLIS > value;
        return steady ? OptionalLong.of(value + offsetAt(value)) : OptionalLong.empty();
    }

    /** The instant at which the session's zone shows one of Presto's TIMESTAMP values. */
    long instantOf(long timestamp) {
        return holding.equals(zone) ? timestamp : timestamp - offsetOfWallClock(zone, timestamp);
    }

    private long offsetAt(long instant) {
        return holding.getOffset(Instant.ofEpochMilli(instant)).getTotalSeconds() * MILLIS_PER_SECOND;
    }

    private static long offsetOfWallClock(ZoneRules rules, long millis) {
        LocalDateTime time = LocalDateTime.ofEpochSecond(Math.floorDiv(millis, MILLIS_PER_SECOND), 0, ZoneOffset.UTC);
        return rules.getOffset(time).getTotalSeconds() * MILLIS_PER_SECOND;
    }

    private static long millisOf(ZoneOffsetTransition transition) {
        return transition.toEpochSecond() * MILLIS_PER_SECOND;
    }

    /** Remembers the span of its last offset, since asking the zone makes several objects. */
    private final class WallClockReader implements LongUnaryOperator {
        private long from;
        private long until;
        private long offset;

        @Override
        public long applyAsLong(long micros) {
            long millis = Math.floorDiv(micros, MICROS_PER_MILLI);
            if (millis < from || millis >= until) {
                offset = offsetOfWallClock(holding, millis);
                ZoneOffsetTransition previous = holding.previousTransition(Instant.ofEpochMilli(millis + 1));
                ZoneOffsetTransition next = holding.nextTransition(Instant.ofEpochMilli(millis));
                from = previous == null ? Long.MIN_VALUE : millisOf(previous) + MAX_OFFSET_MILLIS;
                until = next == null ? Long.MAX_VALUE : millisOf(next) - MAX_OFFSET_MILLIS;
                if (millis < from || millis >= until) {
                    until = Long.MIN_VALUE;
                }
            }
            return millis - offset;
        }
    }
}
