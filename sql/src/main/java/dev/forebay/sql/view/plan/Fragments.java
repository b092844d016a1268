package dev.forebay.sql.view.plan;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import dev.forebay.sql.duckdb.Session;
import dev.forebay.sql.syntax.ResultColumn;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Has DuckDB parse a view's query, and spell and type the pieces that it is cut into. It also names their results. */
final class Fragments {
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build();
    private static final String SELECT = "SELECT ";

    private final Session session;
    private final JsonNode template;
    private final Map<String, Var> vars = new HashMap<>();

    Fragments(Session session) {
        this.session = session;
        template = serialized("SELECT 1");
    }

    JsonNode parse(String query) {
        JsonNode parsed = serialized(query);
        if (parsed.path("error").asBoolean()) {
            throw NotIncremental.having("PIVOT");
        }
        return parsed.path("statements").path(0).path("node");
    }

    Var newVar(ColumnType type, String sqlType) {
        Var var = new Var(Var.PREFIX + vars.size(), type, sqlType);
        vars.put(var.name(), var);
        return var;
    }

    /** The var that a bound expression is, if it is no more than that. */
    Optional<Var> varOf(JsonNode bound) {
        JsonNode names = bound.path("column_names");
        return Optional.ofNullable(names.size() == 1 ? vars.get(names.path(0).asText()) : null);
    }

    Set<Var> readsOf(JsonNode bound) {
        return Trees.find(bound, node -> Trees.classOf(node).equals("COLUMN_REF"))
                .map(node -> node.path("column_names").path(0).asText())
                .filter(vars::containsKey)
                .map(name -> requireNonNull(vars.get(name)))
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    Step.Expression spell(JsonNode bound) {
        ObjectNode query = template.deepCopy();
        ((ObjectNode) query.path("statements").path(0).path("node"))
                .putArray("select_list")
                .add(bound);
        String sql = session.queryText("SELECT json_deserialize_sql(?::JSON)", query.toString());
        return new Step.Expression("(" + sql.substring(SELECT.length()) + ")", readsOf(bound));
    }

    /** A step that also has the value of a bound expression. */
    Step.Relation compute(Step input, JsonNode bound) {
        Optional<Var> plain = varOf(bound);
        if (plain.isPresent()) {
            return new Step.Relation(input, List.of(plain.get()));
        }
        Step.Expression value = spell(bound);
        boolean isNull = Trees.classOf(bound).equals("CONSTANT")
                && bound.path("value").path("is_null").asBoolean();
        Var target = isNull ? newVar(ColumnType.Scalar.INTEGER, Var.UNTYPED) : varFor(value);
        return new Step.Relation(new Step.Compute(input, target, value), List.of(target));
    }

    Step.Relation compute(Step input, Step.Expression value) {
        Var target = varFor(value);
        return new Step.Relation(new Step.Compute(input, target, value), List.of(target));
    }

    /** A step that also has a var's value in another's type. */
    Step.Relation cast(Step input, Var var, Var like) {
        return var.type().equals(like.type()) && var.sqlType().equals(like.sqlType())
                ? new Step.Relation(input, List.of(var))
                : compute(
                        input,
                        new Step.Expression("CAST(%s AS %s)".formatted(var.name(), like.sqlType()), Set.of(var)));
    }

    /** A new var of an expression's type. */
    Var varFor(Step.Expression value) {
        return varFor(SELECT + value.sql() + from(value.reads()));
    }

    /** A new var of the type that a union gives these. */
    Var unionOf(List<Var> sides) {
        return varFor(
                sides.stream().map(var -> SELECT + var.declaredAs("NULL")).collect(Collectors.joining(" UNION ALL ")));
    }

    /** Whether an expression that binds by itself gives one value for many rows, as a macro over an aggregate does. */
    boolean aggregates(Step.Expression value) {
        String query = SELECT + value.sql() + from(value.reads());
        session.describe(query);
        try {
            session.describe(query + " GROUP BY 1");
            return false;
        } catch (ForebayException refused) {
            if (refused.code() != ErrorCode.QUERY_FAILED) {
                throw refused;
            }
            return true;
        }
    }

    private Var varFor(String query) {
        ResultColumn column = session.describe(query).get(0);
        return newVar(column.type(), column.sqlType());
    }

    private static String from(Collection<Var> reads) {
        return reads.isEmpty()
                ? ""
                : reads.stream()
                        .map(var -> var.declaredAs("NULL"))
                        .collect(Collectors.joining(", ", " FROM (SELECT ", ")"));
    }

    private JsonNode serialized(String query) {
        try {
            return JSON.readTree(session.queryText("SELECT json_serialize_sql(?::VARCHAR)", query));
        } catch (JsonProcessingException unreadable) {
            throw ForebayException.from(unreadable);
        }
    }
}
