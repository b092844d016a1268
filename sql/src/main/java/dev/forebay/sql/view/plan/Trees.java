package dev.forebay.sql.view.plan;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Reads and makes the nodes of DuckDB's parse trees. */
final class Trees {
    static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    private Trees() {}

    static String classOf(JsonNode node) {
        return node.path("class").asText();
    }

    static String typeOf(JsonNode node) {
        return node.path("type").asText();
    }

    static boolean has(JsonNode node, String field) {
        JsonNode value = node.path(field);
        return !value.isMissingNode() && !value.isNull() && !(value.isArray() && value.isEmpty());
    }

    static List<JsonNode> listOf(JsonNode array) {
        List<JsonNode> elements = new ArrayList<>();
        array.forEach(elements::add);
        return elements;
    }

    static List<String> textsOf(JsonNode array) {
        return listOf(array).stream().map(JsonNode::asText).toList();
    }

    static Stream<JsonNode> find(JsonNode root, Predicate<JsonNode> wanted) {
        return root.isObject() && wanted.test(root)
                ? Stream.of(root)
                : listOf(root).stream().flatMap(child -> find(child, wanted));
    }

    static List<JsonNode> conjunctsOf(JsonNode condition) {
        return typeOf(condition).equals("CONJUNCTION_AND")
                ? listOf(condition.path("children")).stream()
                        .flatMap(part -> conjunctsOf(part).stream())
                        .toList()
                : List.of(condition);
    }

    static ObjectNode column(List<String> names) {
        ObjectNode node = expression("COLUMN_REF", "COLUMN_REF");
        ArrayNode parts = node.putArray("column_names");
        names.forEach(parts::add);
        return node;
    }

    static ObjectNode column(Var var) {
        return column(List.of(var.name()));
    }

    static ObjectNode equal(JsonNode left, JsonNode right) {
        ObjectNode node = expression("COMPARISON", "COMPARE_EQUAL");
        node.set("left", left);
        return node.set("right", right);
    }

    static ObjectNode castToDouble(JsonNode value) {
        ObjectNode node = expression("CAST", "OPERATOR_CAST").put("try_cast", false);
        node.putObject("cast_type").put("id", "DOUBLE");
        return node.set("child", value);
    }

    /** 0 for any other node. */
    static long wholeNumberOf(JsonNode node) {
        JsonNode value = node.path("value");
        boolean isInteger = value.path("type").path("id").asText().matches("INTEGER|BIGINT");
        return classOf(node).equals("CONSTANT") && isInteger
                ? value.path("value").asLong()
                : 0;
    }

    private static ObjectNode expression(String kind, String type) {
        return NODES.objectNode().put("class", kind).put("type", type).put("alias", "");
    }
}
