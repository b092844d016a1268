package dev.forebay.client.wire;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.model.service.NodeAddress;
import dev.forebay.model.service.RouteMap;
import dev.forebay.model.table.TableName;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The question and the answer of the action that tells where tables are served. */
public final class RouteMapJson {
    public static final String ACTION = "routes";

    private RouteMapJson() {}

    public static JsonNode question(Collection<TableName> tables) {
        ObjectNode json = Json.object();
        ArrayNode names = json.putArray("tables");
        tables.forEach(table -> names.add(table.toString()));
        return json;
    }

    public static List<TableName> tablesIn(JsonNode question) {
        Json.allowOnly(question, "tables");
        return Json.texts(question, "tables").stream().map(TableName::parse).toList();
    }

    public static JsonNode write(RouteMap map) {
        ObjectNode json = Json.object().put("cluster", map.cluster()).put("version", map.version());
        if (map.node() != null) {
            json.set("node", write(map.node()));
        }
        ArrayNode nodes = json.putArray("nodes");
        map.nodes().forEach(node -> nodes.add(write(node)));
        ArrayNode owners = json.putArray("owners");
        map.owners().forEach((table, node) -> owners.add(write(node).put("table", table.toString())));
        return json;
    }

    public static RouteMap read(JsonNode json) {
        Map<TableName, NodeAddress> owners = new HashMap<>();
        for (JsonNode owner : Json.elements(json, "owners")) {
            owners.put(TableName.parse(Json.text(owner, "table")), readAddress(owner));
        }
        return new RouteMap(
                Json.text(json, "cluster"),
                Json.count(json, "version"),
                json.has("node") ? readAddress(json.path("node")) : null,
                Json.elements(json, "nodes").stream()
                        .map(RouteMapJson::readAddress)
                        .toList(),
                owners);
    }

    private static ObjectNode write(NodeAddress node) {
        return Json.object().put("host", node.host()).put("port", node.port());
    }

    private static NodeAddress readAddress(JsonNode json) {
        return new NodeAddress(Json.text(json, "host"), Json.smallCount(json, "port"));
    }
}
