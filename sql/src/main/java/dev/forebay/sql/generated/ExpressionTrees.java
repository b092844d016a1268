package dev.forebay.sql.generated;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Names;
import dev.forebay.sql.duckdb.Session;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses expressions, and finds in them what does not follow from one row alone. */
final class ExpressionTrees {
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build();
    private static final String CHANGING = ", which can give another value each time";
    private static final Map<String, String> CLASSES = Map.of(
            "SUBQUERY",
            "a subquery",
            "WINDOW",
            "a window function",
            "STAR",
            "* or COLUMNS",
            "PARAMETER",
            "a parameter",
            "POSITIONAL_REFERENCE",
            "a column's number",
            "DEFAULT",
            "DEFAULT");

    /** Functions that DuckDB calls consistent, and words that it parses as columns. */
    private static final Pattern OF_THE_MOMENT =
            Pattern.compile("current_.+|localtime(stamp)?|(session_)?user|version|vector_type");

    /** Of DuckDB's functions, the macros and those that no generated column can call. Listing them is slow. */
    private @Nullable JsonNode functions;

    static JsonNode parse(String expression, Session session) {
        JsonNode parsed =
                read(session.queryText("SELECT json_serialize_sql(?::VARCHAR)", "SELECT (" + expression + ")"));
        if (parsed.path("error").asBoolean()) {
            throw new ForebayException(
                    ErrorCode.SYNTAX_ERROR, parsed.path("error_message").asText());
        }
        return parsed.path("statements")
                .path(0)
                .path("node")
                .path("select_list")
                .path(0);
    }

    /** Each name that may be a column's. In {@code name.upper()} DuckDB takes the column for a schema. */
    static List<String> namesIn(JsonNode tree) {
        List<String> names = new ArrayList<>();
        for (JsonNode node : nodesOf(tree)) {

            names.add(
                    node.has("column_names")
                            ? node.path("column_names").path(0).asText()
                            : node.path("schema").asText());
        }
        return names;
    }

    /** Names the first part that a generated column cannot have. */
    Optional<String> findForbidden(JsonNode tree, Predicate<String> isColumn, Session session) {
        return findForbidden(tree, isColumn, new HashSet<>(), session);
    }

    private Optional<String> findForbidden(
            JsonNode tree, Predicate<String> isColumn, Set<String> macrosSeen, Session session) {
        for (JsonNode node : nodesOf(tree)) {
            String kind = node.path("class").asText();
            String word = Names.fold(node.path("column_names").path(0).asText());
            Optional<String> found = kind.equals("FUNCTION")
                    ? findInCall(node, macrosSeen, session)
                    : Optional.ofNullable(CLASSES.get(kind));
            if (found.isPresent()) {
                return found;
            }
            if (OF_THE_MOMENT.matcher(word).matches() && !isColumn.test(word)) {
                return Optional.of(word + CHANGING);
            }
        }
        return Optional.empty();
    }

    private Optional<String> findInCall(JsonNode call, Set<String> macrosSeen, Session session) {
        String name = Names.fold(call.path("function_name").asText());
        if (OF_THE_MOMENT.matcher(name).matches()
                || (name.equals("age") && call.path("children").size() < 2)) {
            return Optional.of(name + "()" + CHANGING);
        }
        if (name.equals("unnest") || name.equals("unlist")) {
            return Optional.of(name + "(), which gives several rows");
        }
        boolean isNew = macrosSeen.add(name);
        for (JsonNode function : functions(session)) {
            if (!function.path(0).asText().equals(name)) {
                continue;
            }
            String kind = function.path(1).asText();
            if (!kind.equals("macro")) {
                return Optional.of(kind.equals("aggregate") ? "the aggregate " + name + "()" : name + "()" + CHANGING);
            }
            Optional<String> inside = isNew
                    ? findForbidden(parse(function.path(2).asText(), session), any -> false, macrosSeen, session)
                    : Optional.empty();
            if (inside.isPresent()) {
                return Optional.of(name + "(), since that uses " + inside.get());
            }
        }
        return Optional.empty();
    }

    private synchronized JsonNode functions(Session session) {
        if (functions == null) {
            functions = read(session.queryText(
                    "SELECT to_json(list(DISTINCT [function_name, function_type, macro_definition])) FROM duckdb_functions()"
                            + " WHERE function_type IN ('aggregate', 'macro') OR (function_type = 'scalar' AND stability <> ?)",
                    "CONSISTENT"));
        }
        return functions;
    }

    /** The expressions in it, each before its parts. */
    private static List<JsonNode> nodesOf(JsonNode tree) {
        List<JsonNode> nodes = new ArrayList<>(tree.has("class") ? List.of(tree) : List.of());
        tree.forEach(child -> nodes.addAll(nodesOf(child)));
        return nodes;
    }

    private static JsonNode read(String json) {
        try {
            return JSON.readTree(json);
        } catch (JsonProcessingException unreadable) {
            throw new ForebayException(ErrorCode.LIMIT_EXCEEDED, "The expression is too deep", unreadable);
        }
    }
}
