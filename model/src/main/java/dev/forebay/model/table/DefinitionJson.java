package dev.forebay.model.table;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A table definition as JSON: the form that the catalog stores and that clients receive. */
public final class DefinitionJson {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    private DefinitionJson() {}

    public static ObjectNode write(TableDefinition table) {
        ObjectNode json = NODES.objectNode()
                .put("id", table.id().value())
                .put("database", table.name().database())
                .put("table", table.name().table())
                .put("schemaVersion", table.schemaVersion());
        ArrayNode columns = json.putArray("columns");
        for (Column column : table.columns()) {
            columns.addObject()
                    .put("id", column.id())
                    .put("name", column.name())
                    .put("lakeName", column.lakeName())
                    .put("nullable", column.nullable())
                    .set("type", writeType(column.type()));
        }
        ArrayNode key = json.putArray("primaryKey");
        table.primaryKey().forEach(column -> key.add(column.id()));
        ArrayNode partition = json.putArray("partitionedBy");
        table.partitionColumns().forEach(column -> partition.add(column.id()));
        table.options().given().forEach(json.putObject("options")::put);
        return json;
    }

    public static TableDefinition read(JsonNode json) {
        Map<Integer, Column> columns = new LinkedHashMap<>();
        for (JsonNode column : json.required("columns")) {
            int id = column.required("id").asInt();
            columns.put(
                    id,
                    new Column(
                            id,
                            column.required("name").asText(),
                            column.required("lakeName").asText(),
                            readType(column.required("type")),
                            column.required("nullable").asBoolean()));
        }
        Map<String, String> options = new TreeMap<>();
        json.required("options")
                .properties()
                .forEach(
                        option -> options.put(option.getKey(), option.getValue().asText()));
        return new TableDefinition(
                new TableId(json.required("id").asLong()),
                new TableName(
                        json.required("database").asText(),
                        json.required("table").asText()),
                json.required("schemaVersion").asInt(),
                List.copyOf(columns.values()),
                pick(columns, json.required("primaryKey")),
                pick(columns, json.required("partitionedBy")),
                new TableOptions(options),
                List.of(),
                null);
    }

    private static List<Column> pick(Map<Integer, Column> columns, JsonNode ids) {
        List<Column> picked = new ArrayList<>();
        ids.forEach(id -> picked.add(requireNonNull(columns.get(id.asInt()))));
        return picked;
    }

    private static JsonNode writeType(ColumnType type) {
        ObjectNode json = NODES.objectNode();
        if (type instanceof ColumnType.Decimal decimal) {
            return json.put("precision", decimal.precision()).put("scale", decimal.scale());
        }
        if (type instanceof ColumnType.ListOf list) {
            return json.set("element", writeType(list.element()));
        }
        if (type instanceof ColumnType.MapOf map) {
            json.set("key", writeType(map.key()));
            return json.set("value", writeType(map.value()));
        }
        if (type instanceof ColumnType.StructOf struct) {
            ArrayNode members = json.putArray("members");
            for (ColumnType.Member member : struct.members()) {
                members.addObject().put("name", member.name()).set("type", writeType(member.type()));
            }
            return json;
        }
        return NODES.textNode(type.toString());
    }

    private static ColumnType readType(JsonNode json) {
        if (json.isTextual()) {
            return ColumnType.Scalar.valueOf(json.asText());
        }
        if (json.has("precision")) {
            return new ColumnType.Decimal(
                    json.required("precision").asInt(), json.required("scale").asInt());
        }
        if (json.has("element")) {
            return new ColumnType.ListOf(readType(json.required("element")));
        }
        if (json.has("key")) {
            return new ColumnType.MapOf(readType(json.required("key")), readType(json.required("value")));
        }
        List<ColumnType.Member> members = new ArrayList<>();
        for (JsonNode member : json.required("members")) {
            members.add(new ColumnType.Member(member.required("name").asText(), readType(member.required("type"))));
        }
        return new ColumnType.StructOf(members);
    }
}
