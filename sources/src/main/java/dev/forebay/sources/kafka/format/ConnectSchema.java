package dev.forebay.sources.kafka.format;

import dev.forebay.model.table.ColumnType;
import dev.forebay.model.value.Values;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One node of the schema part of Kafka Connect's JSON.
 *
 * @param members and {@code memberTypes} are a struct's
 */
record ConnectSchema(
        ColumnType type,
        UnaryOperator<Object> reader,
        Map<String, ConnectSchema> members,
        Map<String, ColumnType> memberTypes) {

    static ConnectSchema of(Object tree) {
        return of(tree, -1);
    }

    @Nullable
    Object read(@Nullable Object value) {
        return value == null ? null : reader.apply(value);
    }

    /** @param depth of nesting in a column; the envelope and the row are above those */
    private static ConnectSchema of(@Nullable Object tree, int depth) {
        Map<String, @Nullable Object> node = JsonTree.object(tree);
        Map<?, ?> parameters = node.get("parameters") instanceof Map<?, ?> given ? given : Map.of();
        Optional<LogicalType> logical = LogicalType.of(
                String.valueOf(node.get("name")), parameters.get("connect.decimal.precision"), parameters.get("scale"));
        if (logical.isPresent()) {
            return plain(logical.get().type(), logical.get().reader());
        }
        String kind = String.valueOf(node.get("type"));
        ConnectSchema schema = switch (kind) {
            case "struct" -> struct(JsonTree.array(node.get("fields")), depth);
            case "array" -> list(of(node.get("items"), depth + 1));
            case "map" -> map(of(node.get("keys"), depth + 1), of(node.get("values"), depth + 1));
            default -> {
                ColumnType type = scalarOf(kind);
                yield plain(type, value -> Cells.as(type, value));
            }
        };
        return depth > ColumnType.MAX_NESTING && schema.type().isNested()
                ? plain(ColumnType.Scalar.JSON, schema.reader())
                : schema;
    }

    private static ColumnType scalarOf(String kind) {
        return switch (kind) {
            case "boolean" -> ColumnType.Scalar.BOOLEAN;
            case "int8" -> ColumnType.Scalar.TINYINT;
            case "int16" -> ColumnType.Scalar.SMALLINT;
            case "int32" -> ColumnType.Scalar.INTEGER;
            case "int64" -> ColumnType.Scalar.BIGINT;
            case "float", "float32" -> ColumnType.Scalar.FLOAT;
            case "double", "float64" -> ColumnType.Scalar.DOUBLE;
            case "string" -> ColumnType.Scalar.VARCHAR;
            case "bytes" -> ColumnType.Scalar.BLOB;
            default -> throw Cells.bad("its schema has the unknown type " + Values.describe(kind));
        };
    }

    private static ConnectSchema plain(ColumnType type, UnaryOperator<Object> reader) {
        return new ConnectSchema(type, reader, Map.of(), Map.of());
    }

    private static ConnectSchema list(ConnectSchema element) {
        return plain(
                new ColumnType.ListOf(element.type()),
                value -> JsonTree.array(value).stream().map(element::read).toList());
    }

    /** With keys that are not strings, a map is written as an array of pairs. */
    private static ConnectSchema map(ConnectSchema keys, ConnectSchema values) {
        ColumnType type =
                keys.type().isNested() ? ColumnType.Scalar.JSON : new ColumnType.MapOf(keys.type(), values.type());
        return plain(type, value -> {
            if (keys.type().isNested()) {
                return value;
            }
            Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
            if (value instanceof Map<?, ?> object) {
                object.forEach((key, entry) -> entries.put(keys.reader().apply(key), values.read(entry)));
                return entries;
            }
            for (Object each : JsonTree.array(value)) {
                List<?> pair = JsonTree.array(each);
                if (pair.size() != 2 || pair.get(0) == null) {
                    throw Cells.bad("an entry of a map is not a key and a value");
                }
                entries.put(keys.reader().apply(pair.get(0)), values.read(pair.get(1)));
            }
            return entries;
        });
    }

    private static ConnectSchema struct(List<?> fields, int depth) {
        Map<String, ConnectSchema> members = new HashMap<>();
        Map<String, ColumnType> types = new LinkedHashMap<>();
        for (Object field : fields) {
            String name = String.valueOf(JsonTree.object(field).get("field"));
            ConnectSchema member = of(field, depth + 1);
            members.put(name, member);
            types.put(name, member.type());
        }
        UnaryOperator<Object> reader = value -> {
            Map<String, @Nullable Object> object = JsonTree.object(value);
            for (Map.Entry<String, @Nullable Object> field : object.entrySet()) {
                ConnectSchema member = members.get(field.getKey());
                field.setValue(member == null ? field.getValue() : member.read(field.getValue()));
            }
            return object;
        };
        return new ConnectSchema(LogicalType.structOf(types), reader, members, types);
    }
}
