package dev.forebay.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.bench.measure.Figures;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** One line of results over all runs: the run with the median figure on each side, and how far the others strayed. */
record Line(Workload workload, Comparison median, DoubleSummaryStatistics ours, DoubleSummaryStatistics theirs) {
    /** @param runs each has the same lines in the same order */
    static List<Line> of(Workload workload, List<List<Comparison>> runs) {
        return IntStream.range(0, runs.get(0).size())
                .mapToObj(nth ->
                        ofOne(workload, runs.stream().map(run -> run.get(nth)).toList()))
                .toList();
    }

    boolean isMet() {
        return median.ratio() >= median.target();
    }

    ObjectNode toJson() {
        ObjectNode json = Figures.create()
                .put("workload", workload.toString())
                .put("peer", median.peer())
                .put("ours", median.ours())
                .put("theirs", median.theirs())
                .put("unit", median.unit())
                .put("ratio", Figures.round(median.ratio()))
                .put("target", Figures.round(median.target()))
                .put("met", isMet())
                .put("subject", median.subject())
                .put("measure", median.measure())
                .put("runs", ours.getCount());
        json.putArray("our_spread").add(ours.getMin()).add(ours.getMax());
        json.putArray("their_spread").add(theirs.getMin()).add(theirs.getMax());
        json.set("our_figures", median.ourFigures());
        return json.set("their_figures", median.theirFigures());
    }

    String toText() {
        String verdict = median.target() == 0
                ? "no target"
                : String.format(Locale.ROOT, "target %.2f, %s", median.target(), isMet() ? "met" : "MISSED");
        StringBuilder text = new StringBuilder(
                String.format(Locale.ROOT, "%s: ratio %.2f, %s%n", workload, median.ratio(), verdict));
        text.append(row(median.subject(), "forebay", median.peer()));
        if (ours.getCount() > 1) {
            text.append(row("least of " + ours.getCount() + " runs", ours.getMin(), theirs.getMin()));
            text.append(row("greatest", ours.getMax(), theirs.getMax()));
        }
        Set<String> names = new LinkedHashSet<>(List.of(median.measure()));
        median.ourFigures().fieldNames().forEachRemaining(names::add);
        median.theirFigures().fieldNames().forEachRemaining(names::add);
        names.forEach(name -> text.append(row(
                name,
                cell(median.ourFigures().path(name)),
                cell(median.theirFigures().path(name)))));
        return text.toString();
    }

    private static Line ofOne(Workload workload, List<Comparison> runs) {
        Comparison ours = medianBy(Comparison::ours, runs);
        Comparison theirs = medianBy(Comparison::theirs, runs);
        return new Line(
                workload,
                ours.beside(theirs.theirFigures()),
                runs.stream().mapToDouble(Comparison::ours).summaryStatistics(),
                runs.stream().mapToDouble(Comparison::theirs).summaryStatistics());
    }

    private static Comparison medianBy(ToDoubleFunction<Comparison> figure, List<Comparison> runs) {
        return runs.stream().sorted(Comparator.comparingDouble(figure)).toList().get(runs.size() / 2);
    }

    private static String row(String name, Object ours, Object theirs) {
        return "  %-34s %14s %14s%n".formatted(name, ours, theirs);
    }

    private static String cell(JsonNode figure) {
        return figure.isMissingNode() ? "-" : figure.toString();
    }
}
