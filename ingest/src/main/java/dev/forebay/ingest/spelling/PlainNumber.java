package dev.forebay.ingest.spelling;

/** Reads a number like -12.50 or 12,5 whose digits fit a long, with no object. It holds the last one that it read. */
public final class PlainNumber {
    private static final int MAX_DIGITS = 19;

    private long digits;
    private int wholeDigits;
    private int scale;
    private byte mark;
    private boolean negative;
    private boolean startsWithZero;

    /** False for any other text. */
    public boolean read(byte[] text, int start, int end) {
        negative = text[start] == '-';
        int first = negative ? start + 1 : start;
        int markAt = end;
        long value = 0;
        for (int at = first; at < end; at++) {
            int digit = text[at] - '0';
            if (digit >= 0 && digit <= 9) {
                value = value * 10 + digit;
            } else if (markAt == end && (text[at] == '.' || text[at] == ',') && at < end - 1) {
                markAt = at;
            } else {
                return false;
            }
        }
        wholeDigits = markAt - first;
        scale = markAt == end ? 0 : end - markAt - 1;
        mark = markAt == end ? 0 : text[markAt];
        digits = negative ? -value : value;
        startsWithZero = wholeDigits > 0 && text[first] == '0';
        // Nineteen digits stay below 2^64, so an overflow shows in the sign.
        return wholeDigits > 0 && wholeDigits + scale <= MAX_DIGITS && value >= 0;
    }

    /** All of them as one integer, with the sign. */
    public long digits() {
        return digits;
    }

    public int wholeDigits() {
        return wholeDigits;
    }

    public int scale() {
        return scale;
    }

    public boolean isNegative() {
        return negative;
    }

    /** As in 007, but not in 0.7. */
    public boolean hasLeadingZero() {
        return startsWithZero && wholeDigits > 1;
    }

    /** The conventions under which its mark, if it has one, is the decimal mark. */
    public int asWritten() {
        return mark == 0 ? Convention.OF_NUMBERS : (mark == '.' ? Convention.POINT : Convention.COMMA).bit();
    }

    /** Whether its mark could also separate thousands, as in 1.234. */
    public boolean mayBeThousands() {
        return scale == 3 && wholeDigits <= 3 && !startsWithZero;
    }

    /** The conventions that can read it. */
    public int conventions() {
        return mayBeThousands() ? Convention.OF_NUMBERS : asWritten();
    }
}
