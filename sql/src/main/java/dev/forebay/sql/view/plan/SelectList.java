package dev.forebay.sql.view.plan;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.model.table.Names;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a SELECT gives, with its stars spelled out. Its expressions are not bound yet. */
record SelectList(List<String> names, List<JsonNode> expressions, Map<String, JsonNode> aliases) {
    static SelectList of(JsonNode items, Scope scope) {
        SelectList list = new SelectList(new ArrayList<>(), new ArrayList<>(), new HashMap<>());
        for (JsonNode item : items) {
            if (Trees.classOf(item).equals("STAR")) {
                list.addStar(item, scope);
                continue;
            }
            String alias = item.path("alias").asText();
            List<String> parts = Trees.textsOf(item.path("column_names"));
            list.add(alias.isEmpty() && !parts.isEmpty() ? parts.get(parts.size() - 1) : alias, item);
            if (!alias.isEmpty()) {
                list.aliases.put(Names.fold(alias), item);
            }
        }
        return list;
    }

    /** A number in GROUP BY or ORDER BY stands for the item at that place. */
    JsonNode byPlace(JsonNode expression) {
        long place = Trees.wholeNumberOf(expression);
        return place > 0 ? expressions.get((int) place - 1) : expression;
    }

    /** In ORDER BY an alias comes before a column. */
    JsonNode byPlaceOrAlias(JsonNode expression) {
        List<String> parts = Trees.textsOf(expression.path("column_names"));
        return Optional.ofNullable(parts.size() == 1 ? aliases.get(Names.fold(parts.get(0))) : null)
                .orElseGet(() -> byPlace(expression));
    }

    private void addStar(JsonNode star, Scope scope) {
        String relation = star.path("relation_name").asText();
        List<String> qualifier = relation.isEmpty() ? List.of() : List.of(relation);
        List<Scope.Named> columns = scope.columns().stream()
                .filter(column -> column.isOf(qualifier))
                .toList();
        if (star.path("columns").asBoolean() || Trees.has(star, "expr") || columns.isEmpty()) {
            throw NotIncremental.having("COLUMNS, or * of a struct");
        }
        for (Scope.Named column : columns) {
            boolean excluded = Trees.textsOf(star.path("exclude_list")).stream().anyMatch(column::is)
                    || Trees.listOf(star.path("qualified_exclude_list")).stream()
                            .anyMatch(named -> names(named, column));
            if (!excluded) {
                add(
                        Trees.listOf(star.path("rename_list")).stream()
                                .filter(entry -> names(entry.path("key"), column))
                                .map(entry -> entry.path("value").asText())
                                .findFirst()
                                .orElse(column.name()),
                        Trees.listOf(star.path("replace_list")).stream()
                                .filter(entry -> column.is(entry.path("key").asText()))
                                .map(entry -> entry.path("value"))
                                .findFirst()
                                .orElse(Trees.column(column.var())));
            }
        }
    }

    private void add(String name, JsonNode expression) {
        names.add(name);
        expressions.add(expression);
    }

    private static boolean names(JsonNode qualified, Scope.Named column) {
        String table = qualified.path("table").asText();
        return column.is(qualified.path("column").asText()) && (table.isEmpty() || column.isOf(List.of(table)));
    }
}
