package dev.forebay.ingest.spelling;

import dev.forebay.model.value.Times;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;

/**
 * Reads the forms that programs write, 2024-01-31 and 2024-01-31T13:45:00.25+02:00, straight from bytes. It agrees with
 * {@link Times}, which reads more. It holds the last one that it read.
 */
public final class PlainTime {
    private static final int DATE_LENGTH = 10;
    private static final int SECONDS_END = 19;
    private static final long MICROS_PER_SECOND = 1_000_000;

    /** The bytes of 00:00:00, and the places of its colons. */
    private static final long MIDNIGHT = 0x30303a30303a3030L;

    private static final long COLONS = 0x0000ff0000ff0000L;

    private long micros;
    private boolean hasTime;
    private boolean hasOffset;
    private long lastYearAndMonth;
    private int lastDayOfMonth = -1;
    private long lastDay;

    /** False for any other text. The array must go on for eight bytes after {@code end}. */
    public boolean read(byte[] text, int start, int end) {
        hasTime = end - start >= SECONDS_END;
        hasOffset = false;
        if ((!hasTime && end - start != DATE_LENGTH) || !readDate(text, start)) {
            return false;
        }
        return !hasTime || (readTime(text, start, end) && micros >= Times.MIN_MICROS && micros <= Times.MAX_MICROS);
    }

    /** Since the epoch. */
    public long micros() {
        return micros;
    }

    public boolean hasTime() {
        return hasTime;
    }

    public boolean hasOffset() {
        return hasOffset;
    }

    /** Rows that follow each other often have one date, so the last is remembered. */
    private boolean readDate(byte[] text, int at) {
        long yearAndMonth = Words.at(text, at);
        if ((byte) (yearAndMonth >>> 32) != '-') {
            return false;
        }
        int day = pair(text, at + 8);
        if (yearAndMonth != lastYearAndMonth || day != lastDayOfMonth) {
            int century = pair(text, at);
            int inCentury = pair(text, at + 2);
            int month = pair(text, at + 5);
            int year = century * 100 + inCentury;
            if ((century | inCentury | (year - 1) | (month - 1) | (12 - month) | (day - 1)) < 0
                    || text[at + 7] != '-'
                    || day > Month.of(month).length(Year.isLeap(year))) {
                return false;
            }
            lastDay = LocalDate.of(year, month, day).toEpochDay();
            lastYearAndMonth = yearAndMonth;
            lastDayOfMonth = day;
        }
        micros = lastDay * Times.MICROS_PER_DAY;
        return true;
    }

    private boolean readTime(byte[] text, int start, int end) {
        long clock = Words.at(text, start + DATE_LENGTH + 1) ^ MIDNIGHT;
        long pairs = clock * 10 + (clock >>> 8);
        long hour = pairs & 0xff;
        long minute = (pairs >>> 24) & 0xff;
        long second = (pairs >>> 48) & 0xff;
        if ((Words.aboveNine(clock) | (clock & COLONS)) != 0
                || ((23 - hour) | (59 - minute) | (59 - second)) < 0
                || (text[start + DATE_LENGTH] != 'T' && text[start + DATE_LENGTH] != ' ')) {
            return false;
        }
        micros += ((hour * 60 + minute) * 60 + second) * MICROS_PER_SECOND;
        int at = start + SECONDS_END;
        if (at + 1 < end && text[at] == '.') {
            long values = Words.at(text, ++at) ^ ('0' * Words.ONES);
            int count = Math.min(Long.numberOfTrailingZeros(Words.aboveNine(values)) >>> 3, end - at);
            if (count == 0 || count > 6) {
                return false;
            }
            micros += Words.decimal((values & ((1L << (Byte.SIZE * count)) - 1)) << 16);
            at += count;
        }
        hasOffset = at < end;
        return at == end || (at + 1 == end && text[at] == 'Z') || readOffset(text, at, end);
    }

    private boolean readOffset(byte[] text, int at, int end) {
        boolean hasMinutes = end - at == 6 && text[at + 3] == ':';
        if ((!hasMinutes && end - at != 3) || (text[at] != '+' && text[at] != '-')) {
            return false;
        }
        int hours = pair(text, at + 1);
        int minutes = hasMinutes ? pair(text, at + 4) : 0;
        micros -= (text[at] == '+' ? 60 : -60) * (hours * 60L + minutes) * MICROS_PER_SECOND;
        return hours >= 0 && hours <= 18 && minutes >= 0 && minutes <= 59;
    }

    /** Negative unless both are digits. */
    private static int pair(byte[] text, int at) {
        int tens = text[at] - '0';
        int ones = text[at + 1] - '0';
        return (tens | ones | (9 - tens) | (9 - ones)) < 0 ? -1 : tens * 10 + ones;
    }
}
