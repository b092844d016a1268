package dev.forebay.ingest;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds a file's quoting by reading its rows in each way that is still open, and dropping the ways that break one. It
 * reads no further than a question needs. What no row settles is read as the standard says.
 */
final class QuotingTrial {
    /** Each can cost a search for a closing quote. */
    private static final int MAX_BROKEN_ROWS = 100;

    /** A writer that knew no escapes would have put such a cell in quotes. */
    private static final Pattern ONLY_ESCAPED_QUOTES = Pattern.compile("(?:[^\"\\\\]*+\\\\.)++[^\"]*+", Pattern.DOTALL);

    private final Supplier<CsvScanner> afterHeader;
    private final int width;
    private List<Quoting> open;
    private @Nullable CsvScanner scanner;
    private boolean ended;
    private int brokenRows;
    private long rows;
    private long rowsWithApostrophes;

    /** @param afterHeader starts another pass over the file */
    QuotingTrial(List<Quoting> candidates, int width, Supplier<CsvScanner> afterHeader) {
        open = candidates;
        this.width = width;
        this.afterHeader = afterHeader;
    }

    /** The file's quoting, as far as it bears on a row with a backslash or a cell that starts with an apostrophe. */
    Quoting settle(boolean backslash, boolean apostrophe) {
        while (!ended && ((backslash && differ(Quoting::escapes)) || (apostrophe && differ(Quoting::quote)))) {
            scanner = scanner == null ? afterHeader.get() : scanner;
            ended = !scanner.next() || !tryRow(scanner);
        }
        return open.get(0);
    }

    /** Whether every row has text in apostrophes, and none shows whether they are quotes or a part of it. */
    boolean isInDoubt() {
        return ended && rows > 1 && rows == rowsWithApostrophes && differ(Quoting::quote);
    }

    private boolean differ(Function<Quoting, Object> aspect) {
        for (Quoting other : open) {
            if (!aspect.apply(other).equals(aspect.apply(open.get(0)))) {
                return true;
            }
        }
        return false;
    }

    private boolean tryRow(CsvScanner rowsOf) {
        CsvRecord record = rowsOf.record();
        if (record.isEmptyRow(false)) {
            return true;
        }
        rows++;
        if (record.fault() == null && !rowsOf.hasBackslash() && !rowsOf.hasApostrophe() && record.quotedCells() == 0) {
            return true;
        }
        rowsWithApostrophes += rowsOf.hasApostrophe() ? 1 : 0;
        List<Quoting> fitting = new ArrayList<>();
        for (Quoting quoting : open) {
            reread(rowsOf, quoting);
            if (fits(rowsOf)) {
                fitting.add(quoting);
            }
        }
        if (fitting.isEmpty()) {
            reread(rowsOf, open.get(0));
            return ++brokenRows < MAX_BROKEN_ROWS;
        }
        Quoting first = fitting.get(0);
        reread(rowsOf, first);
        // Nobody writes these by chance: a cell in double quotes, or a quote that is doubled inside quotes.
        boolean provesQuote = first.quote() == '"' && record.quotedCells() > 0;
        boolean provesDoubling = !first.escapes() && rowsOf.hasEscapes();
        fitting.removeIf(other -> (provesQuote && other.quote() != '"') || (provesDoubling && other.escapes()));
        open = fitting;
        return true;
    }

    private static void reread(CsvScanner rowsOf, Quoting quoting) {
        if (!quoting.equals(rowsOf.quoting())) {
            rowsOf.rewind(quoting);
            rowsOf.next();
        }
    }

    private boolean fits(CsvScanner row) {
        CsvRecord record = row.record();
        if (record.size() < width || record.width() > width) {
            return false;
        }
        for (int cell = 0; cell < width && row.hasBackslash() && !row.quoting().escapes(); cell++) {
            String text = record.isQuoted(cell) ? "" : record.get(cell);
            if (text.contains("\\\"") && ONLY_ESCAPED_QUOTES.matcher(text).matches()) {
                return false;
            }
        }
        return true;
    }
}
