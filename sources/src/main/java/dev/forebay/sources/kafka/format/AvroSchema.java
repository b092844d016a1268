package dev.forebay.sources.kafka.format;

import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Widening;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** A writer's schema, and the column types that it stands for. */
final class AvroSchema {
    /** Named records that use each other twice over would unfold without end. */
    private static final int MAX_NODES = 20_000;

    private final Schema root;
    private final IdentityHashMap<Schema, Optional<LogicalType>> logicalTypes = new IdentityHashMap<>();
    private @Nullable Fields row;
    private int nodes;

    AvroSchema(Schema root) {
        this.root = root;
    }

    Schema root() {
        return root;
    }

    boolean isEnvelope() {
        return root.getType() == Schema.Type.RECORD
                && Stream.of("op", "before", Envelope.AFTER, "source").allMatch(name -> root.getField(name) != null);
    }

    /** With no values. */
    Fields row() {
        if (row == null) {
            Schema record = isEnvelope()
                    ? branchesOf(root.getField(Envelope.AFTER).schema())
                            .findFirst()
                            .orElse(root)
                    : root;
            if (record.getType() != Schema.Type.RECORD) {
                throw Cells.bad("its schema is of the type %s, and a row must be a record"
                        .formatted(record.getType().getName()));
            }
            nodes = 0;
            Map<String, Set<String>> formerNames = new HashMap<>();
            record.getFields().forEach(field -> formerNames.put(field.name(), field.aliases()));
            row = new Fields(Map.of(), typesOf(record, List.of(), 0), formerNames);
        }
        return row;
    }

    /** Kafka Connect's name for a type says more than Avro's. */
    Optional<LogicalType> logicalTypeOf(Schema schema) {
        return logicalTypes.computeIfAbsent(schema, any -> {
            Map<?, ?> parameters =
                    schema.getObjectProp("connect.parameters") instanceof Map<?, ?> given ? given : Map.of();
            return LogicalType.of(
                            String.valueOf(schema.getProp("connect.name")),
                            parameters.get("connect.decimal.precision"),
                            parameters.containsKey("scale") ? parameters.get("scale") : schema.getObjectProp("scale"))
                    .or(() -> LogicalType.of(
                            String.valueOf(schema.getProp("logicalType")),
                            schema.getObjectProp("precision"),
                            schema.getObjectProp("scale")));
        });
    }

    private Map<String, ColumnType> typesOf(Schema record, List<String> within, int depth) {
        List<String> path =
                Stream.concat(within.stream(), Stream.of(record.getFullName())).toList();
        Map<String, ColumnType> types = new LinkedHashMap<>();
        record.getFields().forEach(field -> types.put(field.name(), typeOf(field.schema(), path, depth)));
        return types;
    }

    private ColumnType typeOf(Schema schema, List<String> within, int depth) {
        Optional<LogicalType> logical = logicalTypeOf(schema);
        if (logical.isPresent()) {
            return logical.get().type();
        }
        boolean mayNest = depth < ColumnType.MAX_NESTING && nodes++ < MAX_NODES;
        return switch (schema.getType()) {
            case BOOLEAN -> ColumnType.Scalar.BOOLEAN;
            case INT -> ColumnType.Scalar.INTEGER;
            case LONG -> ColumnType.Scalar.BIGINT;
            case FLOAT -> ColumnType.Scalar.FLOAT;
            case DOUBLE -> ColumnType.Scalar.DOUBLE;
            case STRING, ENUM, NULL -> ColumnType.Scalar.VARCHAR;
            case BYTES, FIXED -> ColumnType.Scalar.BLOB;
            case UNION ->
                branchesOf(schema)
                        .map(branch -> typeOf(branch, within, depth))
                        .reduce(AvroSchema::eitherOf)
                        .orElse(ColumnType.Scalar.VARCHAR);
            case ARRAY ->
                mayNest
                        ? new ColumnType.ListOf(typeOf(schema.getElementType(), within, depth + 1))
                        : ColumnType.Scalar.JSON;
            case MAP ->
                mayNest
                        ? new ColumnType.MapOf(
                                ColumnType.Scalar.VARCHAR, typeOf(schema.getValueType(), within, depth + 1))
                        : ColumnType.Scalar.JSON;
            case RECORD ->
                mayNest && !within.contains(schema.getFullName())
                        ? LogicalType.structOf(typesOf(schema, within, depth + 1))
                        : ColumnType.Scalar.JSON;
        };
    }

    private static ColumnType eitherOf(ColumnType one, ColumnType other) {
        return Widening.allows(one, other) ? other : Widening.allows(other, one) ? one : ColumnType.Scalar.JSON;
    }

    private static Stream<Schema> branchesOf(Schema schema) {
        return (schema.isUnion() ? schema.getTypes().stream() : Stream.of(schema))
                .filter(branch -> branch.getType() != Schema.Type.NULL);
    }
}
