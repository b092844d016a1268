package dev.forebay.bench;

import com.google.errorprone.annotations.FormatMethod;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;

/** Ratios as bars on a logarithmic scale, in SVG: to the right of 1 where Forebay leads, to the left where it trails. */
final class Chart {
    /** @param target 0 for none */
    record Bar(Workload workload, String label, double ratio, double target, boolean isMet) {}

    private static final List<Double> TICKS = List.of(0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0);
    private static final int WIDTH = 980;
    private static final int LEFT = 390;
    private static final int PER_DOUBLING = 60;
    private static final int TOP = 58;
    private static final int ROW = 24;

    private final StringBuilder svg = new StringBuilder();

    private Chart() {}

    static String of(List<Bar> bars) {
        Chart chart = new Chart();
        int bottom = TOP + ROW * bars.size();
        chart.add(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='13'>",
                WIDTH, bottom + 12);
        chart.add("<rect width='100%%' height='100%%' fill='white'/>");
        chart.add(
                "<text x='%d' y='20' text-anchor='middle'>How many times better Forebay is, on a logarithmic scale. A black mark is the target. Orange misses it; grey trails without a miss.</text>",
                WIDTH / 2);
        for (double tick : TICKS) {
            chart.add("<path d='M%d %dV%d' stroke='%s'/>", x(tick), TOP - 6, bottom, tick == 1 ? "#555" : "#ddd");
            chart.add("<text x='%d' y='%d' text-anchor='middle' fill='#555'>%s</text>", x(tick), TOP - 12, plain(tick));
        }
        for (int nth = 0; nth < bars.size(); nth++) {
            if (nth > 0 && bars.get(nth).workload() != bars.get(nth - 1).workload()) {
                chart.add("<path d='M0 %dH%d' stroke='#eee'/>", TOP + ROW * nth - 2, WIDTH);
            }
            chart.add(bars.get(nth), TOP + ROW * nth);
        }
        return chart.svg + "</svg>\n";
    }

    private void add(Bar bar, int y) {
        int end = x(bar.ratio());
        add("<text x='%d' y='%d' text-anchor='end'>%s</text>", LEFT - 10, y + 15, bar.label());
        add(
                "<rect x='%d' y='%d' width='%d' height='16' fill='%s'/>",
                Math.min(end, x(1)), y + 2, Math.max(1, Math.abs(end - x(1))), colourOf(bar));
        if (bar.target() > 0) {
            add("<path d='M%d %dv20' stroke='black' stroke-width='2'/>", x(bar.target()), y);
        }
        add(
                "<text x='%d' y='%d'>%s</text>",
                Math.max(Math.max(end, x(1)), x(bar.target())) + 6, y + 15, plain(bar.ratio()));
    }

    private static String colourOf(Bar bar) {
        if (!bar.isMet()) {
            return "#e08214";
        }
        return bar.ratio() < 1 ? "#999" : "#2b7bba";
    }

    @FormatMethod
    private void add(String element, Object... values) {
        svg.append(String.format(Locale.ROOT, element, values)).append('\n');
    }

    private static int x(double ratio) {
        double doublings = Math.log(ratio / TICKS.get(0)) / Math.log(2);
        return LEFT + (int) Math.round(PER_DOUBLING * Math.max(0, Math.min(doublings, TICKS.size() - 1)));
    }

    private static String plain(double number) {
        return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
    }
}
