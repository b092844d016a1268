package dev.forebay.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * One line of results.
 *
 * @param measure the figure that is compared
 * @param ratio above 1 where Forebay is better
 * @param target the least ratio that meets the goal
 */
record Comparison(
        String measure,
        String unit,
        ObjectNode ourFigures,
        String peer,
        ObjectNode theirFigures,
        double ratio,
        double target) {

    static Comparison ofRate(
            String measure, String unit, ObjectNode ours, String peer, ObjectNode theirs, double timesFaster) {
        return new Comparison(measure, unit, ours, peer, theirs, quotient(measure, ours, theirs), timesFaster);
    }

    static Comparison ofTime(
            String measure, String unit, ObjectNode ours, String peer, ObjectNode theirs, double mostTimesSlower) {
        return new Comparison(measure, unit, ours, peer, theirs, quotient(measure, theirs, ours), 1 / mostTimesSlower);
    }

    /** For a goal that is a fixed bound: the bound stands where the peer would. */
    static Comparison ofLimit(String measure, String unit, ObjectNode ours, double limit) {
        return ofTime(measure, unit, ours, "limit", Figures.create().put(measure, limit), 1);
    }

    ObjectNode toJson(Workload workload) {
        ObjectNode json = Figures.create()
                .put("workload", workload.toString())
                .put("peer", peer)
                .put("ours", ourFigures.required(measure).asDouble())
                .put("theirs", theirFigures.required(measure).asDouble())
                .put("unit", unit)
                .put("ratio", Figures.round(ratio))
                .put("target", Figures.round(target))
                .put("met", ratio >= target)
                .put("measure", measure);
        json.set("our_figures", ourFigures);
        json.set("their_figures", theirFigures);
        return json;
    }

    String toText(Workload workload) {
        StringBuilder text = new StringBuilder(String.format(
                Locale.ROOT,
                "%s: ratio %.2f, target %.2f, %s%n  %-24s %14s %14s%n",
                workload,
                ratio,
                target,
                ratio >= target ? "met" : "MISSED",
                "",
                "forebay",
                peer));
        Set<String> names = new LinkedHashSet<>(List.of(measure));
        ourFigures.fieldNames().forEachRemaining(names::add);
        theirFigures.fieldNames().forEachRemaining(names::add);
        for (String name : names) {
            text.append(
                    "  %-24s %14s %14s%n".formatted(name, cell(ourFigures.path(name)), cell(theirFigures.path(name))));
        }
        return text.toString();
    }

    private static String cell(JsonNode figure) {
        return figure.isMissingNode() ? "-" : figure.toString();
    }

    private static double quotient(String measure, ObjectNode dividend, ObjectNode divisor) {
        return dividend.required(measure).asDouble() / divisor.required(measure).asDouble();
    }
}
