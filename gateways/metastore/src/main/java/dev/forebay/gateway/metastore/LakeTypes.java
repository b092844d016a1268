package dev.forebay.gateway.metastore;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.ColumnType.Scalar;
import dev.forebay.model.table.LakeNames;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The types that columns have in the lake, as Hive and as Spark spell them. */
final class LakeTypes {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    private LakeTypes() {}

    static String inHive(ColumnType type) {
        if (type instanceof ColumnType.ListOf list) {
            return "array<" + inHive(list.element()) + ">";
        }
        if (type instanceof ColumnType.MapOf map) {
            return "map<string," + inHive(map.value()) + ">";
        }
        if (type instanceof ColumnType.StructOf struct) {
            return lakeMembers(struct).stream()
                    .map(member -> member.name() + ":" + inHive(member.type()))
                    .collect(Collectors.joining(",", "struct<", ">"));
        }
        if (type instanceof ColumnType.Decimal decimal) {
            return "decimal(" + decimal.precision() + "," + decimal.scale() + ")";
        }
        return switch ((Scalar) type) {
            case BOOLEAN -> "boolean";
            case TINYINT, SMALLINT, INTEGER -> "int";
            case BIGINT -> "bigint";
            case FLOAT -> "float";
            case DOUBLE -> "double";
            case VARCHAR, JSON, UUID, TIME -> "string";
            case BLOB -> "binary";
            case DATE -> "date";
            case TIMESTAMP, TIMESTAMPTZ -> "timestamp";
        };
    }

    /** Spark's JSON for a struct of these fields, whose names are the lake's already. */
    static JsonNode inSpark(List<ColumnType.Member> fields) {
        ObjectNode struct = NODES.objectNode().put("type", "struct");
        ArrayNode json = struct.putArray("fields");
        for (ColumnType.Member field : fields) {
            ObjectNode described = json.addObject().put("name", field.name()).put("nullable", true);
            described.set("type", inSpark(field.type()));
            described.putObject("metadata");
        }
        return struct;
    }

    private static JsonNode inSpark(ColumnType type) {
        if (type instanceof ColumnType.ListOf list) {
            return NODES.objectNode()
                    .put("type", "array")
                    .put("containsNull", true)
                    .set("elementType", inSpark(list.element()));
        }
        if (type instanceof ColumnType.MapOf map) {
            return NODES.objectNode()
                    .put("type", "map")
                    .put("keyType", "string")
                    .put("valueContainsNull", true)
                    .set("valueType", inSpark(map.value()));
        }
        if (type instanceof ColumnType.StructOf struct) {
            return inSpark(lakeMembers(struct));
        }
        String hive = inHive(type);
        return NODES.textNode(
                type == Scalar.TIMESTAMP
                        ? "timestamp_ntz"
                        : switch (hive) {
                            case "int" -> "integer";
                            case "bigint" -> "long";
                            default -> hive;
                        });
    }

    private static List<ColumnType.Member> lakeMembers(ColumnType.StructOf struct) {
        List<String> names = LakeNames.assign(
                struct.members().stream().map(ColumnType.Member::name).toList());
        return IntStream.range(0, names.size())
                .mapToObj(i -> new ColumnType.Member(
                        names.get(i), struct.members().get(i).type()))
                .toList();
    }
}
