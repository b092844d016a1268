package dev.forebay.spark.table;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VarcharType;

/** Forebay's types as Spark's, and back. Spark has no TIME, JSON or UUID, and sees them as the strings that the lake holds. */
public final class SparkTypes {
    private SparkTypes() {}

    public static StructType schemaOf(List<Column> columns) {
        return DataTypes.createStructType(columns.stream()
                .map(column -> DataTypes.createStructField(column.name(), of(column.type()), column.nullable()))
                .toList());
    }

    /** A column's name as Spark parses it. */
    public static String quote(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    public static DataType of(ColumnType type) {
        if (type instanceof ColumnType.Decimal decimal) {
            return DataTypes.createDecimalType(decimal.precision(), decimal.scale());
        }
        if (type instanceof ColumnType.ListOf list) {
            return DataTypes.createArrayType(of(list.element()), true);
        }
        if (type instanceof ColumnType.MapOf map) {
            return DataTypes.createMapType(of(map.key()), of(map.value()), true);
        }
        if (type instanceof ColumnType.StructOf struct) {
            return DataTypes.createStructType(struct.members().stream()
                    .map(member -> DataTypes.createStructField(member.name(), of(member.type()), true))
                    .toList());
        }
        return switch ((ColumnType.Scalar) type) {
            case BOOLEAN -> DataTypes.BooleanType;
            case TINYINT -> DataTypes.ByteType;
            case SMALLINT -> DataTypes.ShortType;
            case INTEGER -> DataTypes.IntegerType;
            case BIGINT -> DataTypes.LongType;
            case FLOAT -> DataTypes.FloatType;
            case DOUBLE -> DataTypes.DoubleType;
            case VARCHAR, JSON, UUID, TIME -> DataTypes.StringType;
            case BLOB -> DataTypes.BinaryType;
            case DATE -> DataTypes.DateType;
            case TIMESTAMP -> DataTypes.TimestampNTZType;
            case TIMESTAMPTZ -> DataTypes.TimestampType;
        };
    }

    /** @param column named in the refusal of a type that Forebay lacks */
    public static ColumnType columnTypeOf(DataType type, String column) {
        if (type instanceof DecimalType decimal) {
            return new ColumnType.Decimal(decimal.precision(), decimal.scale());
        }
        if (type instanceof ArrayType array) {
            return new ColumnType.ListOf(columnTypeOf(array.elementType(), column));
        }
        if (type instanceof MapType map) {
            return new ColumnType.MapOf(columnTypeOf(map.keyType(), column), columnTypeOf(map.valueType(), column));
        }
        if (type instanceof StructType struct) {
            return new ColumnType.StructOf(Arrays.stream(struct.fields())
                    .map(field -> new ColumnType.Member(field.name(), columnTypeOf(field.dataType(), column)))
                    .toList());
        }
        if (type instanceof StringType || type instanceof VarcharType || type instanceof CharType) {
            return ColumnType.Scalar.VARCHAR;
        }
        return Arrays.stream(ColumnType.Scalar.values())
                .filter(scalar -> of(scalar).equals(type))
                .findFirst()
                .orElseThrow(() -> new ForebayException(
                        ErrorCode.UNSUPPORTED,
                        "Column '%s' has Spark's type %s, which Forebay cannot store".formatted(column, type.sql())));
    }
}
