package dev.forebay.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The cells of the current record, as ranges of UTF-8. Cells with no quotes have lost their padding. */
final class CsvRecord {
    /** As many as a spreadsheet has columns. */
    static final int MAX_CELLS = 16_384;

    private static final Pattern NULL_WORD = Pattern.compile("(?i)null|na|#?n/a|\\\\n");

    private int[] starts = new int[32];
    private int[] ends = new int[32];
    private boolean[] quoted = new boolean[32];
    private byte[] text = new byte[0];
    private byte[] unescaped = new byte[0];
    private int count;
    private long line;
    private @Nullable String fault;

    long line() {
        return line;
    }

    /** Why the line could not be split. It then has no cells. */
    @Nullable
    String fault() {
        return fault;
    }

    int size() {
        return count;
    }

    /** The cells up to the last that has a value. */
    int width() {
        int width = count;
        while (width > 0 && isBlank(width - 1)) {
            width--;
        }
        return width;
    }

    /** Whether it has no value. In a file that puts all cells in quotes, those of an empty row are in quotes too. */
    boolean isEmptyRow(boolean allInQuotes) {
        for (int cell = 0; cell < count; cell++) {
            if (!isEmpty(cell) || (quoted[cell] && !allInQuotes)) {
                return false;
            }
        }
        return fault == null;
    }

    /** A whole word can be read at any place in a cell. */
    byte[] text() {
        return text;
    }

    int start(int cell) {
        return starts[cell];
    }

    int end(int cell) {
        return ends[cell];
    }

    boolean isQuoted(int cell) {
        return quoted[cell];
    }

    int quotedCells() {
        int found = 0;
        for (int cell = 0; cell < count; cell++) {
            found += quoted[cell] ? 1 : 0;
        }
        return found;
    }

    boolean isEmpty(int cell) {
        return starts[cell] == ends[cell];
    }

    /** Empty and not quoted: no value at all. */
    boolean isBlank(int cell) {
        return isEmpty(cell) && !quoted[cell];
    }

    /** Whether the cell is empty, or says in one of the usual ways that a number or a time is missing. */
    boolean marksNull(int cell) {
        if (isEmpty(cell)) {
            return true;
        }
        byte first = text[starts[cell]];
        return (first == 'N' || first == 'n' || first == '\\' || first == '#')
                && NULL_WORD.matcher(get(cell)).matches();
    }

    String get(int cell) {
        return new String(text, starts[cell], ends[cell] - starts[cell], UTF_8);
    }

    void begin(byte[] window, long startingLine) {
        text = window;
        line = startingLine;
        count = 0;
        fault = null;
    }

    /** False if it has too many. */
    boolean add(int start, int end, boolean inQuotes) {
        if (count == starts.length && !grow()) {
            return false;
        }
        starts[count] = start;
        ends[count] = end;
        quoted[count++] = inQuotes;
        return true;
    }

    void fail(String reason) {
        fault = reason;
        count = 0;
    }

    /** Resolves doubled quotes and backslashes, in a copy, so that the line can still be read in another way. */
    void unescape(Quoting quoting, char separator) {
        int length = ends[count - 1] - starts[0];
        unescaped = unescaped.length >= length + Long.BYTES ? unescaped : new byte[2 * length + Long.BYTES];
        int to = 0;
        for (int cell = 0; cell < count; cell++) {
            int end = ends[cell];
            int at = starts[cell];
            boolean isNull = quoting.escapes()
                    && !quoted[cell]
                    && end - at == 2
                    && get(cell).equals("\\N");
            starts[cell] = to;
            while (at < end && !isNull) {
                byte next = text[at++];
                if (next == '\\' && quoting.escapes() && at < end) {
                    int meant = escaped(text[at], separator);
                    at += meant < 0 ? 0 : 1;
                    next = meant < 0 ? next : (byte) meant;
                } else if (next == quoting.quote() && quoted[cell]) {
                    at++;
                }
                unescaped[to++] = next;
            }
            ends[cell] = to;
        }
        text = unescaped;
    }

    /** Negative if the backslash before it is only a backslash. */
    private static int escaped(byte character, char separator) {
        return switch (character) {
            case 'n' -> '\n';
            case 'r' -> '\r';
            case 't' -> '\t';
            case '\\', '"', '\'', '\n', '\r' -> character;
            default -> character == separator ? character : -1;
        };
    }

    private boolean grow() {
        if (count == MAX_CELLS) {
            return false;
        }
        starts = Arrays.copyOf(starts, 2 * count);
        ends = Arrays.copyOf(ends, 2 * count);
        quoted = Arrays.copyOf(quoted, 2 * count);
        return true;
    }
}
