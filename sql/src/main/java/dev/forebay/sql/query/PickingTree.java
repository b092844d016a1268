package dev.forebay.sql.query;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.sql.query.QueryTree.TableReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** DuckDB's parse tree of the query by which an UPDATE or a DELETE picks its rows. Its first table is the target. */
final class PickingTree {
    private static final Set<String> ROW_MAKERS =
            Set.of("unnest", "unlist", "generate_subscripts", "regexp_split_to_table");

    private final JsonNode select;

    PickingTree(JsonNode statement) {
        this.select = statement.path("node");
    }

    /** Refuses what would not give one new row for one old one, and gives the target of an edit its row ids. */
    void admit(Map<TableReference, Relation> relations) {
        expressions(select.path("select_list")).forEach(PickingTree::refuseRowMaker);
        JsonNode first = select.path("from_table");
        while (first.has("left")) {
            first = first.path("left");
        }
        long offset = first.path("query_location").asLong();
        relations.replaceAll((reference, relation) -> reference.byteOffset() == offset
                        && relation instanceof TableView view
                        && view.moment() instanceof Moment.Pinned
                ? withRowIds(view, reference)
                : relation);
    }

    /** An expression over the whole row would take in its id, and so give another value than the user means. */
    private TableView withRowIds(TableView target, TableReference reference) {
        String alias = reference.alias().isEmpty() ? reference.table() : reference.alias();
        boolean aliasIsColumn = target.table().findColumn(alias).isPresent();
        boolean wholeRow = Stream.of("select_list", "where_clause")
                .flatMap(part -> expressions(select.path(part)))
                .anyMatch(node ->
                        node.path("class").asText().equals("STAR") || (!aliasIsColumn && isBareName(node, alias)));
        if (wholeRow) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED,
                    "COLUMNS, * and the whole row as a value are not supported in an UPDATE or a DELETE of append table %s; name its columns"
                            .formatted(target.table().name()));
        }
        return new TableView(target.table(), target.kind(), target.moment(), true);
    }

    private static boolean isBareName(JsonNode node, String name) {
        JsonNode parts = node.path("column_names");
        return parts.size() == 1 && parts.path(0).asText().equalsIgnoreCase(name);
    }

    private static void refuseRowMaker(JsonNode node) {
        String name = QueryTree.foldAscii(node.path("function_name").asText());
        if (ROW_MAKERS.contains(name)) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "Each expression after SET must give one value, but " + name + " gives rows");
        }
    }

    /** A node and all below it, but for subqueries. */
    private static Stream<JsonNode> expressions(JsonNode root) {
        List<JsonNode> nodes = new ArrayList<>(List.of(root));
        for (int i = 0; i < nodes.size(); i++) {
            JsonNode subquery = nodes.get(i).path("subquery");
            for (JsonNode child : nodes.get(i)) {
                if (child.isContainerNode() && !child.equals(subquery)) {
                    nodes.add(child);
                }
            }
        }
        return nodes.stream();
    }
}
