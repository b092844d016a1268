package dev.forebay.gateway.flight.sql;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.flight.sql.FlightSqlColumnMetadata;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/** Schemas with what the stock drivers look for in them. */
final class DriverSchemas {
    private DriverSchemas() {}

    static Schema ofResult(Schema result) {
        return new Schema(result.getFields().stream()
                .map(field -> described(field, true, new FlightSqlColumnMetadata.Builder()))
                .toList());
    }

    /** It says nothing of auto-increment: the ADBC driver fails on a column that does. */
    static Schema ofTable(TableDefinition table) {
        return new Schema(table.columns().stream()
                .map(column -> described(
                        ArrowSchemas.field(column.name(), column.type()),
                        column.nullable(),
                        new FlightSqlColumnMetadata.Builder()
                                .schemaName(table.name().database())
                                .tableName(table.name().table())))
                .toList());
    }

    static Schema ofParameters(List<ColumnType> types) {
        return new Schema(IntStream.range(0, types.size())
                .mapToObj(i -> parameter("$" + (i + 1), types.get(i)))
                .toList());
    }

    /**
     * The JDBC driver writes milliseconds into a time of any unit, and wraps an integer that is too large for its width.
     * So it is asked for types in which it does neither. Other clients send the types that they have.
     */
    private static Field parameter(String name, ColumnType type) {
        if (type instanceof ColumnType.ListOf list) {
            return new Field(
                    name, FieldType.nullable(new ArrowType.List()), List.of(parameter("element", list.element())));
        }
        if (!(type instanceof ColumnType.Scalar scalar)) {
            return ArrowSchemas.field(name, type);
        }
        return switch (scalar) {
            case TINYINT, SMALLINT, INTEGER -> ArrowSchemas.field(name, ColumnType.Scalar.BIGINT);
            case TIME -> Field.nullable(name, new ArrowType.Time(TimeUnit.MILLISECOND, 32));
            case TIMESTAMP -> Field.nullable(name, new ArrowType.Timestamp(TimeUnit.MILLISECOND, null));
            case TIMESTAMPTZ -> Field.nullable(name, new ArrowType.Timestamp(TimeUnit.MILLISECOND, "UTC"));
            default -> ArrowSchemas.field(name, type);
        };
    }

    private static Field described(Field field, boolean nullable, FlightSqlColumnMetadata.Builder about) {
        ColumnType type = ArrowSchemas.typeOf(field).orElseThrow();
        if (type instanceof ColumnType.Decimal decimal) {
            about.typeName("DECIMAL").precision(decimal.precision()).scale(decimal.scale());
        } else {
            about.typeName(type.toString());
        }
        Map<String, String> metadata = new HashMap<>(field.getMetadata());
        metadata.putAll(about.isSearchable(true).build().getMetadataMap());
        return new Field(
                field.getName(), new FieldType(nullable, field.getType(), null, metadata), field.getChildren());
    }
}
