package dev.forebay.sql.view.plan;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Puts bound conditions where they cost least: below joins, as their keys, or as the choice of a partition's first row. */
record Conditions(Fragments fragments) {
    Step filter(Step step, JsonNode condition) {
        Step filtered = step;
        for (JsonNode conjunct : Trees.conjunctsOf(condition)) {
            Step input = filtered;
            filtered = rankAskedToBeOne(conjunct)
                    .flatMap(rank -> firstOnly(input, rank))
                    .orElseGet(() -> place(input, conjunct));
        }
        return filtered;
    }

    /** A join that keeps each left row, on a condition that need not hold for any. */
    Step leftJoin(Step left, Step right, List<JsonNode> conjuncts) {
        Step.Join join = new Step.Join(left, right, List.of(), true);
        for (JsonNode conjunct : conjuncts) {
            Set<Var> reads = fragments.readsOf(conjunct);
            if (join.right().vars().containsAll(reads)) {
                join = new Step.Join(join.left(), filter(join.right(), conjunct), join.on(), true);
            } else if (join.left().vars().containsAll(reads)) {
                Step.Relation passes = fragments.compute(join.left(), asTruth(fragments.spell(conjunct)));
                Step.Relation always = fragments.compute(join.right(), new Step.Expression("true", Set.of()));
                join = on(join, passes, always, false);
            } else {
                join = withKey(join, conjunct)
                        .orElseThrow(() -> NotIncremental.having(
                                "an outer join on a condition across its sides that is no equality"));
            }
        }
        return join;
    }

    /** The first row of each partition, with all its columns. */
    static Step first(Step input, List<Var> partition, List<Step.Order> order) {
        Stream.concat(partition.stream(), order.stream().map(Step.Order::by)).forEach(Conditions::checkComparable);
        List<Var> others =
                input.vars().stream().filter(var -> !partition.contains(var)).toList();
        return new Step.Group(
                input,
                partition.stream().distinct().toList(),
                List.of(new Step.First(order, List.of(), others, others)),
                false);
    }

    static void checkComparable(Var var) {
        if (!var.comparesAsKept()) {
            throw NotIncremental.because(
                    "it groups, joins or orders by a value of type " + var.sqlType() + "; cast that");
        }
    }

    private Step place(Step step, JsonNode conjunct) {
        Set<Var> reads = fragments.readsOf(conjunct);
        if (step instanceof Step.Filter filter && filter.input().vars().containsAll(reads) && endsInJoin(filter)) {
            Step below = place(filter.input(), conjunct);
            // A condition of one row stays above the earlier ones, which may be there to guard it.
            if (!(below instanceof Step.Filter own && own.input().equals(filter.input()))) {
                return new Step.Filter(below, filter.condition());
            }
        }
        if (step instanceof Step.Join join) {
            if (join.left().vars().containsAll(reads)) {
                return new Step.Join(place(join.left(), conjunct), join.right(), join.on(), join.outer());
            }
            if (!join.outer() && join.right().vars().containsAll(reads)) {
                return new Step.Join(join.left(), place(join.right(), conjunct), join.on(), false);
            }
            Optional<Step.Join> keyed = join.outer() ? Optional.empty() : withKey(join, conjunct);
            if (keyed.isPresent()) {
                return keyed.get();
            }
        }
        return new Step.Filter(step, asTruth(fragments.spell(conjunct)));
    }

    private static boolean endsInJoin(Step step) {
        return step instanceof Step.Filter filter ? endsInJoin(filter.input()) : step instanceof Step.Join;
    }

    private Optional<Step.Join> withKey(Step.Join join, JsonNode conjunct) {
        boolean matchesNull = Trees.typeOf(conjunct).equals("COMPARE_NOT_DISTINCT_FROM");
        if (!matchesNull && !Trees.typeOf(conjunct).equals("COMPARE_EQUAL")) {
            return Optional.empty();
        }
        for (List<String> sides : List.of(List.of("left", "right"), List.of("right", "left"))) {
            JsonNode ofLeft = conjunct.path(sides.get(0));
            JsonNode ofRight = conjunct.path(sides.get(1));
            if (join.left().vars().containsAll(fragments.readsOf(ofLeft))
                    && join.right().vars().containsAll(fragments.readsOf(ofRight))) {
                return Optional.of(on(
                        join,
                        fragments.compute(join.left(), ofLeft),
                        fragments.compute(join.right(), ofRight),
                        matchesNull));
            }
        }
        return Optional.empty();
    }

    private Step.Join on(Step.Join join, Step.Relation givenLeft, Step.Relation givenRight, boolean matchesNull) {
        Step.Relation left = givenLeft;
        Step.Relation right = givenRight;
        Var one = left.columns().get(0);
        Var other = right.columns().get(0);
        if (!one.sqlType().equals(other.sqlType()) && !(one.isInteger() && other.isInteger())) {
            Var common = commonType(one, other);
            left = fragments.cast(left.step(), one, common);
            right = fragments.cast(right.step(), other, common);
        }
        checkComparable(left.columns().get(0));
        List<Step.Equality> on = new ArrayList<>(join.on());
        on.add(new Step.Equality(left.columns().get(0), right.columns().get(0), matchesNull));
        return new Step.Join(left.step(), right.step(), on, join.outer());
    }

    private Var commonType(Var one, Var other) {
        try {
            return fragments.varFor(
                    new Step.Expression("coalesce(%s, %s)".formatted(one.name(), other.name()), Set.of(one, other)));
        } catch (ForebayException none) {
            throw none.code() != ErrorCode.QUERY_FAILED
                    ? none
                    : NotIncremental.because(
                            "it joins a %s with a %s; cast one of them".formatted(one.sqlType(), other.sqlType()));
        }
    }

    private Optional<Var> rankAskedToBeOne(JsonNode conjunct) {
        long left = Trees.wholeNumberOf(conjunct.path("left"));
        long right = Trees.wholeNumberOf(conjunct.path("right"));
        boolean asks = switch (Trees.typeOf(conjunct)) {
            case "COMPARE_EQUAL" -> left + right == 1;
            case "COMPARE_LESSTHANOREQUALTO" -> right == 1;
            case "COMPARE_LESSTHAN" -> right == 2;
            default -> false;
        };
        return asks ? fragments.varOf(conjunct.path(left == 0 ? "left" : "right")) : Optional.empty();
    }

    /** Empty unless the var is a row number, with nothing between it and here that a filter could not pass. */
    private static Optional<Step> firstOnly(Step step, Var rank) {
        if (step instanceof Step.Ranked ranked && ranked.rank().equals(rank)) {
            Step first = first(ranked.input(), ranked.partition(), ranked.order());
            return Optional.of(new Step.Compute(first, rank, new Step.Expression("1", Set.of())));
        } else if (step instanceof Step.Compute compute) {
            return firstOnly(compute.input(), rank)
                    .map(input -> new Step.Compute(input, compute.target(), compute.value()));
        } else if (step instanceof Step.Filter filter) {
            return firstOnly(filter.input(), rank).map(input -> new Step.Filter(input, filter.condition()));
        } else if (step instanceof Step.Join join) {
            return firstOnly(join.left(), rank)
                    .<Step>map(left -> new Step.Join(left, join.right(), join.on(), join.outer()))
                    .or(() -> firstOnly(join.right(), rank)
                            .filter(right -> !join.outer())
                            .map(right -> new Step.Join(join.left(), right, join.on(), false)));
        }
        return Optional.empty();
    }

    private static Step.Expression asTruth(Step.Expression condition) {
        return new Step.Expression("CAST(" + condition.sql() + " AS BOOLEAN)", condition.reads());
    }
}
