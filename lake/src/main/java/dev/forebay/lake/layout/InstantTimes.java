package dev.forebay.lake.layout;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** Hudi's instant times, in UTC. As text they sort in the order of time. */
public final class InstantTimes {
    private static final DateTimeFormatter FORMAT =
            DateTimeFormatter.ofPattern("uuuuMMddHHmmssSSS", Locale.ROOT).withZone(ZoneOffset.UTC);

    private InstantTimes() {}

    public static String format(Instant time) {
        return FORMAT.format(time);
    }

    public static Instant parse(String instantTime) {
        return FORMAT.parse(instantTime, Instant::from);
    }

    /** The instant time {@code age} before {@code time}, or the epoch's if that is earlier. */
    public static String before(Instant time, Duration age) {
        return format(Duration.between(Instant.EPOCH, time).compareTo(age) > 0 ? time.minus(age) : Instant.EPOCH);
    }
}
