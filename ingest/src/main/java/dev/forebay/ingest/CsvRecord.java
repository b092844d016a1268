package dev.forebay.ingest;

import de.siegmar.fastcsv.reader.CsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import de.siegmar.fastcsv.reader.RecordType;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.io.Reader;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The cells of the current record, in one buffer that each record reuses. Cells with no quotes lose their padding. */
final class CsvRecord extends CsvCallbackHandler<CsvRecord> {
    /** As many as a spreadsheet has columns. */
    private static final int MAX_CELLS = 16_384;

    private final int[] ends = new int[MAX_CELLS + 1];
    private final boolean[] quoted = new boolean[MAX_CELLS];
    private char[] text = new char[1024];
    private int count;
    private long line;

    /** Parses {@code input} into this record, one record at each step. Those with no value in any cell are left out. */
    Iterator<CsvRecord> parse(Reader input, char separator) {
        return CsvReader.builder()
                .fieldSeparator(separator)
                .trimWhitespacesAroundQuotes(true)
                .allowUnclosedQuote(false)
                .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                .build(this, input)
                .iterator();
    }

    long line() {
        return line;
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

    char[] text() {
        return text;
    }

    int start(int cell) {
        return ends[cell];
    }

    int end(int cell) {
        return ends[cell + 1];
    }

    boolean isQuoted(int cell) {
        return quoted[cell];
    }

    boolean isEmpty(int cell) {
        return start(cell) == end(cell);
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
        char first = text[start(cell)];
        return (first == 'N' || first == 'n' || first == '\\' || first == '#')
                && get(cell).matches("(?i)null|na|#?n/a|\\\\n");
    }

    String get(int cell) {
        return new String(text, start(cell), end(cell) - start(cell));
    }

    List<String> values() {
        return IntStream.range(0, width()).mapToObj(this::get).toList();
    }

    @Override
    protected void beginRecord(long startingLine) {
        line = startingLine;
        count = 0;
    }

    @Override
    protected void addField(char[] buffer, int offset, int length, boolean inQuotes) {
        if (count == MAX_CELLS) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED, "A line of CSV can have at most %d cells".formatted(MAX_CELLS));
        }
        int from = offset;
        int to = offset + length;
        while (!inQuotes && from < to && isPadding(buffer[from])) {
            from++;
        }
        while (!inQuotes && from < to && isPadding(buffer[to - 1])) {
            to--;
        }
        int end = ends[count] + to - from;
        if (end > text.length) {
            text = Arrays.copyOf(text, Math.max(end, 2 * text.length));
        }
        System.arraycopy(buffer, from, text, ends[count], to - from);
        quoted[count++] = inQuotes;
        ends[count] = end;
    }

    @Override
    protected @Nullable CsvRecord buildRecord() {
        return width() == 0 ? null : this;
    }

    @Override
    protected RecordType getRecordType() {
        return RecordType.DATA;
    }

    @Override
    protected int getFieldCount() {
        return count;
    }

    @Override
    protected void setComment(char[] buffer, int offset, int length) {
        addField(buffer, offset, length, false);
    }

    @Override
    protected void setEmpty() {
        count = 0;
    }

    private static boolean isPadding(char character) {
        return character == ' ' || character == '\t' || character == '\u00a0';
    }
}
