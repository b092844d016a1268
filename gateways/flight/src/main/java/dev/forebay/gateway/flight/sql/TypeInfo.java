package dev.forebay.gateway.flight.sql;

import dev.forebay.model.table.ColumnType;
import java.sql.DatabaseMetaData;
import java.sql.Types;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The column types that are not nested, as ODBC and JDBC describe types, in the order of their codes. */
enum TypeInfo {
    TINYINT(Types.TINYINT, 3, null),
    BIGINT(Types.BIGINT, 19, null),
    BLOB(Types.VARBINARY, null, null),
    DECIMAL(Types.DECIMAL, ColumnType.Decimal.MAX_PRECISION, null),
    INTEGER(Types.INTEGER, 10, null),
    SMALLINT(Types.SMALLINT, 5, null),
    FLOAT(Types.REAL, 7, null),
    DOUBLE(Types.DOUBLE, 15, null),
    JSON(Types.VARCHAR, null, "'"),
    UUID(Types.VARCHAR, 36, "'"),
    VARCHAR(Types.VARCHAR, null, "'"),
    BOOLEAN(Types.BOOLEAN, 1, null),
    DATE(Types.DATE, 10, "DATE '"),
    TIME(Types.TIME, 15, "TIME '"),
    TIMESTAMP(Types.TIMESTAMP, 26, "TIMESTAMP '"),
    TIMESTAMPTZ(Types.TIMESTAMP_WITH_TIMEZONE, 32, "TIMESTAMPTZ '");

    private final int code;
    private final @Nullable Integer size;
    private final @Nullable String literalPrefix;

    TypeInfo(int code, @Nullable Integer size, @Nullable String literalPrefix) {
        this.code = code;
        this.size = size;
        this.literalPrefix = literalPrefix;
    }

    static Stream<List<?>> rows(IntPredicate codes) {
        return Arrays.stream(values()).filter(type -> codes.test(type.code)).map(TypeInfo::row);
    }

    private List<?> row() {
        boolean number = size != null && literalPrefix == null && this != BOOLEAN;
        boolean decimal = this == DECIMAL;
        return Arrays.asList(
                name(),
                code,
                size,
                literalPrefix,
                literalPrefix == null ? null : "'",
                decimal ? List.of("precision", "scale") : null,
                DatabaseMetaData.typeNullable,
                this == VARCHAR || this == JSON,
                code == Types.VARCHAR ? DatabaseMetaData.typeSearchable : DatabaseMetaData.typePredBasic,
                number ? false : null,
                decimal,
                number ? false : null,
                name(),
                decimal ? 0 : null,
                decimal ? size : null,
                code,
                null,
                number ? 10 : null,
                null);
    }
}
