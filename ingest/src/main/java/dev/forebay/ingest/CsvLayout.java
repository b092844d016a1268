package dev.forebay.ingest;

import de.siegmar.fastcsv.reader.CsvParseException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What separates the cells of a file, and the line of its header. Lines above that are titles. */
record CsvLayout(char separator, long headerLine) {
    private static final int SAMPLE_RECORDS = 30;
    private static final int MAX_TITLE_LINES = 10;
    private static final Pattern DECLARATION = Pattern.compile("(?i)\"?sep=([^\"\\r\\n])\"?[,;\\t]*[\\r\\n]");

    private record Line(long number, int size, List<String> values) {
        long count(Predicate<String> test) {
            return values.stream().filter(test).count();
        }

        long filled() {
            return count(value -> !value.isEmpty());
        }
    }

    /**
     * Takes the line that names the most columns of the table. With no table, takes the separator that splits the lines
     * evenly into the most cells.
     */
    static CsvLayout detect(String start, FileFormat format, Predicate<String> isColumn) {
        Matcher declaration = DECLARATION.matcher(start);
        boolean declared = declaration.lookingAt();
        String candidates = format == FileFormat.TSV ? "\t,;|" : ",;\t|";
        String separators = declared ? declaration.group(1) : candidates;
        CsvLayout best = new CsvLayout(separators.charAt(0), 1);
        long bestScore = -1;
        for (int i = 0; i < separators.length(); i++) {
            List<Line> lines = sample(start, separators.charAt(i), declared ? 2 : 1);
            if (lines.isEmpty()) {
                best = bestScore < 0 ? new CsvLayout(best.separator, declared ? 2 : 1) : best;
                continue;
            }
            int header = headerByNames(lines, isColumn).orElseGet(() -> headerByShape(lines));
            long score = score(lines, header, isColumn);
            if (score > bestScore) {
                best = new CsvLayout(separators.charAt(i), lines.get(header).number);
                bestScore = score;
            }
        }
        return best;
    }

    /** Known names count first, then an even split, then cells. A separator that splits nothing is never even. */
    private static long score(List<Line> lines, int header, Predicate<String> isColumn) {
        long cells = lines.get(header).filled();
        long even = cells > 1 && isEven(lines, header) ? 1 : 0;
        return (lines.get(header).count(isColumn) << 32) + (even << 16) + cells;
    }

    /** Only lines with fewer values can be above a header, so that no row is ever taken for a title. */
    private static OptionalInt headerByNames(List<Line> lines, Predicate<String> isColumn) {
        OptionalInt best = OptionalInt.empty();
        long mostNames = 0;
        long widestAbove = 0;
        for (int i = 0; i < Math.min(lines.size(), MAX_TITLE_LINES + 1); i++) {
            long names = lines.get(i).count(isColumn);
            if (names > mostNames && lines.get(i).filled() > widestAbove) {
                best = OptionalInt.of(i);
                mostNames = names;
            }
            widestAbove = Math.max(widestAbove, lines.get(i).filled());
        }
        return best;
    }

    /** Titles start with one value alone. If one of them has more, an empty line must set the header apart. */
    private static int headerByShape(List<Line> lines) {
        long widestAbove = lines.get(0).filled();
        for (int i = 1;
                i < Math.min(lines.size() - 1, MAX_TITLE_LINES + 1)
                        && lines.get(0).filled() == 1;
                i++) {
            Line line = lines.get(i);
            boolean setApart = widestAbove == 1 || line.number > lines.get(i - 1).number + 1;
            boolean named = line.count(value -> value.matches("[-\\d.]+")) == 0;
            if (line.filled() > widestAbove && setApart && named && isEven(lines, i)) {
                return i;
            }
            widestAbove = Math.max(widestAbove, line.filled());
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

    private static List<Line> sample(String start, char separator, int firstLine) {
        List<Line> lines = new ArrayList<>();
        try {
            Iterator<CsvRecord> records = new CsvRecord().parse(new StringReader(start), separator);
            while (lines.size() < SAMPLE_RECORDS && records.hasNext()) {
                CsvRecord record = records.next();
                if (record.line() >= firstLine) {
                    lines.add(new Line(record.line(), record.size(), record.values()));
                }
            }
            return lines;
        } catch (CsvParseException wrongSeparatorOrEndOfSample) {
            return lines;
        }
    }
}
