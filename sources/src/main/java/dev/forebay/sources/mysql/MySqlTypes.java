package dev.forebay.sources.mysql;

import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.ColumnType.Scalar;
import dev.forebay.sources.database.SourceColumn;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** MySQL's types as ours. One that has no match is text. */
final class MySqlTypes {
    private static final Map<String, Integer> INTEGER_BITS =
            Map.of("tinyint", 8, "smallint", 16, "mediumint", 24, "int", 32, "bigint", 64);
    private static final Map<String, ColumnType> TIMES = Map.of(
            "date", Scalar.DATE, "time", Scalar.TIME, "datetime", Scalar.TIMESTAMP, "timestamp", Scalar.TIMESTAMPTZ);
    private static final Pattern BYTES = Pattern.compile(".*(binary|blob|point|linestring|polygon)|geom.*|vector");

    private MySqlTypes() {}

    /** One row of {@code information_schema.COLUMNS}. */
    record Declared(
            String name, String type, boolean isUnsigned, int precision, int scale, long length, boolean mayBeFilled) {
        private SourceColumn as(ColumnType own, String expression, Function<String, @Nullable Object> parser) {
            return new SourceColumn(
                    name,
                    own,
                    type + " " + own,
                    expression.formatted(quote(name)),
                    own == Scalar.BLOB
                            ? SourceColumn.TextReader.BYTES
                            : TIMES.containsKey(type) ? MySqlTypes::timeIn : SourceColumn.TextReader.PLAIN,
                    parser,
                    mayBeFilled);
        }
    }

    static String quote(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    static SourceColumn columnOf(Declared column) {
        String type = column.type;
        Integer bits = INTEGER_BITS.get(type);
        if (bits != null) {
            // The log has an unsigned number's bits as a signed one.
            return column.as(
                    integerOf(column.isUnsigned ? bits + 1 : bits),
                    "%s",
                    text -> column.isUnsigned && text.startsWith("-")
                            ? new BigInteger(text).add(BigInteger.TWO.pow(bits)).toString()
                            : text);
        } else if (TIMES.containsKey(type)) {
            // The driver would refuse the dates that are none.
            return column.as(TIMES.get(type), "CAST(%s AS CHAR)", text -> text.startsWith("0000-00-00") ? null : text);
        } else if (BYTES.matcher(type).matches()) {
            // The log leaves out the zeros that pad a BINARY.
            return column.as(
                    Scalar.BLOB,
                    "%s",
                    text -> type.equals("binary")
                            ? Arrays.copyOf(SourceColumn.bytesOf(text), (int) column.length)
                            : SourceColumn.bytesOf(text));
        }
        return switch (type) {
            case "decimal" -> column.as(SourceColumn.decimalOf(column.precision, column.scale), "%s", text -> text);
            // A FLOAT's own text has only six digits.
            case "float" -> column.as(Scalar.FLOAT, "CAST(%s AS DOUBLE)", text -> (float) Double.parseDouble(text));
            case "double" -> column.as(Scalar.DOUBLE, "CAST(%s AS DOUBLE)", text -> text);
            case "bit" ->
                column.as(
                        column.precision == 1 ? Scalar.BOOLEAN : integerOf(column.precision + 1),
                        "CAST(%s AS UNSIGNED)",
                        text -> text);
            case "year" -> column.as(Scalar.SMALLINT, "%s + 0", text -> text);
            case "json" -> column.as(Scalar.JSON, "%s", MySqlJson::compact);
            default -> column.as(Scalar.VARCHAR, "%s", text -> text);
        };
    }

    private static @Nullable String timeIn(ResultSet row, int place) throws SQLException {
        String text = row.getString(place);
        return text == null ? null : MySqlTexts.withoutTrailingZeros(text);
    }

    /** @param bits with the sign */
    private static ColumnType integerOf(int bits) {
        if (bits > Long.SIZE) {
            return new ColumnType.Decimal(20, 0);
        }
        return bits > Integer.SIZE
                ? Scalar.BIGINT
                : bits > Short.SIZE ? Scalar.INTEGER : bits > Byte.SIZE ? Scalar.SMALLINT : Scalar.TINYINT;
    }
}
