package dev.forebay.model.value;

import java.time.LocalDate;
import java.time.Month;
import java.time.Year;

/**
 * Reads ISO 8601 dates and times without making objects, and says which of them a table can hold: the years 0001 to
 * 9999, which every reader of the lake and every client language can represent.
 */
public final class Times {
    /** What the parsers give for text that is not a time, is out of range or is finer than a microsecond. */
    public static final long INVALID = Long.MIN_VALUE;

    public static final long MICROS_PER_DAY = 86_400_000_000L;
    public static final int MIN_DAY = (int) LocalDate.of(1, 1, 1).toEpochDay();
    public static final int MAX_DAY = (int) LocalDate.of(9999, 12, 31).toEpochDay();
    public static final long MIN_MICROS = MIN_DAY * MICROS_PER_DAY;
    public static final long MAX_MICROS = (MAX_DAY + 1) * MICROS_PER_DAY - 1;

    private static final long MICROS_PER_SECOND = 1_000_000;

    private final char[] text;
    private final int end;
    private int next;
    private boolean failed;

    private Times(char[] text, int start, int end) {
        this.text = text;
        this.next = start;
        this.end = end;
    }

    /** Days since the epoch. A time of day may follow the date only if it is midnight, UTC. */
    public static long parseDate(char[] text, int start, int end) {
        long micros = parseTimestamp(text, start, end);
        return micros == INVALID || micros % MICROS_PER_DAY != 0 ? INVALID : micros / MICROS_PER_DAY;
    }

    /** Microseconds since midnight. */
    public static long parseTime(char[] text, int start, int end) {
        Times parser = new Times(text, start, end);
        return parser.finish(parser.timeOfDay());
    }

    /** Microseconds since the epoch. No time of day means midnight, and no offset means UTC. */
    public static long parseTimestamp(char[] text, int start, int end) {
        Times parser = new Times(text, start, end);
        long micros = parser.day() * MICROS_PER_DAY;
        if (parser.take('T') || parser.take(' ') || parser.take('t')) {
            micros += parser.timeOfDay();
            micros -= parser.offsetSeconds() * MICROS_PER_SECOND;
        }
        return micros < MIN_MICROS || micros > MAX_MICROS ? INVALID : parser.finish(micros);
    }

    private long day() {
        int year = number(4, 4, 9999);
        char separator = next < end && text[next] == '/' ? '/' : '-';
        expect(separator);
        int month = number(1, 2, 12);
        expect(separator);
        int day = number(1, 2, 31);
        failed |= month == 0 || day == 0;
        if (failed || day > Month.of(month).length(Year.isLeap(year))) {
            failed = true;
            return 0;
        }
        return LocalDate.of(year, month, day).toEpochDay();
    }

    private long timeOfDay() {
        long hour = number(1, 2, 23);
        expect(':');
        long seconds = number(2, 2, 59) * 60L;
        long fraction = 0;
        if (take(':')) {
            seconds += number(2, 2, 59);
            fraction = take('.') || take(',') ? fraction() : 0;
        }
        boolean morning = take(" AM");
        if (morning || take(" PM")) {
            failed |= hour < 1 || hour > 12;
            hour = hour % 12 + (morning ? 0 : 12);
        }
        return (hour * 3600 + seconds) * MICROS_PER_SECOND + fraction;
    }

    private long fraction() {
        failed |= !atDigit();
        long micros = 0;
        for (long unit = MICROS_PER_SECOND / 10; atDigit(); unit /= 10) {
            int digit = text[next++] - '0';
            failed |= unit == 0 && digit != 0;
            micros += digit * unit;
        }
        return micros;
    }

    private int offsetSeconds() {
        if (next == end) {
            return 0;
        }
        take(' ');
        if (take('Z') || take('z') || take("UTC")) {
            return 0;
        }
        boolean west = take('-');
        failed |= !west && !take('+');
        int seconds = number(2, 2, 18) * 3600;
        if (take(':') || atDigit()) {
            seconds += number(2, 2, 59) * 60;
            seconds += take(':') ? number(2, 2, 59) : 0;
        }
        return west ? -seconds : seconds;
    }

    private int number(int fewestDigits, int mostDigits, int greatest) {
        int start = next;
        int value = 0;
        while (next - start < mostDigits && atDigit()) {
            value = value * 10 + text[next++] - '0';
        }
        failed |= next - start < fewestDigits || value > greatest;
        return value;
    }

    private boolean atDigit() {
        return next < end && text[next] >= '0' && text[next] <= '9';
    }

    private boolean take(char wanted) {
        boolean found = next < end && text[next] == wanted;
        next += found ? 1 : 0;
        return found;
    }

    private boolean take(String upperCase) {
        for (int i = 0; i < upperCase.length(); i++) {
            if (next + i >= end || Character.toUpperCase(text[next + i]) != upperCase.charAt(i)) {
                return false;
            }
        }
        next += upperCase.length();
        return true;
    }

    private void expect(char wanted) {
        failed |= !take(wanted);
    }

    private long finish(long value) {
        return failed || next != end ? INVALID : value;
    }
}
