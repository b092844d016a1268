package dev.forebay.sql.view.plan;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.model.table.Names;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Puts vars in the place of an expression's names, and refuses what does not follow from one row alone. DuckDB has bound
 * the whole query before, so its names are known to be sound.
 */
final class Binder {
    private static final Pattern TAKES_LAMBDA = Pattern.compile("((list|array)_)?(transform|apply|filter|reduce)");
    private static final Pattern READS_CLOCK =
            Pattern.compile("now|today|ago|age/1|(get_)?current_(date|time|timestamp)"
                    + "|(current_)?localtime(stamp)?|transaction_timestamp|pg_.*_time");
    private static final Pattern CHANGES = Pattern.compile("random|setseed|uuid|uuidv[47]|gen_random_uuid|stats|error");
    private static final Pattern GIVES_ROWS =
            Pattern.compile("unnest|unlist|generate_subscripts|regexp_split_to_table");

    private final Scope scope;
    private final Map<String, JsonNode> aliases;
    private final Function<JsonNode, Optional<JsonNode>> special;
    private final Set<String> expanding = new HashSet<>();

    /**
     * @param aliases the select list's expressions, by their folded names
     * @param special may give the bound form of any node, before the rules here are tried
     */
    Binder(Scope scope, Map<String, JsonNode> aliases, Function<JsonNode, Optional<JsonNode>> special) {
        this.scope = scope;
        this.aliases = aliases;
        this.special = special;
    }

    Binder(Scope scope, Map<String, JsonNode> aliases) {
        this(scope, aliases, node -> Optional.empty());
    }

    /** Two expressions that mean the same by their spelling are equal once they are bound. */
    JsonNode bind(JsonNode expression) {
        return ((ObjectNode) bind(expression, Set.of())).put("alias", "");
    }

    private JsonNode bind(JsonNode node, Set<String> parameters) {
        String kind = Trees.classOf(node);
        List<String> parts = Trees.textsOf(node.path("column_names"));
        if (!parts.isEmpty() && parameters.contains(Names.fold(parts.get(0)))) {
            return withBoundFields(node, parameters);
        }
        boolean usesParameter = !parameters.isEmpty()
                && Trees.find(
                                node,
                                inner -> parameters.contains(Names.fold(
                                        inner.path("column_names").path(0).asText())))
                        .findAny()
                        .isPresent();
        Optional<JsonNode> given = kind.isEmpty() || usesParameter ? Optional.empty() : special.apply(node);
        if (given.isPresent()) {
            return named(given.get(), node);
        }
        return switch (kind) {
            case "COLUMN_REF" -> named(column(parts), node);
            case "FUNCTION" -> function(node, parameters);
            // DuckDB would spell it as a decimal.
            case "CONSTANT" ->
                node.path("value").path("type").path("id").asText().equals("DOUBLE")
                        ? named(
                                Trees.castToDouble(((ObjectNode) withBoundFields(node, parameters)).put("alias", "")),
                                node)
                        : withBoundFields(node, parameters);
            case "SUBQUERY" -> throw NotIncremental.having("a subquery in an expression; write it as a join");
            case "WINDOW" ->
                throw NotIncremental.having(
                        "the window function " + node.path("function_name").asText()
                                + "; only one row_number() that is asked to be 1 can be kept");
            case "STAR" -> throw NotIncremental.having("* or COLUMNS inside an expression");
            case "COLLATE" -> throw NotIncremental.having("COLLATE");
            case "POSITIONAL_REFERENCE" -> throw NotIncremental.having("a column that is named by its position");
            default -> withBoundFields(node, parameters);
        };
    }

    private JsonNode column(List<String> parts) {
        String first = Names.fold(parts.get(0));
        if (first.startsWith(Var.PREFIX)) {
            return Trees.column(parts);
        }
        return scope.resolve(parts)
                .or(() -> parts.size() == 1 ? alias(first) : Optional.empty())
                .orElseThrow(() -> {
                    refuseUnlessOfRow(Names.fold(parts.get(parts.size() - 1)));
                    return NotIncremental.having("'" + String.join(".", parts) + "', which is no plain column");
                });
    }

    /** The bound expression of the select list that has this name. */
    Optional<JsonNode> alias(String name) {
        String folded = Names.fold(name);
        JsonNode expression = aliases.get(folded);
        if (expression == null || !expanding.add(folded)) {
            return Optional.empty();
        }
        try {
            return Optional.of(bind(expression));
        } finally {
            expanding.remove(folded);
        }
    }

    private JsonNode function(JsonNode call, Set<String> parameters) {
        ObjectNode plain = withoutDot(call);
        String name = Names.fold(plain.path("function_name").asText());
        refuseUnlessOfRow(name);
        refuseUnlessOfRow(name + "/" + plain.path("children").size());
        List<JsonNode> arguments = Trees.listOf(plain.remove("children"));
        ObjectNode bound = ((ObjectNode) withBoundFields(plain, parameters)).put("function_name", name);
        ArrayNode children = bound.putArray("children");
        for (JsonNode argument : arguments) {
            if (Trees.classOf(argument).equals("LAMBDA")
                    && TAKES_LAMBDA.matcher(name).matches()) {
                Set<String> inner = new HashSet<>(parameters);
                Trees.find(argument.path("lhs"), part -> part.has("column_names"))
                        .forEach(part -> inner.add(
                                Names.fold(part.path("column_names").path(0).asText())));
                children.add(withBoundFields(argument, inner));
            } else {
                ObjectNode child = (ObjectNode) bind(argument, parameters);
                List<String> parts = Trees.textsOf(argument.path("column_names"));
                boolean namesField = name.startsWith("struct_")
                        && child.path("alias").asText().isEmpty()
                        && !parts.isEmpty();
                children.add(
                        namesField && name.equals("struct_pack")
                                ? child.put("alias", parts.get(parts.size() - 1))
                                : child);
            }
        }
        return bound;
    }

    /** {@code t.c.lower()} is {@code lower(t.c)}. */
    private ObjectNode withoutDot(JsonNode call) {
        ObjectNode copy = call.deepCopy();
        List<String> before = Stream.of("catalog", "schema")
                .map(part -> call.path(part).asText())
                .filter(part -> !part.isEmpty())
                .toList();
        if (!before.isEmpty() && !before.get(before.size() - 1).equalsIgnoreCase("main")) {
            ((ArrayNode) copy.path("children")).insert(0, Trees.column(before));
            copy.put("catalog", "").put("schema", "");
        }
        return copy;
    }

    private JsonNode withBoundFields(JsonNode node, Set<String> parameters) {
        if (node.isArray()) {
            ArrayNode elements = Trees.NODES.arrayNode();
            node.forEach(element -> elements.add(bind(element, parameters)));
            return elements;
        }
        if (!node.isObject()) {
            return node;
        }
        ObjectNode copy = Trees.NODES.objectNode();
        node.properties().stream()
                .filter(field -> !field.getKey().equals("query_location"))
                .forEach(field -> copy.set(
                        field.getKey(),
                        field.getKey().matches("cast_type|value")
                                ? withoutPlaces(field.getValue())
                                : bind(field.getValue(), parameters)));
        return copy;
    }

    private static JsonNode withoutPlaces(JsonNode node) {
        JsonNode copy = node.deepCopy();
        copy.findParents("query_location").forEach(parent -> ((ObjectNode) parent).remove("query_location"));
        return copy;
    }

    /** An argument's alias is its name. */
    private static JsonNode named(JsonNode bound, JsonNode like) {
        return bound.<ObjectNode>deepCopy().put("alias", like.path("alias").asText());
    }

    private static void refuseUnlessOfRow(String name) {
        String shown = name.replaceFirst("/\\d+$", "");
        if (READS_CLOCK.matcher(name).matches() || CHANGES.matcher(name).matches()) {
            throw NotIncremental.having(shown + ", whose value can change while no row does");
        }
        if (GIVES_ROWS.matcher(name).matches()) {
            throw NotIncremental.having(shown + ", which makes several rows of one");
        }
    }
}
