package dev.forebay.bench;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.NumberFormat;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;

/**
 * A Markdown page with a table of results, and the chart that is drawn from that table. A row names its workload,
 * so workloads can be measured again one by one.
 */
final class Page {
    private static final String HEADER = "| Workload | Measure | Beside | Forebay | The other | Ratio | Target |";
    private static final String NO_TARGET = "None";
    private static final MathContext DIGITS = new MathContext(3);

    private final Path file;

    /** Throws {@link IllegalArgumentException} at once for a page that could not be updated hours later. */
    Page(Path file) {
        this.file = file;
        try {
            rowsIn(new ArrayList<>(Files.readAllLines(file))).forEach(Page::barOf);
        } catch (IOException | IllegalArgumentException | IndexOutOfBoundsException unfit) {
            throw new IllegalArgumentException(
                    "--page must be a Markdown file that exists, whose table, if it has one, is as bench left it: "
                            + unfit,
                    unfit);
        }
    }

    /** Replaces the rows of these lines' workload. */
    void update(List<Line> lines) throws IOException {
        List<String> text = new ArrayList<>(Files.readAllLines(file));
        List<String> rows = rowsIn(text);
        rows.removeIf(row -> workloadOf(row) == lines.get(0).workload());
        lines.stream().map(Page::rowOf).forEach(rows::add);
        rows.sort(Comparator.comparing(Page::workloadOf));
        String chart = Chart.of(rows.stream().map(Page::barOf).toList());
        Files.write(file, text);
        Path images = Files.createDirectories(file.toAbsolutePath().resolveSibling("images"));
        Files.writeString(images.resolve(file.getFileName().toString().replaceAll("\\.md$", "") + ".svg"), chart);
    }

    /** A view of the table's rows. A text with no table gets an empty one. */
    private static List<String> rowsIn(List<String> text) {
        if (!text.contains(HEADER)) {
            text.addAll(List.of("", HEADER, "|---|---|---|---|---|---|---|"));
        }
        int first = text.indexOf(HEADER) + 2;
        long count =
                text.stream().skip(first).takeWhile(row -> row.startsWith("|")).count();
        return text.subList(first, first + (int) count);
    }

    private static String rowOf(Line line) {
        Comparison median = line.median();
        return "| `%s` | %s | %s | %s | %s | %s | %s |"
                .formatted(
                        line.workload(),
                        median.subject(),
                        median.peer(),
                        figure(median.ours(), median.unit(), line.ours()),
                        figure(median.theirs(), median.unit(), line.theirs()),
                        (line.isMet() ? "%s" : "**%s, missed**").formatted(number(median.ratio())),
                        median.target() == 0 ? NO_TARGET : number(median.target()));
    }

    private static String figure(double median, String unit, DoubleSummaryStatistics runs) {
        String spread = runs.getCount() == 1 ? "one run" : number(runs.getMin()) + " to " + number(runs.getMax());
        return "%s %s (%s)".formatted(number(median), unit.replace("us", "µs"), spread);
    }

    private static String number(double value) {
        return NumberFormat.getInstance(Locale.US).format(new BigDecimal(value, DIGITS));
    }

    private static Workload workloadOf(String row) {
        return Workload.named(cellsOf(row).get(0));
    }

    private static Chart.Bar barOf(String row) {
        List<String> cells = cellsOf(row);
        return new Chart.Bar(
                workloadOf(row),
                cells.get(1) + ", beside " + cells.get(2),
                numberIn(cells.get(5)),
                cells.get(6).equals(NO_TARGET) ? 0 : numberIn(cells.get(6)),
                !cells.get(5).contains("missed"));
    }

    private static double numberIn(String cell) {
        return Double.parseDouble(cell.replaceAll("[^\\d.]", ""));
    }

    private static List<String> cellsOf(String row) {
        return Arrays.stream(row.substring(1).replace("`", "").split("\\|", -1))
                .map(String::strip)
                .toList();
    }
}
