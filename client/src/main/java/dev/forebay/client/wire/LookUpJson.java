package dev.forebay.client.wire;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.model.value.KeyPrefix;
import dev.forebay.model.value.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The JSON of the requests that read by key. Values travel as text, and a view's key may hold null. */
final class LookUpJson {
    private static final String STARTS_WITH = "startsWith";
    private static final String AFTER = "after";

    private LookUpJson() {}

    static Request read(JsonNode json) {
        Request.Target table = RequestJson.readTarget(json, "get");
        if (json.has("keys")) {
            Json.allowOnly(json, "get", RequestJson.TABLE_ID, RequestJson.SCHEMA_VERSION, "keys");
            return new Request.GetAll(
                    table,
                    Json.elements(json, "keys").stream()
                            .map(key -> readKey(key, "keys"))
                            .toList());
        }
        if (json.has("prefix")) {
            Json.allowOnly(
                    json,
                    "get",
                    RequestJson.TABLE_ID,
                    RequestJson.SCHEMA_VERSION,
                    "prefix",
                    STARTS_WITH,
                    AFTER,
                    "limit");
            return new Request.WithPrefix(
                    table,
                    new KeyPrefix(
                            readKey(json.path("prefix"), "prefix"),
                            json.has(STARTS_WITH) ? Optional.of(Json.text(json, STARTS_WITH)) : Optional.empty(),
                            json.has(AFTER) ? Optional.of(readKey(json.path(AFTER), AFTER)) : Optional.empty(),
                            Json.smallCount(json, "limit")));
        }
        Json.allowOnly(json, "get", RequestJson.TABLE_ID, RequestJson.SCHEMA_VERSION, "key", "keys", "prefix");
        return new Request.Get(table, readKey(json.path("key"), "key"));
    }

    static ObjectNode write(Request.LookUp request) {
        ObjectNode json = RequestJson.target("get", request.table());
        if (request instanceof Request.Get get) {
            writeKey(get.key(), json.putArray("key"));
        } else if (request instanceof Request.GetAll get) {
            ArrayNode keys = json.putArray("keys");
            get.keys().forEach(key -> writeKey(key, keys.addArray()));
        } else if (request instanceof Request.WithPrefix get) {
            writeKey(get.prefix().values(), json.putArray("prefix"));
            get.prefix().text().ifPresent(text -> json.put(STARTS_WITH, text));
            get.prefix().after().ifPresent(key -> writeKey(key, json.putArray(AFTER)));
            json.put("limit", get.prefix().limit());
        }
        return json;
    }

    private static void writeKey(List<Object> key, ArrayNode texts) {
        key.forEach(value -> texts.add(value == null ? null : Values.toText(value)));
    }

    private static List<Object> readKey(JsonNode values, String field) {
        List<Object> key = new ArrayList<>(values.size());
        boolean isPlain = values.isArray();
        for (JsonNode value : values) {
            isPlain &= value.isValueNode();
            key.add(value.isNull() ? null : value.asText());
        }
        if (!isPlain) {
            throw Json.misfit(
                    field, "an array of " + (field.equals("keys") ? "arrays of " : "") + "text, numbers or booleans");
        }
        return key;
    }
}
