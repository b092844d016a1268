package dev.forebay.model.batch;

import dev.forebay.model.table.ChangeColumn;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableDefinition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.arrow.vector.complex.MapVector;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * The one Arrow form of each column type, and the layouts of the batches that pass between modules. Every field is
 * declared nullable, since a delete carries only its key. UUID and JSON are text, marked in the field's metadata.
 */
public final class ArrowSchemas {
    /** The field metadata key that holds the SQL type, where the Arrow type alone does not tell it. */
    public static final String TYPE_KEY = "forebay.type";

    private static final Map<ArrowType, List<ColumnType.Scalar>> SCALARS =
            Arrays.stream(ColumnType.Scalar.values()).collect(Collectors.groupingBy(ArrowSchemas::arrowType));

    private ArrowSchemas() {}

    public static Schema of(List<Column> columns) {
        return new Schema(fields(columns));
    }

    /**
     * The layout of a write, and of a block: the table's columns, then a BOOLEAN that is true for a delete and never NULL,
     * with the name of {@link ChangeColumn#OP}. A resolved table has a BLOB after that, the mark. In a write it is NULL or
     * tells of {@link OmittedColumns}, and in a stored change it is the {@link dev.forebay.model.table.ChangeKind}.
     */
    public static Schema forWrite(TableDefinition table) {
        return forWrite(table, table.columns());
    }

    /** With the columns of some schema version. */
    public static Schema forWrite(TableDefinition table, List<Column> columns) {
        List<Field> fields = withDeleteFlag(table, columns);
        if (table.isResolved()) {
            fields.add(field(markName(table), ColumnType.Scalar.BLOB));
        }
        return new Schema(fields);
    }

    public static String markName(TableDefinition table) {
        String name = "_written";
        while (table.findColumn(name).isPresent()) {
            name = "_" + name;
        }
        return name;
    }

    /** The layout of changes on their way to a merge: {@code columns}, the delete flag, then the BIGINT offset. */
    public static Schema forMerge(TableDefinition table, List<Column> columns) {
        List<Field> fields = withDeleteFlag(table, columns);
        fields.add(field(ChangeColumn.OFFSET.nameIn(table), ColumnType.Scalar.BIGINT));
        return new Schema(fields);
    }

    public static Field field(String name, ColumnType type) {
        if (type instanceof ColumnType.ListOf list) {
            return nested(name, new ArrowType.List(), List.of(field("element", list.element())));
        }
        if (type instanceof ColumnType.MapOf map) {
            FieldType keyType = field(MapVector.KEY_NAME, map.key()).getFieldType();
            Field key = new Field(
                    MapVector.KEY_NAME, new FieldType(false, keyType.getType(), null, keyType.getMetadata()), null);
            Field entries = new Field(
                    MapVector.DATA_VECTOR_NAME,
                    FieldType.notNullable(new ArrowType.Struct()),
                    List.of(key, field(MapVector.VALUE_NAME, map.value())));
            return nested(name, new ArrowType.Map(false), List.of(entries));
        }
        if (type instanceof ColumnType.StructOf struct) {
            return nested(
                    name,
                    new ArrowType.Struct(),
                    struct.members().stream()
                            .map(member -> field(member.name(), member.type()))
                            .toList());
        }
        if (type instanceof ColumnType.Decimal decimal) {
            return Field.nullable(name, new ArrowType.Decimal(decimal.precision(), decimal.scale(), 128));
        }
        boolean marked = type == ColumnType.Scalar.UUID || type == ColumnType.Scalar.JSON;
        Map<String, String> metadata = marked ? Map.of(TYPE_KEY, type.toString()) : Map.of();
        return new Field(name, new FieldType(true, arrowType((ColumnType.Scalar) type), null, metadata), null);
    }

    /** The column type whose Arrow form {@code field} has, whatever the names of its list and map children. */
    public static Optional<ColumnType> typeOf(Field field) {
        ArrowType type = field.getType();
        List<Field> children = field.getChildren();
        if (field.getDictionary() != null) {
            return Optional.empty();
        }
        if (type instanceof ArrowType.Map) {
            List<Field> entry = children.get(0).getChildren();
            return typeOf(entry.get(0))
                    .filter(key -> !key.isNested())
                    .flatMap(key -> typeOf(entry.get(1)).map(value -> new ColumnType.MapOf(key, value)));
        }
        if (type instanceof ArrowType.List) {
            return typeOf(children.get(0)).map(ColumnType.ListOf::new);
        }
        if (type instanceof ArrowType.Struct) {
            return structOf(children);
        }
        if (type instanceof ArrowType.Decimal decimal) {
            boolean fits = decimal.getBitWidth() == 128
                    && decimal.getScale() >= 0
                    && decimal.getScale() <= decimal.getPrecision();
            return fits
                    ? Optional.of(new ColumnType.Decimal(decimal.getPrecision(), decimal.getScale()))
                    : Optional.empty();
        }
        String marked = field.getMetadata().get(TYPE_KEY);
        ColumnType found = null;
        for (ColumnType.Scalar scalar : SCALARS.getOrDefault(type, List.of())) {
            found = found == null || scalar.name().equals(marked) ? scalar : found;
        }
        return Optional.ofNullable(found);
    }

    private static Optional<ColumnType> structOf(List<Field> children) {
        List<ColumnType.Member> members = new ArrayList<>();
        Set<String> names = new HashSet<>();
        for (Field child : children) {
            Optional<ColumnType> member = typeOf(child);
            if (member.isEmpty() || child.getName().isEmpty() || !names.add(Names.fold(child.getName()))) {
                return Optional.empty();
            }
            members.add(new ColumnType.Member(child.getName(), member.get()));
        }
        return members.isEmpty() ? Optional.empty() : Optional.of(new ColumnType.StructOf(members));
    }

    private static List<Field> withDeleteFlag(TableDefinition table, List<Column> columns) {
        List<Field> fields = fields(columns);
        fields.add(field(ChangeColumn.OP.nameIn(table), ColumnType.Scalar.BOOLEAN));
        return fields;
    }

    private static List<Field> fields(List<Column> columns) {
        List<Field> fields = new ArrayList<>();
        columns.forEach(column -> fields.add(field(column.name(), column.type())));
        return fields;
    }

    private static Field nested(String name, ArrowType type, List<Field> children) {
        return new Field(name, FieldType.nullable(type), children);
    }

    private static ArrowType arrowType(ColumnType.Scalar type) {
        return switch (type) {
            case BOOLEAN -> ArrowType.Bool.INSTANCE;
            case TINYINT -> new ArrowType.Int(8, true);
            case SMALLINT -> new ArrowType.Int(16, true);
            case INTEGER -> new ArrowType.Int(32, true);
            case BIGINT -> new ArrowType.Int(64, true);
            case FLOAT -> new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
            case DOUBLE -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
            case VARCHAR, JSON, UUID -> ArrowType.Utf8.INSTANCE;
            case BLOB -> ArrowType.Binary.INSTANCE;
            case DATE -> new ArrowType.Date(DateUnit.DAY);
            case TIME -> new ArrowType.Time(TimeUnit.MICROSECOND, 64);
            case TIMESTAMP -> new ArrowType.Timestamp(TimeUnit.MICROSECOND, null);
            case TIMESTAMPTZ -> new ArrowType.Timestamp(TimeUnit.MICROSECOND, "UTC");
        };
    }
}
