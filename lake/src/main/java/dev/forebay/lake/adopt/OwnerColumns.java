package dev.forebay.lake.adopt;

import dev.forebay.lake.layout.MetaColumns;
import dev.forebay.lake.merge.Changes;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.LakeNames;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import dev.forebay.model.table.TableSpec;
import dev.forebay.model.table.Widening;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.hudi.common.model.HoodieRecord;

/** The fields of the owner's schema as Forebay's columns. They are matched by name, and every one is nullable. */
final class OwnerColumns {
    private final Map<String, ColumnType> types = new LinkedHashMap<>();
    private final List<String> refusals = new ArrayList<>();

    OwnerColumns(OwnerSchema schema) {
        for (Schema.Field field : new Schema.Parser().parse(schema.avro()).getFields()) {
            if (HoodieRecord.HOODIE_META_COLUMNS_WITH_OPERATION.contains(field.name())
                    || field.name().equals(MetaColumns.DELETED)) {
                continue;
            }
            try {
                types.put(field.name(), typeOf(field.schema(), 0));
            } catch (ForebayException lacking) {
                refusals.add("column '%s' is not supported: %s".formatted(field.name(), lacking.getMessage()));
            }
        }
    }

    /** One for each field that has no column. */
    List<String> refusals() {
        return refusals;
    }

    /** A table whose key or partition lies inside a struct is served without a key. */
    TableDefinition define(TableId id, TableName name, List<String> key, List<String> partition, OptionalInt buckets) {
        List<String> identity =
                Stream.concat(key.stream(), partition.stream()).distinct().toList();
        boolean keyed = !key.isEmpty() && identity.stream().allMatch(this::isScalar);
        List<TableSpec.ColumnSpec> specs = new ArrayList<>();
        types.forEach((field, type) -> specs.add(new TableSpec.ColumnSpec(field, type, true)));
        TableDefinition strict = new TableSpec(
                        name,
                        specs,
                        keyed ? identity : List.of(),
                        partition.stream().filter(this::isScalar).toList(),
                        keyed && buckets.isPresent()
                                ? Map.of("buckets", Integer.toString(buckets.getAsInt()))
                                : Map.of())
                .define(id);
        return withNotNull(strict, List.of());
    }

    /** The same version of the table, in which just these columns are NOT NULL. */
    static TableDefinition withNotNull(TableDefinition table, List<Column> required) {
        UnaryOperator<List<Column>> marked = columns -> columns.stream()
                .map(column -> new Column(
                        column.id(), column.name(), column.lakeName(), column.type(), !required.contains(column)))
                .toList();
        return new TableDefinition(
                table.id(),
                table.name(),
                table.schemaVersion(),
                marked.apply(table.columns()),
                marked.apply(table.primaryKey()),
                marked.apply(table.partitionColumns()),
                table.options(),
                table.earlierColumns(),
                table.home());
    }

    /** A column whose type has changed other than by widening starts anew, as earlier changes cannot be converted. */
    TableDefinition follow(TableDefinition table) {
        List<Column> next = new ArrayList<>();
        List<String> lakeNames = LakeNames.assign(List.copyOf(types.keySet()));
        int lastId = table.lastColumnId();
        for (Map.Entry<String, ColumnType> field : types.entrySet()) {
            ColumnType type = field.getValue();
            Optional<Column> known = table.findColumn(field.getKey())
                    .filter(column -> column.type().equals(type) || Widening.allows(column.type(), type));
            int id = known.isPresent() ? known.get().id() : ++lastId;
            next.add(new Column(id, field.getKey(), lakeNames.get(next.size()), type, true));
        }
        if (Set.copyOf(next).equals(Set.copyOf(table.columns()))) {
            return table;
        }
        for (Column column : Changes.including(table.primaryKey(), table.partitionColumns())) {
            if (next.stream().noneMatch(other -> other.id() == column.id())) {
                throw new ForebayException(
                        ErrorCode.UNSUPPORTED,
                        "Cannot follow table %s: its owner has changed the key or partition column '%s'. Drop the table and adopt it again"
                                .formatted(table.name(), column.name()));
            }
        }
        return table.withColumns(next);
    }

    /** A record of the same name with copies of these fields. */
    static Schema withFields(Schema record, List<Schema.Field> fields) {
        return Schema.createRecord(
                record.getName(),
                null,
                record.getNamespace(),
                false,
                fields.stream()
                        .map(field -> new Schema.Field(field, field.schema()))
                        .toList());
    }

    private boolean isScalar(String field) {
        ColumnType type = types.get(field);
        return type != null && !type.isNested();
    }

    private static ColumnType typeOf(Schema schema, int depth) {
        if (depth > ColumnType.MAX_NESTING) {
            throw lacking("a type that nests deeper than " + ColumnType.MAX_NESTING + " levels");
        }
        String logical = schema.getProp(LogicalType.LOGICAL_TYPE_PROP);
        if (logical != null) {
            return logicalType(logical, schema);
        }
        return switch (schema.getType()) {
            case BOOLEAN -> ColumnType.Scalar.BOOLEAN;
            case INT -> ColumnType.Scalar.INTEGER;
            case LONG -> ColumnType.Scalar.BIGINT;
            case FLOAT -> ColumnType.Scalar.FLOAT;
            case DOUBLE -> ColumnType.Scalar.DOUBLE;
            case STRING, ENUM -> ColumnType.Scalar.VARCHAR;
            case BYTES, FIXED -> ColumnType.Scalar.BLOB;
            case ARRAY -> new ColumnType.ListOf(typeOf(schema.getElementType(), depth + 1));
            case MAP -> new ColumnType.MapOf(ColumnType.Scalar.VARCHAR, typeOf(schema.getValueType(), depth + 1));
            case RECORD ->
                new ColumnType.StructOf(schema.getFields().stream()
                        .map(field -> new ColumnType.Member(field.name(), typeOf(field.schema(), depth + 1)))
                        .toList());
            case UNION -> typeOf(soleBranch(schema), depth);
            case NULL -> throw lacking("the type null");
        };
    }

    private static Schema soleBranch(Schema union) {
        List<Schema> branches = union.getTypes().stream()
                .filter(branch -> branch.getType() != Schema.Type.NULL)
                .toList();
        if (branches.size() != 1) {
            throw lacking("a union of " + branches.stream().map(Schema::getName).toList());
        }
        return branches.get(0);
    }

    private static ColumnType logicalType(String name, Schema schema) {
        if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
            return new ColumnType.Decimal(decimal.getPrecision(), decimal.getScale());
        }
        return switch (name) {
            case "date" -> ColumnType.Scalar.DATE;
            case "uuid" -> ColumnType.Scalar.VARCHAR;
            case "timestamp-millis", "timestamp-micros" -> ColumnType.Scalar.TIMESTAMPTZ;
            case "local-timestamp-millis", "local-timestamp-micros" -> ColumnType.Scalar.TIMESTAMP;
            case "time-millis", "time-micros" -> ColumnType.Scalar.TIME;
            default -> throw lacking("the type " + name);
        };
    }

    private static ForebayException lacking(String what) {
        return new ForebayException(ErrorCode.UNSUPPORTED, "Forebay has nothing like " + what);
    }
}
