package dev.forebay.sql.view.plan;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Plans the clauses of one SELECT that follow its FROM. */
final class Select {
    private final Fragments fragments;
    private final Conditions conditions;
    private final JsonNode node;
    private final SelectList list;
    private final List<JsonNode> distinctOn = new ArrayList<>();
    private final List<JsonNode> orders = new ArrayList<>();
    private boolean distinct;
    private Scope scope;
    private Step step;

    /** Its one window, bound, and the var of that. */
    private @Nullable JsonNode window;

    private final Var rank;

    Select(Fragments fragments, JsonNode node, Scope from) {
        this.fragments = fragments;
        this.node = node;
        conditions = new Conditions(fragments);
        scope = from;
        step = from.step();
        list = SelectList.of(node.path("select_list"), from);
        rank = fragments.newVar(ColumnType.Scalar.BIGINT, "BIGINT");
    }

    Scope plan() {
        readModifiers();
        if (Trees.has(node, "where_clause")) {
            step = conditions.filter(step, new Binder(scope, list.aliases()).bind(node.path("where_clause")));
            scope = scope.over(step);
        }
        Optional<Grouping> grouping = grouping();
        Binder rows = grouping.map(Grouping::binder).orElseGet(() -> new Binder(scope, list.aliases()));
        List<JsonNode> outputs =
                list.expressions().stream().map(each -> bindRanking(each, rows)).toList();
        Optional<JsonNode> having = clause("having").map(rows::bind);
        Optional<JsonNode> qualify = clause("qualify").map(each -> bindRanking(each, rows));
        distinctOn.replaceAll(each -> bindRanking(list.byPlaceOrAlias(each), rows));
        orders.replaceAll(order -> order.<ObjectNode>deepCopy()
                .set("expression", bindRanking(list.byPlaceOrAlias(order.path("expression")), rows)));

        outputs.forEach(this::refuseOtherAggregates);
        having.ifPresent(this::refuseOtherAggregates);
        step = grouping.<Step>map(Grouping::step).orElse(step);
        having.ifPresent(condition -> step = conditions.filter(step, condition));
        if (window != null) {
            List<Var> partition = compute(Trees.listOf(window.path("partitions")));
            List<Step.Order> order = orderOf(Trees.listOf(window.path("orders")));
            step = new Step.Ranked(step, partition, order, rank);
        }
        qualify.ifPresent(condition -> step = conditions.filter(step, condition));
        if (!distinctOn.isEmpty()) {
            List<Var> partition = compute(distinctOn);
            List<Step.Order> order = orderOf(orders);
            step = Conditions.first(step, partition, order);
        }
        List<Var> columns = compute(outputs);
        return Scope.of(distinct ? distinctRows(step, columns) : step, list.names(), columns, List.of(), List.of());
    }

    static Step distinctRows(Step step, List<Var> columns) {
        columns.forEach(Conditions::checkComparable);
        return new Step.Group(step, columns.stream().distinct().toList(), List.of(), false);
    }

    static ForebayException refusalOf(JsonNode modifier) {
        return NotIncremental.having(
                Trees.typeOf(modifier).equals("ORDER_MODIFIER")
                        ? "ORDER BY, and a view's rows have no order"
                        : "LIMIT or OFFSET");
    }

    private void readModifiers() {
        if (Trees.has(node, "sample")) {
            throw NotIncremental.having("USING SAMPLE");
        }
        List<JsonNode> modifiers = Trees.listOf(node.path("modifiers"));
        for (JsonNode modifier : modifiers) {
            if (Trees.typeOf(modifier).startsWith("LIMIT")) {
                throw refusalOf(modifier);
            }
        }
        for (JsonNode modifier : modifiers) {
            if (Trees.typeOf(modifier).equals("DISTINCT_MODIFIER")) {
                distinctOn.addAll(Trees.listOf(modifier.path("distinct_on_targets")));
                distinct = distinctOn.isEmpty();
            } else if (distinctOn.isEmpty()) {
                throw refusalOf(modifier);
            } else {
                orders.addAll(Trees.listOf(modifier.path("orders")));
            }
        }
    }

    private Optional<Grouping> grouping() {
        if (node.path("group_sets").size() > 1) {
            throw NotIncremental.having("GROUPING SETS, ROLLUP or CUBE");
        }
        boolean all = node.path("aggregate_handling").asText().equals("FORCE_AGGREGATES");
        boolean groups = all
                || Trees.has(node, "group_sets")
                || Trees.has(node, "having")
                || Grouping.hasAggregate(node.path("select_list"))
                || Grouping.hasAggregate(node.path("qualify"));
        if (!groups) {
            return Optional.empty();
        }
        Grouping grouping = new Grouping(fragments, scope, list.aliases());
        node.path("group_expressions").forEach(key -> grouping.addKey(list.byPlace(key)));
        if (all) {
            Binder plain = new Binder(
                    scope,
                    list.aliases(),
                    inner -> Optional.of(inner).filter(Select::isWindow).map(any -> Trees.column(rank)));
            for (JsonNode item : list.expressions()) {
                JsonNode bound = plain.bind(item);
                boolean readsRow = !fragments.readsOf(bound).isEmpty()
                        && !fragments.readsOf(bound).contains(rank);
                if (readsRow && !Grouping.hasAggregate(bound)) {
                    refuseOtherAggregates(bound);
                    grouping.addKey(item);
                }
            }
        }
        return Optional.of(grouping);
    }

    /** Binds an expression in which the row number may stand, by itself or by its alias. */
    private JsonNode bindRanking(JsonNode expression, Binder rows) {
        return rows.bind(withRank(expression.deepCopy(), rows));
    }

    private JsonNode withRank(JsonNode part, Binder rows) {
        List<String> names = Trees.textsOf(part.path("column_names"));
        JsonNode meant = names.size() == 1 && scope.resolve(names).isEmpty() ? list.byPlaceOrAlias(part) : part;
        if (isWindow(meant) && Trees.typeOf(meant).equals("WINDOW_ROW_NUMBER") && !Trees.has(meant, "arg_orders")) {
            ObjectNode bound = Trees.NODES.objectNode();
            meant.path("partitions")
                    .forEach(key -> bound.withArray("partitions").add(rows.bind(key)));
            meant.path("orders")
                    .forEach(order -> bound.withArray("orders")
                            .add(order.<ObjectNode>deepCopy()
                                    .<ObjectNode>set("expression", rows.bind(order.path("expression")))));
            if (window != null && !window.equals(bound)) {
                throw NotIncremental.having("two windows in one SELECT");
            }
            window = bound;
            return Trees.column(rank);
        }
        if (part instanceof ObjectNode fields) {
            fields.properties().forEach(field -> field.setValue(withRank(field.getValue(), rows)));
        } else if (part instanceof ArrayNode elements) {
            for (int i = 0; i < elements.size(); i++) {
                elements.set(i, withRank(elements.get(i), rows));
            }
        }
        return part;
    }

    private void refuseOtherAggregates(JsonNode bound) {
        List<JsonNode> calls = new ArrayList<>(bound.findParents("function_name"));
        if (!calls.isEmpty() && fragments.aggregates(fragments.spell(bound))) {
            throw NotIncremental.because(
                    "it has the aggregate %s, and only count, sum, avg, min, max, arg_min, arg_max, bool_and and bool_or can be kept"
                            .formatted(innermostAggregate(bound)));
        }
    }

    private String innermostAggregate(JsonNode bound) {
        for (JsonNode child : bound) {
            Optional<JsonNode> inner = Trees.find(child, part -> part.has("function_name"))
                    .filter(call -> fragments.aggregates(fragments.spell(call)))
                    .findFirst();
            if (inner.isPresent()) {
                return innermostAggregate(inner.get());
            }
        }
        return bound.path("function_name").asText();
    }

    private List<Step.Order> orderOf(List<JsonNode> bound) {
        List<Step.Order> order = new ArrayList<>();
        for (JsonNode each : bound) {
            order.add(new Step.Order(
                    compute(List.of(each.path("expression"))).get(0),
                    Trees.typeOf(each).equals("DESCENDING"),
                    each.path("null_order").asText().endsWith("FIRST")));
        }
        return order;
    }

    private List<Var> compute(List<JsonNode> bound) {
        List<Var> vars = new ArrayList<>();
        for (JsonNode each : bound) {
            Step.Relation computed = fragments.compute(step, each);
            step = computed.step();
            vars.addAll(computed.columns());
        }
        return vars;
    }

    private Optional<JsonNode> clause(String name) {
        return Trees.has(node, name) ? Optional.of(node.path(name)) : Optional.empty();
    }

    private static boolean isWindow(JsonNode node) {
        return Trees.classOf(node).equals("WINDOW");
    }
}
