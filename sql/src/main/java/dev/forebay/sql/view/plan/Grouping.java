package dev.forebay.sql.view.plan;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Names;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Gathers the keys and the aggregates of one SELECT, and binds the expressions that stand above them. */
final class Grouping {
    private static final Pattern KEPT =
            Pattern.compile("count(_star)?|sum|avg|mean|min|max|bool_(and|or)|arg_?(min|max)|(min|max)_by");

    private final Fragments fragments;
    private final Scope scope;
    private final Binder below;
    private final Binder above;
    private final Map<JsonNode, Var> keys = new LinkedHashMap<>();
    private final Map<JsonNode, Var> targets = new HashMap<>();
    private final List<Step.Aggregate> aggregates = new ArrayList<>();
    private Step input;

    Grouping(Fragments fragments, Scope scope, Map<String, JsonNode> aliases) {
        this.fragments = fragments;
        this.scope = scope;
        input = scope.step();
        below = new Binder(scope, aliases);
        above = new Binder(scope, aliases, this::keyOrAggregate);
    }

    static boolean isAggregate(JsonNode node) {
        return Trees.classOf(node).equals("FUNCTION")
                && KEPT.matcher(nameOf(node)).matches();
    }

    static boolean hasAggregate(JsonNode expression) {
        return Trees.find(expression, Grouping::isAggregate).findAny().isPresent();
    }

    void addKey(JsonNode expression) {
        JsonNode bound = below.bind(expression);
        if (!keys.containsKey(bound)) {
            keys.put(bound, compute(bound));
        }
    }

    /** Call it once all keys are added. */
    Binder binder() {
        return above;
    }

    /** Call it once all expressions are bound. */
    Step.Group step() {
        keys.values().forEach(Conditions::checkComparable);
        return new Step.Group(
                input, keys.values().stream().distinct().toList(), List.copyOf(aggregates), keys.isEmpty());
    }

    private Optional<JsonNode> keyOrAggregate(JsonNode node) {
        if (isAggregate(node)) {
            JsonNode bound = below.bind(node);
            if (!targets.containsKey(bound)) {
                targets.put(bound, aggregate(bound));
            }
            return Optional.ofNullable(targets.get(bound)).map(Trees::column);
        }
        List<String> parts = Trees.textsOf(node.path("column_names"));
        if (!parts.isEmpty()) {
            Optional<JsonNode> column = scope.resolve(parts);
            if (column.isPresent() && keys.containsKey(column.get())) {
                return Optional.ofNullable(keys.get(column.get())).map(Trees::column);
            }
            // In HAVING, an alias comes before a column of its name that is no key.
            return parts.size() == 1 ? above.alias(parts.get(0)) : Optional.empty();
        }
        boolean mayBeKey =
                !keys.isEmpty() && !hasAggregate(node) && !Trees.classOf(node).matches("WINDOW|CONSTANT|LAMBDA");
        boolean hasWindow = Trees.find(node, inner -> Trees.classOf(inner).equals("WINDOW"))
                .findAny()
                .isPresent();
        return mayBeKey && !hasWindow && namesOnlyColumns(node)
                ? Optional.ofNullable(keys.get(below.bind(node))).map(Trees::column)
                : Optional.empty();
    }

    /** An alias may stand for what cannot be bound below the groups. */
    private boolean namesOnlyColumns(JsonNode node) {
        return Trees.find(node, inner -> Trees.classOf(inner).matches("COLUMN_REF|LAMBDA"))
                .allMatch(inner -> Trees.classOf(inner).equals("LAMBDA")
                        || scope.resolve(Trees.textsOf(inner.path("column_names")))
                                .isPresent());
    }

    private Var aggregate(JsonNode call) {
        String name = nameOf(call);
        boolean picks = name.contains("arg") || name.endsWith("_by");
        if (call.path("children").size() > (picks ? 2 : 1) || Trees.has(call.path("order_bys"), "orders")) {
            throw NotIncremental.having(name + " with a count or an ORDER BY");
        }
        List<Var> arguments = new ArrayList<>();
        call.path("children").forEach(argument -> arguments.add(compute(argument)));
        if (Trees.has(call, "filter")) {
            applyFilter(fragments.spell(call.path("filter")), arguments);
        }
        String spelled = arguments.stream().map(Var::name).collect(Collectors.joining(", "));
        boolean counts = name.startsWith("count");
        Var target = counts
                ? fragments.newVar(ColumnType.Scalar.BIGINT, "BIGINT")
                : fragments.varFor(new Step.Expression(name + "(" + spelled + ")", Set.copyOf(arguments)));
        if (counts || name.matches("sum|avg|mean")) {
            aggregates.add(total(name, arguments, call.path("distinct").asBoolean(), target));
        } else {
            Var by = arguments.get(arguments.size() - 1);
            Conditions.checkComparable(by);
            Step.Relation value = fragments.cast(input, arguments.get(0), target);
            input = value.step();
            Step.Order order = new Step.Order(by, name.contains("max") || name.equals("bool_or"), false);
            aggregates.add(new Step.First(List.of(order), arguments, value.columns(), List.of(target)));
        }
        return target;
    }

    private static Step.Total total(String name, List<Var> argument, boolean distinct, Var target) {
        Step.Function function = name.startsWith("count")
                ? Step.Function.COUNT
                : name.equals("sum") ? Step.Function.SUM : Step.Function.AVERAGE;
        boolean isNumber = target.type() == ColumnType.Scalar.DOUBLE || target.type() instanceof ColumnType.Decimal;
        if (function != Step.Function.COUNT && !isNumber) {
            throw NotIncremental.having(name + " of a " + argument.get(0).sqlType());
        }
        if (distinct) {
            argument.forEach(Conditions::checkComparable);
        }
        return new Step.Total(function, argument, distinct, target);
    }

    /** Every aggregate here passes over NULL. */
    private void applyFilter(Step.Expression condition, List<Var> arguments) {
        Var first = arguments.isEmpty() ? null : arguments.remove(0);
        Set<Var> reads = new LinkedHashSet<>(condition.reads());
        Optional.ofNullable(first).ifPresent(reads::add);
        Step.Relation filtered = fragments.compute(
                input,
                new Step.Expression(
                        "CASE WHEN %s THEN %s END".formatted(condition.sql(), first == null ? "1" : first.name()),
                        reads));
        input = filtered.step();
        arguments.add(0, filtered.columns().get(0));
    }

    private Var compute(JsonNode bound) {
        Step.Relation computed =
                fragments.compute(input, bound.<ObjectNode>deepCopy().put("alias", ""));
        input = computed.step();
        return computed.columns().get(0);
    }

    private static String nameOf(JsonNode call) {
        return Names.fold(call.path("function_name").asText());
    }
}
