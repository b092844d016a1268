package dev.forebay.ingest;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The lines below the last row: a count, a source, a total.
 *
 * @param isSure false if they could as well be rows
 */
record CsvFooter(long firstLine, boolean isSure) {
    static final CsvFooter NONE = new CsvFooter(Long.MAX_VALUE, true);

    private static final int MAX_LINES = 10;
    private static final Pattern NOTE =
            Pattern.compile("(?is)```|# .*|[-=*]{3}.*|\\(?\\d[\\d,.]* (rows?|records?|lines?)\\b.*"
                    + "|(sources?|notes?|generated|exported|(total )?(rows|records)|(row |record )?count|total) ?:.*"
                    + "|(report )?(generated|exported|printed|downloaded) (on|by|at|from|with) .*"
                    + "|end of (file|report|data)\\b.*|(©|copyright ).*");
    private static final Pattern TOTAL = Pattern.compile("(?i)((grand )?totals?|sum|summe|gesamt|totaal|totale):?");

    private enum Kind {
        ROW,
        /** No row, but with nothing that marks a footer. It may be a row that was cut off. */
        SCRAP,
        LIKELY,
        SURE
    }

    private record Line(long number, Kind kind) {}

    /** @param linesAbove whether a row comes before the scanner's next line */
    static CsvFooter find(CsvScanner rest, int width, boolean linesAbove, ReadOptions options) {
        int most = options.footerLines.orElse(MAX_LINES);
        List<Line> last = new ArrayList<>();
        boolean apart = false;
        while (most > 0 && rest.next()) {
            boolean empty = rest.record().isEmptyRow(true);
            if (!empty) {
                boolean isFirst = !linesAbove && last.isEmpty();
                Kind kind = kindOf(rest, width, apart);
                last.add(new Line(rest.record().line(), isFirst && kind == Kind.LIKELY ? Kind.ROW : kind));
            }
            apart = empty;
        }
        last = last.subList(Math.max(0, last.size() - most), last.size());
        if (options.footerLines.isPresent()) {
            return last.isEmpty() ? NONE : new CsvFooter(last.get(0).number, true);
        }
        CsvFooter footer = NONE;
        for (int i = last.size() - 1; i >= 0 && last.get(i).kind != Kind.ROW; i--) {
            if (last.get(i).kind != Kind.SCRAP) {
                footer = new CsvFooter(last.get(i).number, last.get(i).kind == Kind.SURE);
            }
        }
        return footer;
    }

    private static Kind kindOf(CsvScanner line, int width, boolean apart) {
        CsvRecord record = line.record();
        if (record.fault() != null) {
            return Kind.SCRAP;
        }
        boolean isShort = record.size() < width;
        boolean alone = record.width() == 1;
        if (isTotal(record)) {
            return isShort ? Kind.SURE : Kind.LIKELY;
        }
        if (!isShort && !alone) {
            return Kind.ROW;
        }
        boolean worded = NOTE.matcher(record.get(0)).matches();
        boolean sentenceApart = apart && alone && width > 1 && record.get(0).contains(" ");
        if (isShort ? worded || sentenceApart : worded && sentenceApart) {
            return Kind.SURE;
        }
        return worded || sentenceApart ? Kind.LIKELY : isShort ? Kind.SCRAP : Kind.ROW;
    }

    /** The word, and after it only numbers. */
    private static boolean isTotal(CsvRecord record) {
        int first = 0;
        while (record.isEmpty(first)) {
            first++;
        }
        return record.end(first) - record.start(first) <= "grand totals:".length()
                && record.width() > first + 1
                && TOTAL.matcher(record.get(first)).matches()
                && IntStream.range(first + 1, record.size())
                        .allMatch(cell -> record.get(cell).chars().noneMatch(Character::isLetter));
    }
}
