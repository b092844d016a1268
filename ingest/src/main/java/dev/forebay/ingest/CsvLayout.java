package dev.forebay.ingest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * What separates the cells of a file, and the line of its header. Lines above that are titles.
 *
 * @param quoting one under which the header can be read
 */
record CsvLayout(char separator, long headerLine, Quoting quoting) {
    private static final int SAMPLE_RECORDS = 60;
    private static final int MAX_TITLE_LINES = 30;
    private static final int SAMPLE_BYTES = 64 << 10;
    private static final String USUAL_SEPARATORS = ",;\t|";
    private static final String RARE_SEPARATORS = "\u0001\u001f^~: ";
    private static final Pattern DECLARATION =
            Pattern.compile("(?i)\"?sep=([\\p{ASCII}&&[^\"\\\\\\r\\n]])\"?[,;\\t]*[\\r\\n]");
    private static final Pattern NUMBER = Pattern.compile("[-\\d.]+");

    private record Line(long number, int size, long quotedCells, List<String> values) {
        long count(Predicate<String> test) {
            return values.stream().filter(test).count();
        }

        long filled() {
            return count(value -> !value.isEmpty());
        }

        /** As in "# Source", "Exported:,today" or a report's name. */
        boolean looksLikeATitle() {
            return filled() == 1
                    || values.get(0).startsWith("# ")
                    || values.get(0).endsWith(":");
        }
    }

    /**
     * Takes the line that names the most columns of the table. With no table, takes the separator that splits the lines
     * evenly into the most cells.
     */
    static CsvLayout detect(TextWindow window, FileFormat format, ReadOptions options, Predicate<String> isColumn) {
        String start = new String(window.bytes(), 0, Math.min(window.limit(), SAMPLE_BYTES), ISO_8859_1);
        Matcher declaration = DECLARATION.matcher(start);
        boolean declared = declaration.lookingAt();
        String separators = options.separator
                .map(String::valueOf)
                .orElse(
                        declared
                                ? declaration.group(1)
                                : (format == FileFormat.TSV ? "\t" : "") + USUAL_SEPARATORS + RARE_SEPARATORS);
        int firstLine = options.headerLine.orElse(declared ? 2 : 1);
        List<Quoting> quotings = Quoting.allowedBy(options);
        CsvLayout best = new CsvLayout(separators.charAt(0), firstLine, quotings.get(0));
        long bestScore = -1;
        for (int i = 0; i < separators.length(); i++) {
            char separator = separators.charAt(i);
            for (Quoting quoting : quotings) {
                boolean mayDiffer = (i == 0 || start.indexOf(separator) >= 0)
                        && (quoting.quote() == quotings.get(0).quote() || start.indexOf('\'') >= 0)
                        && (quoting.escapes() == quotings.get(0).escapes() || start.indexOf('\\') >= 0);
                List<Line> lines =
                        mayDiffer ? sample(CsvScanner.sample(window, separator, quoting), firstLine) : List.of();
                if (lines.isEmpty()) {
                    continue;
                }
                int header = options.headerLine.isPresent()
                        ? 0
                        : headerByNames(lines, isColumn).orElseGet(() -> headerByShape(lines));
                long score = score(lines, header, quoting, isColumn);
                if (score > bestScore && (i == 0 || isCredible(separator, lines, header, isColumn))) {
                    best = new CsvLayout(separator, lines.get(header).number, quoting);
                    bestScore = score;
                }
            }
        }
        return best;
    }

    /** Text is full of the rare ones, above all of spaces, so they need more proof. */
    private static boolean isCredible(char separator, List<Line> lines, int header, Predicate<String> isColumn) {
        Line names = lines.get(header);
        return USUAL_SEPARATORS.indexOf(separator) >= 0
                || names.count(isColumn) > 1
                || (separator != ' '
                        && header == 0
                        && names.filled() > 1
                        && lines.size() > 1
                        && lines.stream().allMatch(line -> line.size == names.size));
    }

    /** Known names count first, then an even split, then names in quotes, then cells. What splits nothing is never even. */
    private static long score(List<Line> lines, int header, Quoting quoting, Predicate<String> isColumn) {
        Line names = lines.get(header);
        long even = names.filled() > 1 && isEven(lines, header) ? 1 : 0;
        long quoted = names.quotedCells > 0 ? (quoting.quote() == '"' ? 2 : 1) : 0;
        return (names.count(isColumn) << 32) + (even << 18) + (quoted << 16) + names.filled();
    }

    /** Only lines with fewer values can be above a header, so that no row is ever taken for a title. */
    private static OptionalInt headerByNames(List<Line> lines, Predicate<String> isColumn) {
        OptionalInt best = OptionalInt.empty();
        long mostNames = 0;
        long widestAbove = 0;
        for (int i = 0; i < Math.min(lines.size(), MAX_TITLE_LINES + 1); i++) {
            Line line = lines.get(i);
            long names = line.count(isColumn);
            if (names > mostNames && line.filled() > widestAbove) {
                best = OptionalInt.of(i);
                mostNames = names;
            }
            widestAbove = Math.max(widestAbove, names == 0 && line.looksLikeATitle() ? 0 : line.filled());
        }
        return best;
    }

    /** The first line must look like a title. If a later one does not, an empty line must set the header apart. */
    private static int headerByShape(List<Line> lines) {
        long widestAbove = 0;
        boolean onlyTitles = true;
        for (int i = 1; i < Math.min(lines.size() - 1, MAX_TITLE_LINES + 1); i++) {
            Line above = lines.get(i - 1);
            Line line = lines.get(i);
            widestAbove = Math.max(widestAbove, above.filled());
            onlyTitles &= above.looksLikeATitle();
            boolean setApart = line.number > above.number + 1
                    && (lines.get(0).looksLikeATitle() || 2 * widestAbove <= line.filled());
            boolean named = line.count(NUMBER.asMatchPredicate()) == 0;
            if (line.filled() > widestAbove && (onlyTitles || setApart) && named && isEven(lines, i)) {
                return i;
            }
        }
        return 0;
    }

    /** Whether most lines from the header on have its number of cells. */
    private static boolean isEven(List<Line> lines, int header) {
        int width = lines.get(header).values.size();
        List<Line> rest = lines.subList(header, lines.size());
        long fitting = rest.stream()
                .filter(line -> line.size >= width && line.values.size() <= width)
                .count();
        return fitting * 2 > rest.size();
    }

    /** A line that cannot be split counts as one value. */
    private static List<Line> sample(CsvScanner scanner, int firstLine) {
        List<Line> lines = new ArrayList<>();
        CsvRecord record = scanner.record();
        while (lines.size() < SAMPLE_RECORDS && scanner.next()) {
            if (record.line() >= firstLine && !record.isEmptyRow(true)) {
                List<String> values = record.fault() == null ? names(record) : List.of(scanner.source());
                lines.add(new Line(record.line(), Math.max(1, record.size()), record.quotedCells(), values));
            }
        }
        return lines;
    }

    /** The cells of a record as a header: with no padding even in quotes, and up to the last that is not empty. */
    static List<String> names(CsvRecord record) {
        int width = record.size();
        while (width > 1 && record.isEmpty(width - 1)) {
            width--;
        }
        return IntStream.range(0, width)
                .mapToObj(cell -> record.get(cell).replace('\u00a0', ' ').strip())
                .toList();
    }
}
