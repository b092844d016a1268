package dev.forebay.ingest;

import dev.forebay.model.error.ForebayException;
import dev.forebay.model.value.Values;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One pass over a CSV or TSV file: its header, and the rows below it, each checked against the header. */
final class CsvRecords {
    private final CsvFile file;
    private final ReadOptions options;
    private final CsvScanner scanner;
    private final CsvRecord record;
    private final BadRows badRows;
    private final Runnable atEnd;
    private final List<String> header;
    private final int width;
    private final int[] unnamed;
    private final long headerLine;
    private final byte[] firstName;
    private final boolean allInQuotes;
    private @Nullable CsvFooter footer;
    private boolean hasRows;
    private boolean knowsEscapes;
    private boolean knowsQuote;

    /** @param scanner has just split the header */
    CsvRecords(CsvFile file, CsvScanner scanner, BadRows badRows, Runnable atEnd) {
        this.file = file;
        this.scanner = scanner;
        this.badRows = badRows;
        this.atEnd = atEnd;
        options = file.options();
        record = scanner.record();
        header = CsvLayout.names(record);
        width = header.size();
        unnamed = IntStream.range(0, width)
                .filter(cell -> header.get(cell).isEmpty())
                .toArray();
        headerLine = record.line();
        firstName = width == 0 ? new byte[0] : Arrays.copyOfRange(record.text(), record.start(0), record.end(0));
        allInQuotes = width > 1 && record.quotedCells() == record.size();
        if (record.fault() != null) {
            throw refusal(brokenQuotes());
        }
        if (header.stream().anyMatch(name -> name.indexOf('\0') >= 0)) {
            throw refusal("it is not text, or needs " + options.advice(ReadOptions.ENCODING, "NAME"));
        }
    }

    /** The names of the columns. A column with an empty name is always empty. */
    List<String> header() {
        return header;
    }

    String headerPlace() {
        return "the header (line " + headerLine + ")";
    }

    CsvRecord record() {
        return record;
    }

    CsvScanner scanner() {
        return scanner;
    }

    /** Moves to the next row, which has a cell for each name in the header. False at the end. */
    boolean next() {
        while (advance()) {
            String fault = fault();
            if (fault == null) {
                hasRows = true;
                return true;
            }
            badRows.skip(record.line(), fault, scanner.source(), file.name());
        }
        atEnd.run();
        return false;
    }

    ForebayException refusal(String reason) {
        return Refusals.invalidFile(file.name() + ", line " + record.line(), reason);
    }

    /** Moves to the next line that is neither empty nor surely a footer. */
    private boolean advance() {
        while (true) {
            if (footer == null && scanner.isNearEnd()) {
                footer = CsvFooter.find(scanner.ahead(), width, hasRows, options);
            }
            if (!scanner.next()) {
                return false;
            }
            if (footer != null && record.line() >= footer.firstLine() && footer.isSure()) {
                file.note("Skipped the footer, from line " + footer.firstLine());
                return false;
            }
            if (!changesQuoting() && !record.isEmptyRow(allInQuotes)) {
                return true;
            }
        }
    }

    /** Asks how the file quotes at the first row where that matters. If it is otherwise, the row is to be read again. */
    private boolean changesQuoting() {
        boolean asks = (scanner.hasBackslash() && !knowsEscapes) || (scanner.hasApostrophe() && !knowsQuote);
        if (!asks) {
            return false;
        }
        knowsEscapes |= scanner.hasBackslash();
        knowsQuote |= scanner.hasApostrophe();
        Quoting quoting = file.quotingOf(scanner, width);
        if (knowsEscapes && !quoting.escapes()) {
            scanner.passOverBackslashes();
        }
        if (quoting.equals(scanner.quoting())) {
            return false;
        }
        scanner.rewind(quoting);
        footer = null;
        return true;
    }

    private @Nullable String fault() {
        if (footer != null && record.line() >= footer.firstLine()) {
            return "it may be a row or a footer; say how many last lines to skip, with "
                    + options.advice(ReadOptions.FOOTER, "1", "0");
        }
        if (record.size() < width) {
            return record.fault() != null ? brokenQuotes() : tooShort();
        }
        for (int cell : unnamed) {
            if (!record.isEmpty(cell)) {
                return nameless(cell);
            }
        }
        for (int cell = width; cell < record.size(); cell++) {
            if (!record.isEmpty(cell)) {
                return nameless(cell);
            }
        }
        return repeatsHeader()
                ? "it repeats the header; remove it, or put only its first cell in quotes if it is a row"
                : null;
    }

    private String brokenQuotes() {
        return record.fault()
                + (String.valueOf(record.fault()).contains("quote")
                        ? "; write a quote inside quotes as two quotes, or give %s, or %s"
                                .formatted(
                                        options.advice(ReadOptions.ESCAPE, "backslash"),
                                        options.advice(ReadOptions.QUOTE, "none"))
                        : "");
    }

    private String tooShort() {
        return "it has %d cells, but the header has %d; add a separator for each empty cell%s"
                .formatted(
                        record.size(),
                        width,
                        footer == null ? "" : ", or skip a footer with " + options.advice(ReadOptions.FOOTER, "LINES"));
    }

    private String nameless(int cell) {
        return ("cell %d holds %s, but the header gives it no name; name the column, or put quotes around a value that"
                        + " holds the separator%s")
                .formatted(
                        cell + 1,
                        Values.describe(record.get(cell)),
                        hasRows
                                ? ""
                                : ", or give %s or %s"
                                        .formatted(
                                                options.advice(ReadOptions.HEADER_LINE, "N"),
                                                options.advice(ReadOptions.SEPARATOR, "SIGN")));
    }

    private boolean repeatsHeader() {
        return width > 1
                && record.end(0) - record.start(0) == firstName.length
                && Arrays.equals(record.text(), record.start(0), record.end(0), firstName, 0, firstName.length)
                && (!record.isQuoted(0) || (allInQuotes && record.isQuoted(1)))
                && CsvLayout.names(record).equals(header);
    }
}
