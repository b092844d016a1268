package dev.forebay.ingest.spelling;

/** Reads a number like -12.50 or 12,5 whose digits fit a long, with no object. It holds the last one that it read. */
public final class PlainNumber {
    private static final int MAX_DIGITS = 19;
    private static final int[] POWERS_OF_TEN = {1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000};

    private long digits;
    private int wholeDigits;
    private int scale;
    private byte mark;
    private int negative;
    private byte firstDigit;

    /** False for any other text. The array must go on for eight bytes after {@code end}. */
    public boolean read(byte[] text, int start, int end) {
        // With no branch, since signs are often random.
        int minus = (((text[start] ^ '-') & 0xff) - 1) >>> 31;
        int first = start + minus;
        digits = 0;
        int markAt = appendDigits(text, first, end);
        wholeDigits = markAt - first;
        scale = 0;
        mark = 0;
        if (markAt < end) {
            mark = text[markAt];
            scale = end - markAt - 1;
            if ((mark != '.' && mark != ',') || scale == 0 || appendDigits(text, markAt + 1, end) < end) {
                return false;
            }
        }
        // Nineteen digits stay below 2^64, so an overflow shows in the sign.
        boolean fits = wholeDigits > 0 && wholeDigits + scale <= MAX_DIGITS && digits >= 0;
        negative = minus;
        digits = (digits ^ -minus) + minus;
        firstDigit = text[first];
        return fits;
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
        return negative != 0;
    }

    /** As in 007, but not in 0.7. */
    public boolean hasLeadingZero() {
        return wholeDigits > 1 && firstDigit == '0';
    }

    /** The conventions under which its mark, if it has one, is the decimal mark. */
    public int asWritten() {
        return mark == 0 ? Convention.OF_NUMBERS : (mark == '.' ? Convention.POINT : Convention.COMMA).bit();
    }

    /** Whether its mark could also separate thousands, as in 1.234. */
    public boolean mayBeThousands() {
        return scale == 3 && wholeDigits <= 3 && firstDigit != '0';
    }

    /** The conventions that can read it. */
    public int conventions() {
        return mayBeThousands() ? Convention.OF_NUMBERS : asWritten();
    }

    /** Takes in up to eight digits at a step, and gives the place after the last. */
    private int appendDigits(byte[] text, int from, int end) {
        int at = from;
        int count = Long.BYTES;
        while (count == Long.BYTES && at < end) {
            long values = Words.at(text, at) ^ ('0' * Words.ONES);
            count = Math.min(Long.numberOfTrailingZeros(Words.aboveNine(values)) >>> 3, end - at);
            if (count > 0) {
                digits = digits * POWERS_OF_TEN[count] + Words.decimal(values << (Long.SIZE - Byte.SIZE * count));
                at += count;
            }
        }
        return at;
    }
}
