package dev.forebay.bench;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.bench.measure.Figures;

/**
 * One line of the results of one run.
 *
 * @param subject what is compared, in words
 * @param measure the figure that is compared
 * @param target the least ratio that meets the goal, or 0 if there is none
 */
record Comparison(
        String subject,
        String measure,
        String unit,
        ObjectNode ourFigures,
        String peer,
        ObjectNode theirFigures,
        boolean moreIsBetter,
        double target) {

    static Comparison ofRate(ObjectNode ours, String peer, ObjectNode theirs, double timesFaster) {
        return new Comparison("Rows", "rows_per_s", "rows/s", ours, peer, theirs, true, timesFaster);
    }

    /** Of the rates of one step that both trials have. */
    static Comparison ofStep(String step, ObjectNode ours, String peer, ObjectNode theirs, double timesFaster) {
        return ofRate(ours.withObjectProperty(step), peer, theirs.withObjectProperty(step), timesFaster);
    }

    static Comparison ofTime(
            String measure, String unit, ObjectNode ours, String peer, ObjectNode theirs, double mostTimesSlower) {
        return new Comparison(measure, measure, unit, ours, peer, theirs, false, 1 / mostTimesSlower);
    }

    /** For a goal that is a fixed bound: the bound stands where the peer would. */
    static Comparison ofLimit(String measure, String unit, ObjectNode ours, double limit) {
        return ofTime(measure, unit, ours, "limit", Figures.create().put(measure, limit), 1);
    }

    double ours() {
        return ourFigures.required(measure).asDouble();
    }

    double theirs() {
        return theirFigures.required(measure).asDouble();
    }

    /** Above 1 where Forebay is better. */
    double ratio() {
        return moreIsBetter ? ours() / theirs() : theirs() / ours();
    }

    Comparison about(String words) {
        return new Comparison(words, measure, unit, ourFigures, peer, theirFigures, moreIsBetter, target);
    }

    Comparison beside(ObjectNode otherFigures) {
        return new Comparison(subject, measure, unit, ourFigures, peer, otherFigures, moreIsBetter, target);
    }
}
