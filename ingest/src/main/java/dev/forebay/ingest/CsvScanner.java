package dev.forebay.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.ingest.spelling.Words;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;

/** Splits UTF-8 into records and cells where it lies, eight bytes at a step. */
final class CsvScanner {
    /** So much of the text is always in view, so that its last lines are known before they are read. */
    static final int TAIL_BYTES = 64 << 10;

    private static final int WINDOW_BYTES = 512 << 10;
    private static final int NEEDS_MORE = -1;
    private static final int UNCLOSED = -2;
    private static final int TOO_WIDE = -3;
    private static final long CONTROLS_END = ('\r' + 1) * Words.ONES;

    private final TextWindow window;
    private final boolean staysInWindow;
    private final char separator;
    private final CsvRecord record = new CsvRecord();
    private Quoting quoting;
    private long watched = '\\' * Words.ONES;
    private int position;
    private long line = 1;
    private int recordStart;
    private int innerLines;
    private boolean hasEscapes;
    private boolean hasBackslash;
    private boolean hasApostrophe;

    CsvScanner(TextWindow window, char separator, Quoting quoting) {
        this(window, separator, quoting, false);
    }

    private CsvScanner(TextWindow window, char separator, Quoting quoting, boolean staysInWindow) {
        this.window = window;
        this.separator = separator;
        this.quoting = quoting;
        this.staysInWindow = staysInWindow;
    }

    /** Reads the start of a text, for {@link #sample} to look at. */
    static void prime(TextWindow window) {
        window.refill(0, 1, WINDOW_BYTES);
    }

    /** A scanner of what is in the window, which leaves the window as it is. */
    static CsvScanner sample(TextWindow window, char separator, Quoting quoting) {
        return new CsvScanner(window, separator, quoting, true);
    }

    /** As {@link #sample}, from the next record on. */
    CsvScanner ahead() {
        CsvScanner ahead = sample(window, separator, quoting);
        ahead.position = position;
        ahead.line = line;
        return ahead;
    }

    CsvRecord record() {
        return record;
    }

    char separator() {
        return separator;
    }

    Quoting quoting() {
        return quoting;
    }

    /** The line on which the next record starts. */
    long nextLine() {
        return line;
    }

    long bytesRead() {
        return window.dropped() + position;
    }

    /** Whether all that is left is in view, and is no more than {@link #TAIL_BYTES}. It may void the record. */
    boolean isNearEnd() {
        if (window.limit() - position <= TAIL_BYTES && !seesEnd()) {
            refill(WINDOW_BYTES);
        }
        return window.limit() - position <= TAIL_BYTES;
    }

    /** Whether the record has a backslash, and so may read differently with and without escapes. */
    boolean hasBackslash() {
        return hasBackslash;
    }

    /** For a file that is known to have no escapes. */
    void passOverBackslashes() {
        watched = '\n' * Words.ONES;
    }

    /** Whether a cell with no quotes starts with an apostrophe, which may be a quote. */
    boolean hasApostrophe() {
        return hasApostrophe;
    }

    boolean hasEscapes() {
        return hasEscapes;
    }

    /** The record as the file has it, with no line end. */
    String source() {
        int end = position;
        while (end > recordStart && TextWindow.isLineEnd(window.bytes()[end - 1])) {
            end--;
        }
        return new String(window.bytes(), recordStart, end - recordStart, UTF_8);
    }

    /** Goes back to the start of the record, to read it and the rest in another way. */
    void rewind(Quoting other) {
        quoting = other;
        position = recordStart;
        line = record.line();
    }

    /** Moves to the next record, which may be empty. One with a fault is a single line. False at the end. */
    boolean next() {
        if (isNearEnd() && position >= window.limit()) {
            return false;
        }
        int end = split();
        while (end == NEEDS_MORE && window.limit() - position <= Contents.MAX_ROW_BYTES) {
            refill(Math.min(2 * (window.limit() - position), Contents.MAX_ROW_BYTES + 1));
            end = split();
        }
        if (end < 0) {
            end = failLine(end);
        } else if (hasEscapes) {
            record.unescape(quoting, separator);
        }
        recordStart = position;
        position = end;
        line += 1 + innerLines;
        return true;
    }

    private boolean seesEnd() {
        return window.isLast() || staysInWindow;
    }

    private void refill(int bytes) {
        window.refill(position, line, bytes);
        position = 0;
    }

    /** Gives the start of the next record, or a negative reason. */
    private int split() {
        byte[] text = window.bytes();
        record.begin(text, line);
        innerLines = 0;
        hasEscapes = false;
        hasBackslash = false;
        hasApostrophe = false;
        int at = position - 1;
        do {
            at++;
            // Quotes, padding and all that is not ASCII come before the digits and letters, as signed bytes.
            at = text[at] > '\'' ? plainCell(text, at) : unusualCell(text, at);
        } while (at >= 0 && text[at] == separator);
        return at < 0 ? at : afterLineEnd(text, at);
    }

    private int afterLineEnd(byte[] text, int at) {
        int limit = window.limit();
        if (at + 1 >= limit) {
            return seesEnd() ? limit : NEEDS_MORE;
        }
        return text[at] == '\r' && text[at + 1] == '\n' ? at + 2 : at + 1;
    }

    private int unusualCell(byte[] text, int from) {
        int start = skipPadding(text, from);
        if (text[start] == quoting.quote()) {
            return quotedCell(text, start + 1);
        }
        hasApostrophe |= text[start] == '\'';
        return plainCell(text, start);
    }

    /** Gives the place of the separator or line end after it. */
    private int plainCell(byte[] text, int start) {
        int at = find(text, start, separator);
        while (text[at] == '\\') {
            at = find(text, afterBackslash(at), separator);
        }
        int end = at > start && text[at - 1] <= ' ' ? trimPadding(text, start, at) : at;
        return record.add(start, end, false) ? at : TOO_WIDE;
    }

    private int quotedCell(byte[] text, int start) {
        char quote = quoting.quote();
        int at = find(text, start, quote);
        while (text[at] != quote || text[at + 1] == quote) {
            if (at >= window.limit()) {
                return seesEnd() ? UNCLOSED : NEEDS_MORE;
            }
            hasEscapes |= text[at] == quote;
            innerLines += window.endsLine(at) ? 1 : 0;
            at = find(text, text[at] == '\\' ? afterBackslash(at) : at + (text[at] == quote ? 2 : 1), quote);
        }
        int after = skipPadding(text, at + 1);
        if (text[after] != separator && !TextWindow.isLineEnd(text[after])) {
            return UNCLOSED;
        }
        return record.add(start, at, true) ? after : TOO_WIDE;
    }

    private int afterBackslash(int at) {
        hasBackslash = true;
        if (!quoting.escapes() || at + 1 == window.limit()) {
            return at + 1;
        }
        hasEscapes = true;
        innerLines += window.endsLine(at + 1) ? 1 : 0;
        return at + 2;
    }

    /** Takes only the record's first line for the bad one, since a stray quote would otherwise swallow good ones. */
    private int failLine(int reason) {
        int at = position;
        while (!TextWindow.isLineEnd(window.bytes()[at])) {
            at++;
        }
        int end = afterLineEnd(window.bytes(), at);
        if (end == NEEDS_MORE) {
            if (at - position >= Contents.MAX_ROW_BYTES) {
                throw new ForebayException(ErrorCode.LIMIT_EXCEEDED, Contents.ROW_TOO_LONG + " (line " + line + ")");
            }
            refill(at - position + WINDOW_BYTES);
            return failLine(reason);
        }
        innerLines = 0;
        record.fail(
                reason == TOO_WIDE
                        ? "it has more than %d cells".formatted(CsvRecord.MAX_CELLS)
                        : "a quoted cell does not end "
                                + (reason == UNCLOSED ? "where it should" : "within the limit of a row"));
        return end;
    }

    /** The place of the next line end, {@code wanted}, or backslash if those are watched. */
    private int find(byte[] text, int from, char wanted) {
        long pattern = wanted * Words.ONES;
        int at = from;
        while (true) {
            // A subtraction sets the high bit of the first byte that equals a pattern, or is a control up to CR.
            long word = Words.at(text, at);
            long found = (((word ^ pattern) - Words.ONES) | ((word ^ watched) - Words.ONES) | (word - CONTROLS_END))
                    & ~word
                    & Words.HIGH_BITS;
            if (found == 0) {
                at += Long.BYTES;
                continue;
            }
            at += Long.numberOfTrailingZeros(found) >>> 3;
            if (text[at] == wanted || text[at] == '\n' || text[at] >= '\r') {
                return at;
            }
            at++;
        }
    }

    /** Skips spaces, tabs, no-break spaces, and the byte-order mark of a file that was appended to another. */
    private int skipPadding(byte[] text, int from) {
        int at = from;
        while (true) {
            if (isSpace(text[at])) {
                at++;
            } else if (isNoBreakSpace(text, at)) {
                at += 2;
            } else if (text[at] == (byte) 0xef && text[at + 1] == (byte) 0xbb && text[at + 2] == (byte) 0xbf) {
                at += 3;
            } else {
                return at;
            }
        }
    }

    private int trimPadding(byte[] text, int start, int from) {
        int end = from;
        while (end > start && (isSpace(text[end - 1]) || (end - 2 >= start && isNoBreakSpace(text, end - 2)))) {
            end -= text[end - 1] < 0 ? 2 : 1;
        }
        return end;
    }

    private boolean isSpace(byte character) {
        return (character == ' ' || character == '\t') && character != separator;
    }

    private static boolean isNoBreakSpace(byte[] text, int at) {
        return text[at] == (byte) 0xc2 && text[at + 1] == (byte) 0xa0;
    }
}
