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

    private long micros;
    private boolean hasTime;
    private boolean hasOffset;
    private int lastDate = -1;
    private long lastDay;

    /** False for any other text. */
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

    private boolean readDate(byte[] text, int at) {
        int century = pair(text, at);
        int inCentury = pair(text, at + 2);
        int month = pair(text, at + 5);
        int day = pair(text, at + 8);
        if ((century | inCentury | month | day) < 0 || text[at + 4] != '-' || text[at + 7] != '-') {
            return false;
        }
        int year = century * 100 + inCentury;
        int date = (year * 100 + month) * 100 + day;
        if (date != lastDate) {
            if (year < 1
                    || month < 1
                    || month > 12
                    || day < 1
                    || day > Month.of(month).length(Year.isLeap(year))) {
                return false;
            }
            lastDay = LocalDate.of(year, month, day).toEpochDay();
            lastDate = date;
        }
        micros = lastDay * Times.MICROS_PER_DAY;
        return true;
    }

    private boolean readTime(byte[] text, int start, int end) {
        int hour = pair(text, start + 11);
        int minute = pair(text, start + 14);
        int second = pair(text, start + 17);
        if ((hour | minute | second | (23 - hour) | (59 - minute) | (59 - second)) < 0
                || (text[start + 10] != 'T' && text[start + 10] != ' ')
                || text[start + 13] != ':'
                || text[start + 16] != ':') {
            return false;
        }
        int at = start + SECONDS_END;
        int fraction = 0;
        if (at + 1 < end && text[at] == '.' && isDigit(text[at + 1])) {
            at++;
            for (int place = 0; place < 6; place++) {
                fraction = fraction * 10 + (at < end && isDigit(text[at]) ? text[at++] - '0' : 0);
            }
        }
        micros += ((hour * 60L + minute) * 60 + second) * MICROS_PER_SECOND + fraction;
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

    private static boolean isDigit(byte character) {
        return character >= '0' && character <= '9';
    }
}
