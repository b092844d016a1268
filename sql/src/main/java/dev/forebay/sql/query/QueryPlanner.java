package dev.forebay.sql.query;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableName;
import dev.forebay.model.table.TableSpec;
import dev.forebay.model.value.Micros;
import dev.forebay.model.value.Times;
import dev.forebay.model.value.VectorValues;
import dev.forebay.sql.duckdb.DuckDatabase;
import dev.forebay.sql.duckdb.DuckErrors;
import dev.forebay.sql.duckdb.Literals;
import dev.forebay.sql.duckdb.Run;
import dev.forebay.sql.duckdb.Session;
import dev.forebay.sql.duckdb.Variables;
import dev.forebay.sql.query.QueryTree.TableReference;
import dev.forebay.sql.syntax.AtClauses;
import dev.forebay.sql.syntax.PivotLists;
import dev.forebay.sql.syntax.ResultColumn;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Admits a user's query and works out what it reads. DuckDB pushes nothing into an Arrow stream, so the query is first
 * optimized over empty tables of the same shape, in a database that reaches no file, and pruning follows that plan.
 */
public final class QueryPlanner {
    private static final int MAX_TREE_DEPTH = 600;
    private static final int MAX_TREE_TOKENS = 2_000_000;

    private static final ObjectMapper JSON = new ObjectMapper(JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_TREE_DEPTH)
                    .maxTokenCount(MAX_TREE_TOKENS)
                    .build())
            .build());

    private final DuckDatabase database;
    private final Relations relations;
    private final QueryRunner runner;
    private final RecentPlans recent = new RecentPlans();

    public QueryPlanner(DuckDatabase database, Catalog catalog, TableSources sources, QueryRunner runner) {
        this(database, new Relations(catalog, sources, Optional.empty(), Optional.empty()), runner);
    }

    private QueryPlanner(DuckDatabase database, Relations relations, QueryRunner runner) {
        this.database = database;
        this.relations = relations;
        this.runner = runner;
    }

    /** A planner whose queries read their tables as the edit found them. */
    public QueryPlanner within(StartedEdit edit) {
        return new QueryPlanner(database, relations.within(edit), runner);
    }

    /** A planner whose queries can name these rows. */
    public QueryPlanner beside(GivenRows rows) {
        return new QueryPlanner(database, relations.beside(rows), runner);
    }

    public PlannedQuery plan(String sql, Run run) {
        return recent.find(sql)
                .filter(known -> run.parameters().isEmpty()
                        && resolve(known.references(), new AtClauses(sql), run).equals(known.resolved()))
                .map(RecentPlans.Known::plan)
                .orElseGet(() -> plan(sql, false, run));
    }

    /** Plans the query of the rows that an UPDATE or a DELETE picks. Within an edit, its target has row ids. */
    public PlannedQuery planPicking(String sql, Run run) {
        return plan(sql, true, run);
    }

    /** The names of the relations that a query reads, without looking them up. A PIVOT may hide them. */
    public List<TableName> namesIn(String sql, Run run) {
        try (Session session = database.connect(run)) {
            return parse(new AtClauses(sql).sqlWithout(), session).stream()
                    .flatMap(parsed -> new QueryTree(parsed).tables().stream())
                    .map(TableReference::name)
                    .toList();
        }
    }

    /** Admits a query whose parameters have no values yet, and lends it to {@code inspection}. */
    public <T> T inspect(String sql, Run run, Function<UnboundQuery, T> inspection) {
        AtClauses clauses = new AtClauses(sql);
        try (Session session = database.connect(run)) {
            QueryTree tree = new QueryTree(
                    parse(clauses.sqlWithout(), session)
                            .orElseThrow(
                                    () -> new ForebayException(
                                            ErrorCode.UNSUPPORTED,
                                            "PIVOT in a prepared statement with parameters needs its values listed: ON column IN ('a', 'b')")));
            // A table has the same columns at any time.
            Map<TableReference, Relation> resolved =
                    relations.resolve(tree.tables(), clauses, run.caller(), time -> Instant.EPOCH);
            QueryNames names =
                    new QueryNames(clauses.sqlWithout(), tree, reference -> requireNonNull(resolved.get(reference)));
            names.relations().forEach(named -> session.execute(createEmpty(named)));
            return inspection.apply(new UnboundQuery(session, names.sql()));
        }
    }

    private PlannedQuery plan(String sql, boolean picking, Run run) {
        AtClauses clauses = new AtClauses(sql);
        try (Session session = database.connect(run)) {
            Optional<JsonNode> parsed = parse(clauses.sqlWithout(), session);
            if (parsed.isPresent()) {
                QueryTree tree = new QueryTree(parsed.get());
                Map<TableReference, Relation> resolved = resolve(tree.tables(), clauses, run);
                if (picking) {
                    new PickingTree(parsed.get()).admit(resolved);
                }
                PlannedQuery query = plan(
                        new QueryNames(
                                clauses.sqlWithout(), tree, reference -> requireNonNull(resolved.get(reference))),
                        tree,
                        session);
                if (!picking && run.parameters().isEmpty() && !QueryClock.isReadBy(tree.calls())) {
                    recent.keep(sql, new RecentPlans.Known(tree.tables(), resolved, query));
                }
                return query;
            }
        }
        return plan(
                PivotLists.complete(sql, values -> pivotLiterals(values, run))
                        .orElseThrow(() -> new ForebayException(
                                ErrorCode.UNSUPPORTED,
                                "PIVOT inside another query needs its values listed: ON column IN ('a', 'b')")),
                picking,
                run);
    }

    public Instant evaluateTime(String expression, Run run) {
        PlannedQuery query = plan("SELECT CAST((" + expression + "\n) AS TIMESTAMPTZ)", run);
        try (QueryResult result = runner.open(query, Output.of(query), run)) {
            Object time = result.next() && result.batch().getRowCount() == 1
                    ? VectorValues.read(result.batch().getVector(0), ColumnType.Scalar.TIMESTAMPTZ, 0)
                    : null;
            if (time == null) {
                throw new ForebayException(
                        ErrorCode.INVALID_ARGUMENT, "The time " + expression + " must be one value that is not NULL");
            }
            // '-infinity' is earlier than a count of microseconds can be worked with, and than any change.
            return Collections.max(List.of((Instant) time, Micros.toInstant(Times.MIN_MICROS)));
        }
    }

    /** Also checks that the run's caller may read them. */
    private Map<TableReference, Relation> resolve(List<TableReference> references, AtClauses clauses, Run run) {
        return relations.resolve(references, clauses, run.caller(), time -> evaluateTime(time, run));
    }

    private PlannedQuery plan(QueryNames names, QueryTree tree, Session session) {
        Optional<List<String>> clock = QueryClock.fix(tree.calls(), Instant.now());
        List<String> prelude = new ArrayList<>(clock.orElse(List.of()));
        if (tree.calls().contains("error/1")) {
            prelude.add(DuckErrors.wrapErrorFunction());
        }
        prelude.forEach(session::execute);
        names.relations().forEach(named -> session.execute(createEmpty(named)));
        session.bindParameters();
        String sql = Variables.inPlaceOfParameters(names.sql());
        List<ResultColumn> columns = session.describe(sql);
        Optional<OptimizedPlan> plan = names.relations().isEmpty() ? Optional.empty() : optimize(sql, session);
        List<Input> inputs = names.relations().stream()
                .map(named -> plan.map(
                                known -> known.inputOf(named, clock.isPresent()).withImpliedFilters())
                        .orElseGet(() -> Input.whole(named.name(), named.relation())))
                .toList();
        boolean aggregates = plan.filter(OptimizedPlan::aggregates).isPresent();
        return new PlannedQuery(prelude, sql, tree.shape(aggregates), inputs, columns);
    }

    /** Empty for a query that DuckDB makes into several statements, as it does to find the columns of a PIVOT. */
    private Optional<JsonNode> parse(String sql, Session session) {
        JsonNode parsed;
        try {
            parsed = JSON.readTree(session.queryText(
                    "SELECT json_serialize_sql(?::VARCHAR, skip_null := true, skip_empty := true)", sql));
        } catch (StreamConstraintsException pastLimit) {
            throw tooLarge();
        } catch (JsonProcessingException unreadable) {
            throw ForebayException.from(unreadable);
        }
        String message = parsed.path("error_message").asText();
        if (message.startsWith("Only SELECT")) {
            return Optional.empty();
        }
        if (message.startsWith("Max expression depth") || message.startsWith("memory exhausted")) {
            throw tooLarge();
        }
        if (parsed.path("error").asBoolean()) {
            throw new ForebayException(ErrorCode.SYNTAX_ERROR, message);
        }
        if (parsed.path("statements").size() != 1) {
            throw new ForebayException(ErrorCode.SYNTAX_ERROR, "Send one statement at a time");
        }
        return Optional.of(parsed.path("statements").path(0));
    }

    private List<String> pivotLiterals(String valuesSql, Run run) {
        PlannedQuery query = plan(valuesSql + " LIMIT " + (TableSpec.MAX_COLUMNS + 1), run);
        List<String> literals = new ArrayList<>();
        try (QueryResult values = runner.open(query, Output.of(query), run)) {
            while (values.next()) {
                for (int row = 0; row < values.batch().getRowCount(); row++) {
                    literals.add(Literals.text(
                            values.batch().getVector(0).getObject(row).toString()));
                }
            }
        }
        if (literals.isEmpty() || literals.size() > TableSpec.MAX_COLUMNS) {
            throw new ForebayException(
                    ErrorCode.QUERY_FAILED,
                    "A PIVOT column with no IN list must have 1 to " + TableSpec.MAX_COLUMNS + " distinct values");
        }
        return literals;
    }

    private static ForebayException tooLarge() {
        return new ForebayException(
                ErrorCode.LIMIT_EXCEEDED, "The query is too large, or its expressions and joins are too deep");
    }

    /** Empty for the few plans that DuckDB cannot write out. */
    private Optional<OptimizedPlan> optimize(String sql, Session session) {
        try {
            JsonNode plans = JSON.readTree(session.queryText(
                    "SELECT json_serialize_plan(?::VARCHAR, optimize := true, skip_null := true)", sql));
            return Optional.ofNullable(plans.path("plans").get(0)).map(OptimizedPlan::new);
        } catch (JsonProcessingException unreadable) {
            return Optional.empty();
        }
    }

    private static String createEmpty(QueryNames.Named named) {
        return named.relation().columns().stream()
                .map(column -> Names.quote(column.name()) + " " + column.type())
                .collect(Collectors.joining(", ", "CREATE TEMP TABLE " + Names.quote(named.name()) + " (", ")"));
    }
}
