package dev.forebay.presto;

import com.facebook.presto.common.type.ArrayType;
import com.facebook.presto.common.type.BigintType;
import com.facebook.presto.common.type.BooleanType;
import com.facebook.presto.common.type.DateType;
import com.facebook.presto.common.type.DecimalType;
import com.facebook.presto.common.type.DoubleType;
import com.facebook.presto.common.type.IntegerType;
import com.facebook.presto.common.type.RealType;
import com.facebook.presto.common.type.RowType;
import com.facebook.presto.common.type.SmallintType;
import com.facebook.presto.common.type.StandardTypes;
import com.facebook.presto.common.type.TimeType;
import com.facebook.presto.common.type.TimestampType;
import com.facebook.presto.common.type.TimestampWithTimeZoneType;
import com.facebook.presto.common.type.TinyintType;
import com.facebook.presto.common.type.Type;
import com.facebook.presto.common.type.TypeManager;
import com.facebook.presto.common.type.TypeSignatureParameter;
import com.facebook.presto.common.type.VarbinaryType;
import com.facebook.presto.common.type.VarcharType;
import dev.forebay.model.table.ColumnType;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;

/** The Presto type of each column type. */
final class PrestoTypes {
    private static final Pattern PLAIN_NAME = Pattern.compile("[a-z_][a-z0-9_]*");

    private final TypeManager registry;

    PrestoTypes(TypeManager registry) {
        this.registry = registry;
    }

    Type of(ColumnType type) {
        if (type instanceof ColumnType.ListOf list) {
            return new ArrayType(of(list.element()));
        }
        if (type instanceof ColumnType.MapOf map) {
            return registry.getParameterizedType(
                    StandardTypes.MAP,
                    List.of(
                            TypeSignatureParameter.of(of(map.key()).getTypeSignature()),
                            TypeSignatureParameter.of(of(map.value()).getTypeSignature())));
        }
        if (type instanceof ColumnType.StructOf struct) {
            return RowType.from(struct.members().stream().map(this::field).toList());
        }
        if (type instanceof ColumnType.Decimal decimal) {
            return DecimalType.createDecimalType(decimal.precision(), decimal.scale());
        }
        return switch ((ColumnType.Scalar) type) {
            case BOOLEAN -> BooleanType.BOOLEAN;
            case TINYINT -> TinyintType.TINYINT;
            case SMALLINT -> SmallintType.SMALLINT;
            case INTEGER -> IntegerType.INTEGER;
            case BIGINT -> BigintType.BIGINT;
            case FLOAT -> RealType.REAL;
            case DOUBLE -> DoubleType.DOUBLE;
            // Presto's own JSON must be canonical, and its UUID sorts unlike any other engine's.
            case VARCHAR, JSON, UUID -> VarcharType.VARCHAR;
            case BLOB -> VarbinaryType.VARBINARY;
            case DATE -> DateType.DATE;
            case TIME -> TimeType.TIME;
            case TIMESTAMP -> TimestampType.TIMESTAMP;
            case TIMESTAMPTZ -> TimestampWithTimeZoneType.TIMESTAMP_WITH_TIME_ZONE;
        };
    }

    private RowType.Field field(ColumnType.Member member) {
        String name = member.name();
        return new RowType.Field(
                Optional.of(name), of(member.type()), !PLAIN_NAME.matcher(name).matches());
    }
}
