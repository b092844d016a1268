package dev.forebay.sql.query;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableName;
import dev.forebay.sql.syntax.AtClauses;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** What a query names, found in DuckDB's parse tree of it. Whatever a user must not reach is refused on the way. */
final class QueryTree {
    private static final int MAX_RELATIONS = 256;
    private static final Set<String> TABLE_FUNCTIONS = new TreeSet<>(
            List.of("generate_series", "json_each", "json_tree", "range", "repeat", "repeat_row", "unnest"));
    /** Functions that show or change the engine's own state, bind SQL of their own, or cannot be interrupted. */
    private static final Pattern HIDDEN_FUNCTIONS =
            Pattern.compile("current_(setting|query.*|connection_id|transaction_id)"
                    + "|txid_current|getvariable|nextval|currval|write_log|sleep_ms|pg_sleep|pg_get_.*|format_type|get_block_size"
                    + "|json_(de)?serialize_.*");

    private final List<TableReference> tables = new ArrayList<>();
    private final List<QualifiedColumn> qualifiedColumns = new ArrayList<>();
    private final Set<String> commonTables = new HashSet<>();
    private final Set<String> calls = new HashSet<>();
    private int relations;
    private boolean unites;
    private boolean orders;

    /** {@code database} and {@code alias} are empty where the query gives none. */
    record TableReference(String database, String table, String alias, long byteOffset) {
        TableName name() {
            return database.isEmpty() ? TableName.of(table) : new TableName(database, table);
        }
    }

    /** A column that may be written as {@code database.table.column}. */
    record QualifiedColumn(TableName table, long byteOffset) {}

    QueryTree(JsonNode statement) {
        visit(statement, Set.of());
    }

    /** DuckDB ignores the case of ASCII letters only. */
    static String foldAscii(String name) {
        StringBuilder folded = new StringBuilder(name.length());
        name.chars().forEach(letter -> folded.append((char) (letter < 128 ? Character.toLowerCase(letter) : letter)));
        return folded.toString();
    }

    /** Every reference to a relation that is no CTE. */
    List<TableReference> tables() {
        return tables;
    }

    List<QualifiedColumn> qualifiedColumns() {
        return qualifiedColumns;
    }

    /** The names of the query's CTEs, folded. */
    Set<String> commonTables() {
        return commonTables;
    }

    /**
     * The names of its functions, and of its bare columns, since {@code current_date} looks like one. Folded. A function
     * is also there with the count of the arguments in its brackets, as in {@code age/1}.
     */
    Set<String> calls() {
        return calls;
    }

    QueryShape shape(boolean aggregates) {
        return new QueryShape(unites, unites || orders, aggregates);
    }

    private void visit(JsonNode node, Set<String> outerScope) {
        if (!node.isObject()) {
            node.forEach(element -> visit(element, outerScope));
            return;
        }
        Set<String> scope = outerScope;
        for (JsonNode common : node.path("cte_map").path("map")) {
            countRelation();
            visit(common.path("value"), scope);
            scope = with(scope, common.path("key").asText());
        }
        inspect(node, scope);
        boolean recursive = node.path("type").asText().equals("RECURSIVE_CTE_NODE");
        for (Map.Entry<String, JsonNode> field : node.properties()) {
            if (recursive && field.getKey().equals("right")) {
                visit(field.getValue(), with(scope, node.path("cte_name").asText()));
            } else if (!field.getKey().equals("cte_map")) {
                visit(field.getValue(), scope);
            }
        }
    }

    private void inspect(JsonNode node, Set<String> scope) {
        unites |= node.path("setop_type").asText().startsWith("UNION")
                || node.path("type").asText().equals("RECURSIVE_CTE_NODE");
        orders |= !node.path("orders").isEmpty();
        switch (node.path("type").asText()) {
            case "BASE_TABLE" -> addTable(node, scope);
            case "TABLE_FUNCTION" ->
                checkTableFunction(
                        foldAscii(node.path("function").path("function_name").asText()));
            case "FUNCTION" -> addFunction(node);
            case "COLUMN_REF" -> addColumn(node);
            case "VALUE_PARAMETER" -> {
                if (!node.path("identifier").asText().matches("\\d+")) {
                    throw new ForebayException(
                            ErrorCode.UNSUPPORTED, "Named parameters are not supported; write ? or $1");
                }
            }
            case "SHOW_REF" -> {
                if (!node.has("query")) {
                    throw new ForebayException(ErrorCode.UNSUPPORTED, "SHOW inside a query is not supported");
                }
            }
            default -> {}
        }
    }

    private void addTable(JsonNode node, Set<String> scope) {
        countRelation();
        String database = node.path("schema_name").asText();
        String table = node.path("table_name").asText();
        if (node.has("at_clause")) {
            throw AtClauses.malformed();
        }
        if (node.has("catalog_name")) {
            throw new ForebayException(
                    ErrorCode.NOT_FOUND,
                    "Table %s.%s.%s does not exist; write table or database.table"
                            .formatted(node.path("catalog_name").asText(), database, table));
        }
        boolean common = scope.contains(foldAscii(table)) && (database.isEmpty() || database.equals("recurring"));
        if (!common) {
            tables.add(new TableReference(
                    database,
                    table,
                    node.path("alias").asText(),
                    node.path("query_location").asLong()));
        }
    }

    private void checkTableFunction(String name) {
        countRelation();
        if (!TABLE_FUNCTIONS.contains(name)) {
            throw new ForebayException(
                    ErrorCode.FORBIDDEN,
                    "The table function %s is not allowed: a query reaches no file, URL or setting. It can use %s"
                            .formatted(name, String.join(", ", TABLE_FUNCTIONS)));
        }
    }

    private void addFunction(JsonNode node) {
        String name = foldAscii(node.path("function_name").asText());
        if (HIDDEN_FUNCTIONS.matcher(name).matches()) {
            throw new ForebayException(ErrorCode.FORBIDDEN, "The function " + name + " is not allowed");
        }
        calls.add(name);
        calls.add(name + "/" + node.path("children").size());
    }

    private void addColumn(JsonNode node) {
        JsonNode parts = node.path("column_names");
        calls.add(foldAscii(parts.path(parts.size() - 1).asText()));
        if (parts.size() > 2) {
            TableName table =
                    new TableName(parts.path(0).asText(), parts.path(1).asText());
            qualifiedColumns.add(
                    new QualifiedColumn(table, node.path("query_location").asLong()));
        }
    }

    private void countRelation() {
        if (++relations > MAX_RELATIONS) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A query can name tables, CTEs and table functions at most " + MAX_RELATIONS + " times");
        }
    }

    private Set<String> with(Set<String> scope, String name) {
        commonTables.add(foldAscii(name));
        Set<String> wider = new HashSet<>(scope);
        wider.add(foldAscii(name));
        return wider;
    }
}
