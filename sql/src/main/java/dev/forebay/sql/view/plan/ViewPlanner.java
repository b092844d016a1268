package dev.forebay.sql.view.plan;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import dev.forebay.sql.duckdb.Session;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Turns a query that DuckDB accepts into {@link Step}s, or says why it cannot be kept up from changes. */
public final class ViewPlanner {
    /** A CTE counts each time that it is read. */
    private static final int MOST_SCANS = 32;

    private final Fragments fragments;
    private final Conditions conditions;
    private final Function<TableName, Source> sources;
    private int scans;

    /** @param columns the table's visible ones when the view was made */
    public record Source(TableDefinition table, List<Column> columns) {}

    /** @param visible the CTEs that it can read itself */
    private record Common(JsonNode definition, Map<String, Common> visible) {}

    private ViewPlanner(Session session, Function<TableName, Source> sources) {
        fragments = new Fragments(session);
        conditions = new Conditions(fragments);
        this.sources = sources;
    }

    /** @param types of the view's columns */
    public static Step.Relation plan(
            String query, List<ColumnType> types, Function<TableName, Source> sources, Session session) {
        ViewPlanner planner = new ViewPlanner(session, sources);
        Scope result = planner.query(planner.fragments.parse(query), Map.of());
        if (result.columns().size() != types.size()) {
            throw NotIncremental.having("a select list whose columns cannot be told apart");
        }
        Step step = result.step();
        List<Var> columns = new ArrayList<>();
        for (Var var : result.vars()) {
            ColumnType type = types.get(columns.size());
            Step.Relation typed = var.type().equals(type)
                    ? new Step.Relation(step, List.of(var))
                    : planner.fragments.cast(step, var, planner.fragments.newVar(type, type.toString()));
            step = typed.step();
            columns.addAll(typed.columns());
        }
        check(step);
        return new Step.Relation(step, columns);
    }

    /** In the order of the query. */
    public static List<Step.Scan> scansOf(Step step) {
        return step instanceof Step.Scan scan
                ? List.of(scan)
                : inputsOf(step).stream()
                        .flatMap(input -> scansOf(input).stream())
                        .toList();
    }

    private static void check(Step step) {
        if (step instanceof Step.Ranked) {
            throw NotIncremental.having("a row_number() that no filter asks to be 1");
        }
        if (step instanceof Step.Join join && join.on().isEmpty()) {
            throw NotIncremental.having("a join with no equality between its sides");
        }
        inputsOf(step).forEach(ViewPlanner::check);
    }

    private static List<Step> inputsOf(Step step) {
        if (step instanceof Step.Compute compute) {
            return List.of(compute.input());
        } else if (step instanceof Step.Filter filter) {
            return List.of(filter.input());
        } else if (step instanceof Step.Group group) {
            return List.of(group.input());
        } else if (step instanceof Step.Join join) {
            return List.of(join.left(), join.right());
        }
        return step instanceof Step.Union union
                ? union.sides().stream().map(Step.Relation::step).toList()
                : List.of();
    }

    private Scope query(JsonNode node, Map<String, Common> outer) {
        Map<String, Common> commons = new HashMap<>(outer);
        for (JsonNode common : node.path("cte_map").path("map")) {
            commons.put(Names.fold(common.path("key").asText()), new Common(common.path("value"), Map.copyOf(commons)));
        }
        return switch (Trees.typeOf(node)) {
            case "SELECT_NODE" -> new Select(fragments, node, from(node.path("from_table"), commons)).plan();
            case "SET_OPERATION_NODE" -> union(node, commons);
            default -> throw NotIncremental.having("WITH RECURSIVE");
        };
    }

    private Scope union(JsonNode node, Map<String, Common> commons) {
        String operation = node.path("setop_type").asText();
        if (!operation.equals("UNION")) {
            throw NotIncremental.having(operation.replace('_', ' '));
        }
        if (!node.path("modifiers").isEmpty()) {
            throw Select.refusalOf(node.path("modifiers").get(0));
        }
        List<Scope> sides = Stream.of("left", "right")
                .map(side -> query(node.path(side), commons))
                .toList();
        List<Var> vars = IntStream.range(0, sides.get(0).columns().size())
                .mapToObj(i -> sides.stream().map(side -> side.vars().get(i)).toList())
                .map(column -> column.stream().allMatch(var -> var.sqlType().equals(Var.UNTYPED))
                        ? fragments.newVar(ColumnType.Scalar.INTEGER, Var.UNTYPED)
                        : fragments.unionOf(column))
                .toList();
        List<Step.Relation> typed = new ArrayList<>();
        for (Scope side : sides) {
            Step step = side.step();
            List<Var> columns = new ArrayList<>();
            for (Var var : side.vars()) {
                Step.Relation cast = fragments.cast(step, var, vars.get(columns.size()));
                step = cast.step();
                columns.addAll(cast.columns());
            }
            typed.add(new Step.Relation(step, columns));
        }
        Step all = new Step.Union(typed, vars);
        return Scope.of(
                node.path("setop_all").asBoolean() ? all : Select.distinctRows(all, vars),
                sides.get(0).names(),
                vars,
                List.of(),
                List.of());
    }

    private Scope from(JsonNode node, Map<String, Common> commons) {
        if (Trees.has(node, "sample")) {
            throw NotIncremental.having("TABLESAMPLE");
        }
        return switch (Trees.typeOf(node)) {
            case "BASE_TABLE" -> table(node, commons);
            case "SUBQUERY" -> aliased(query(node.path("subquery").path("node"), commons), node, List.of());
            case "JOIN" -> {
                Scope joined = join(node, from(node.path("left"), commons), from(node.path("right"), commons));
                yield node.path("alias").asText().isEmpty() ? joined : aliased(joined, node, List.of());
            }
            case "EMPTY", "EXPRESSION_LIST" -> throw NotIncremental.having("rows that come from no table");
            default ->
                throw NotIncremental.having(
                        Trees.typeOf(node).equals("PIVOT") ? "PIVOT or UNPIVOT" : "a table function");
        };
    }

    private Scope table(JsonNode node, Map<String, Common> commons) {
        String database = node.path("schema_name").asText();
        String name = node.path("table_name").asText();
        Common common = database.isEmpty() ? commons.get(Names.fold(name)) : null;
        if (common != null) {
            Scope rows = query(common.definition.path("query").path("node"), common.visible);
            List<String> renamed = Trees.textsOf(common.definition.path("aliases"));
            return aliased(
                    Scope.of(rows.step(), rows.names(), rows.vars(), List.of(), renamed), node, List.of(List.of(name)));
        }
        if (++scans > MOST_SCANS) {
            throw NotIncremental.because("it reads tables more than " + MOST_SCANS + " times");
        }
        TableName full = database.isEmpty() ? TableName.of(name) : new TableName(database, name);
        Source source = sources.apply(full);
        List<Var> vars = source.columns.stream()
                .map(column -> fragments.newVar(column.type(), column.type().toString()))
                .toList();
        List<String> names = source.columns.stream().map(Column::name).toList();
        Scope rows = Scope.of(new Step.Scan(source.table, source.columns, vars), names, vars, List.of(), List.of());
        return aliased(rows, node, List.of(List.of(name), List.of(full.database(), name)));
    }

    /** @param own how it is named if it has no alias */
    private static Scope aliased(Scope rows, JsonNode node, List<List<String>> own) {
        String alias = node.path("alias").asText();
        Scope shown = new Scope(
                rows.step(),
                rows.columns().stream()
                        .filter(column -> !column.needsQualifier())
                        .toList());
        return Scope.of(
                rows.step(),
                shown.names(),
                shown.vars(),
                alias.isEmpty() ? own : List.of(List.of(alias)),
                Trees.textsOf(node.path("column_name_alias")));
    }

    private Scope join(JsonNode node, Scope left, Scope right) {
        String type = node.path("join_type").asText();
        String kind = node.path("ref_type").asText();
        if (!type.matches("INNER|LEFT|RIGHT") || !kind.matches("REGULAR|CROSS|NATURAL")) {
            throw NotIncremental.having("a join of the kind " + (kind.equals("REGULAR") ? type : kind));
        }
        List<String> using = kind.equals("NATURAL")
                ? left.names().stream()
                        .distinct()
                        .filter(name -> right.find(List.of(), name).isPresent())
                        .toList()
                : Trees.textsOf(node.path("using_columns"));
        List<Scope.Named> columns = new ArrayList<>(left.columns());
        columns.addAll(right.columns());
        List<JsonNode> conjuncts = new ArrayList<>();
        if (Trees.has(node, "condition")) {
            conjuncts.addAll(Trees.conjunctsOf(
                    new Binder(new Scope(left.step(), columns), Map.of()).bind(node.path("condition"))));
        }
        for (String name : using) {
            List<Scope.Named> pair = Stream.of(left, right)
                    .map(side -> side.find(List.of(), name))
                    .map(Optional::orElseThrow)
                    .toList();
            conjuncts.add(Trees.equal(
                    Trees.column(pair.get(0).var()), Trees.column(pair.get(1).var())));
            int place = columns.indexOf(pair.get(0));
            columns.replaceAll(column -> pair.contains(column)
                    ? new Scope.Named(column.qualifier(), column.name(), column.var(), true)
                    : column);
            columns.add(
                    place,
                    new Scope.Named(
                            List.of(),
                            pair.get(0).name(),
                            pair.get(type.equals("RIGHT") ? 1 : 0).var(),
                            false));
        }
        Step step = new Step.Join(left.step(), right.step(), List.of(), false);
        if (type.equals("INNER")) {
            for (JsonNode conjunct : conjuncts) {
                step = conditions.filter(step, conjunct);
            }
        } else {
            step = type.equals("LEFT")
                    ? conditions.leftJoin(left.step(), right.step(), conjuncts)
                    : conditions.leftJoin(right.step(), left.step(), conjuncts);
        }
        return new Scope(step, columns);
    }
}
