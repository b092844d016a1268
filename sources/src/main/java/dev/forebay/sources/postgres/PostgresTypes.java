package dev.forebay.sources.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.ColumnType.Scalar;
import dev.forebay.model.table.Names;
import dev.forebay.model.value.Values;
import dev.forebay.sources.database.SourceColumn;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.util.PGbytea;

/** PostgreSQL's types as ours. One that has no match is text. */
final class PostgresTypes {
    private static final Map<String, ColumnType> SCALARS = Map.ofEntries(
            Map.entry("bool", Scalar.BOOLEAN),
            Map.entry("int2", Scalar.SMALLINT),
            Map.entry("int4", Scalar.INTEGER),
            Map.entry("int8", Scalar.BIGINT),
            Map.entry("oid", Scalar.BIGINT),
            Map.entry("float4", Scalar.FLOAT),
            Map.entry("float8", Scalar.DOUBLE),
            Map.entry("json", Scalar.JSON),
            Map.entry("jsonb", Scalar.JSON),
            Map.entry("bytea", Scalar.BLOB),
            Map.entry("uuid", Scalar.UUID),
            Map.entry("date", Scalar.DATE),
            Map.entry("time", Scalar.TIME),
            Map.entry("timestamp", Scalar.TIMESTAMP),
            Map.entry("timestamptz", Scalar.TIMESTAMPTZ));

    /** Debezium makes the driver's objects of these, and their text is then the driver's. */
    private static final Set<String> OBJECTS =
            Set.of("interval", "point", "box", "circle", "line", "lseg", "path", "polygon");

    private static final Pattern ZONED = Pattern.compile("(\\d{4}-\\d\\d-\\d\\d) ([\\d:.]+)([+-][\\d:]+)");
    private static final int MODIFIER_BASE = 4;

    private PostgresTypes() {}

    /**
     * @param type its name, under any domains; of an array, its elements'
     * @param dimensions 0 unless it is an array
     */
    static SourceColumn columnOf(
            String name, String number, String type, int modifier, int dimensions, boolean mayBeFilled) {
        // The elements of an array of boxes have another separator.
        int depth = type.equals("box") ? 0 : dimensions;
        boolean isMoney = type.equals("money") && dimensions == 0;
        ColumnType element = isMoney ? new ColumnType.Decimal(22, 3) : elementOf(type, modifier);
        ColumnType whole = element;
        for (int level = 0; level < depth; level++) {
            whole = new ColumnType.ListOf(whole);
        }
        return new SourceColumn(
                name,
                whole,
                number + " " + type + " " + whole + (type.startsWith("var") ? "" : " " + modifier),
                Names.quote(name) + (isMoney ? "::numeric" : ""),
                OBJECTS.contains(type) && dimensions == 0
                        ? (row, place) -> PostgresTexts.textOf(row.getObject(place))
                        : SourceColumn.TextReader.PLAIN,
                depth == 0
                        ? text -> parse(element, text)
                        : text -> new ArrayText(text, each -> parse(element, each)).parse(depth),
                mayBeFilled);
    }

    private static ColumnType elementOf(String type, int modifier) {
        if (!type.equals("numeric")) {
            return SCALARS.getOrDefault(type, Scalar.VARCHAR);
        }
        // The scale is the low 11 bits, with a sign.
        return modifier < MODIFIER_BASE
                ? SourceColumn.ANY_NUMBER
                : SourceColumn.decimalOf((modifier - MODIFIER_BASE) >> 16, (modifier - MODIFIER_BASE) << 21 >> 21);
    }

    private static Object parse(ColumnType type, String text) {
        if (type == Scalar.BLOB) {
            return text.startsWith("\\x") ? SourceColumn.bytesOf(text) : unescaped(text);
        }
        if (type != Scalar.DATE && type != Scalar.TIMESTAMP && type != Scalar.TIMESTAMPTZ) {
            return text;
        }
        // The ends of the calendar compare as the infinities do.
        if (text.equals("infinity")) {
            return type == Scalar.DATE ? "9999-12-31" : "9999-12-31 23:59:59.999999";
        } else if (text.equals("-infinity")) {
            return "0001-01-01";
        }
        Matcher zoned = ZONED.matcher(text);
        // An offset of long ago has seconds.
        return type == Scalar.TIMESTAMPTZ && zoned.matches()
                ? LocalDate.parse(zoned.group(1))
                        .atTime(LocalTime.parse(zoned.group(2)))
                        .toInstant(ZoneOffset.of(zoned.group(3)))
                : text;
    }

    /** As a server with {@code bytea_output = escape} spells them. */
    private static byte[] unescaped(String text) {
        try {
            return PGbytea.toBytes(text.getBytes(UTF_8));
        } catch (SQLException unreadable) {
            throw new ForebayException(ErrorCode.INVALID_ROW, Values.describe(text) + " is not bytes", unreadable);
        }
    }
}
