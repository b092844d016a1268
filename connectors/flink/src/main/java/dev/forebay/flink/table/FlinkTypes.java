package dev.forebay.flink.table;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import java.util.UUID;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimestampType;

/** Forebay's column types as Flink's, and back. */
public final class FlinkTypes {
    /** The digits of a second that Forebay stores. */
    public static final int MICROS = 6;

    private FlinkTypes() {}

    /** It is nullable at every depth. */
    public static DataType dataTypeOf(ColumnType type) {
        return dataTypeOf(type, MICROS);
    }

    /** @param precision of the type itself, if it is a timestamp */
    public static DataType dataTypeOf(ColumnType type, int precision) {
        if (type instanceof ColumnType.Decimal decimal) {
            return DataTypes.DECIMAL(decimal.precision(), decimal.scale());
        }
        if (type instanceof ColumnType.ListOf list) {
            return DataTypes.ARRAY(dataTypeOf(list.element()));
        }
        if (type instanceof ColumnType.MapOf map) {
            return DataTypes.MAP(dataTypeOf(map.key()), dataTypeOf(map.value()));
        }
        if (type instanceof ColumnType.StructOf struct) {
            return DataTypes.ROW(struct.members().stream()
                    .map(member -> DataTypes.FIELD(member.name(), dataTypeOf(member.type())))
                    .toList());
        }
        return switch ((ColumnType.Scalar) type) {
            case BOOLEAN -> DataTypes.BOOLEAN();
            case TINYINT -> DataTypes.TINYINT();
            case SMALLINT -> DataTypes.SMALLINT();
            case INTEGER -> DataTypes.INT();
            case BIGINT -> DataTypes.BIGINT();
            case FLOAT -> DataTypes.FLOAT();
            case DOUBLE -> DataTypes.DOUBLE();
            case VARCHAR, JSON, UUID -> DataTypes.STRING();
            case BLOB -> DataTypes.BYTES();
            case DATE -> DataTypes.DATE();
            // Flink holds a time of day in milliseconds.
            case TIME -> DataTypes.TIME(3);
            case TIMESTAMP -> DataTypes.TIMESTAMP(precision);
            case TIMESTAMPTZ -> DataTypes.TIMESTAMP_LTZ(precision);
        };
    }

    /** @param column its name, for a refusal */
    public static ColumnType columnTypeOf(LogicalType type, String column) {
        if (precisionOf(type) > MICROS) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED,
                    "Column '%s' has a %s, but Forebay stores microseconds; give it a precision of at most %d"
                            .formatted(column, type, MICROS));
        }
        return switch (type.getTypeRoot()) {
            case BOOLEAN -> ColumnType.Scalar.BOOLEAN;
            case TINYINT -> ColumnType.Scalar.TINYINT;
            case SMALLINT -> ColumnType.Scalar.SMALLINT;
            case INTEGER -> ColumnType.Scalar.INTEGER;
            case BIGINT -> ColumnType.Scalar.BIGINT;
            case FLOAT -> ColumnType.Scalar.FLOAT;
            case DOUBLE -> ColumnType.Scalar.DOUBLE;
            case DECIMAL ->
                new ColumnType.Decimal(((DecimalType) type).getPrecision(), ((DecimalType) type).getScale());
            case CHAR, VARCHAR -> ColumnType.Scalar.VARCHAR;
            case BINARY, VARBINARY -> ColumnType.Scalar.BLOB;
            case DATE -> ColumnType.Scalar.DATE;
            case TIME_WITHOUT_TIME_ZONE -> ColumnType.Scalar.TIME;
            case TIMESTAMP_WITHOUT_TIME_ZONE -> ColumnType.Scalar.TIMESTAMP;
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> ColumnType.Scalar.TIMESTAMPTZ;
            case ARRAY -> new ColumnType.ListOf(columnTypeOf(((ArrayType) type).getElementType(), column));
            case MAP ->
                new ColumnType.MapOf(
                        columnTypeOf(((MapType) type).getKeyType(), column),
                        columnTypeOf(((MapType) type).getValueType(), column));
            case ROW ->
                new ColumnType.StructOf(((RowType) type)
                        .getFields().stream()
                                .map(field ->
                                        new ColumnType.Member(field.getName(), columnTypeOf(field.getType(), column)))
                                .toList());
            default ->
                throw new ForebayException(
                        ErrorCode.UNSUPPORTED,
                        "Column '%s' has a %s, which Forebay cannot store".formatted(column, type));
        };
    }

    /** Whether Flink may see the column with this type. */
    public static boolean fits(LogicalType type, Column column) {
        return columnTypeOf(type, column.name())
                .equals(columnTypeOf(dataTypeOf(column.type()).getLogicalType(), column.name()));
    }

    /** A timestamp's digits of a second; {@link #MICROS} for any other type. */
    public static int precisionOf(LogicalType type) {
        if (type instanceof TimestampType timestamp) {
            return timestamp.getPrecision();
        }
        return type instanceof LocalZonedTimestampType instant ? instant.getPrecision() : MICROS;
    }
}
