package dev.forebay.model.value;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.DefinitionJson;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One value with its type, such as a statement's parameter. The value goes through {@link Values#coerce}. */
public record TypedValue(ColumnType type, @Nullable Object value) {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    public TypedValue {
        value = value == null ? null : Values.coerce(type, value);
    }

    /** Every value that is not nested is written as its text, so that none loses a digit. */
    public static JsonNode toJson(List<TypedValue> values) {
        ArrayNode json = NODES.arrayNode();
        for (TypedValue typed : values) {
            json.addArray().add(DefinitionJson.writeType(typed.type)).add(write(typed.value));
        }
        return json;
    }

    public static List<TypedValue> fromJson(JsonNode json) {
        List<TypedValue> values = new ArrayList<>();
        for (JsonNode typed : json) {
            values.add(new TypedValue(DefinitionJson.readType(typed.required(0)), read(typed.required(1))));
        }
        return values;
    }

    private static JsonNode write(@Nullable Object value) {
        if (value instanceof List<?> elements) {
            ArrayNode json = NODES.arrayNode();
            elements.forEach(element -> json.add(write(element)));
            return json;
        }
        if (value instanceof Map<?, ?> entries) {
            ObjectNode json = NODES.objectNode();
            entries.forEach((key, entry) -> json.set(Values.toText(key), write(entry)));
            return json;
        }
        return value == null ? NODES.nullNode() : NODES.textNode(Values.toText(value));
    }

    private static @Nullable Object read(JsonNode json) {
        if (json.isArray()) {
            List<@Nullable Object> elements = new ArrayList<>();
            json.forEach(element -> elements.add(read(element)));
            return elements;
        }
        if (json.isObject()) {
            Map<String, @Nullable Object> entries = new LinkedHashMap<>();
            json.properties().forEach(entry -> entries.put(entry.getKey(), read(entry.getValue())));
            return entries;
        }
        return json.textValue();
    }
}
