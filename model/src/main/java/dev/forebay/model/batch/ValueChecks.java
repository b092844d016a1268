package dev.forebay.model.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.value.Times;
import dev.forebay.model.value.Values;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.FieldVector;
import org.jspecify.annotations.Nullable;

/** Finds values that Arrow can hold but their column's type cannot, any one of which could fail a flush or a query. */
public final class ValueChecks {
    private static final long HIGH_BITS = 0x8080808080808080L;
    private static final int UUID_LENGTH = 36;

    private ValueChecks() {}

    /** A value that does not fit. */
    public record Misfit(int row, String reason) {}

    /** Of a vector in the form of {@link ArrowSchemas#field}, whose offsets are within its buffers. */
    public static boolean allFit(FieldVector vector, ColumnType type) {
        return firstMisfit(ColumnView.of(vector), type, Rows.range(0, vector.getValueCount())) == null;
    }

    /** The rows are in rising order. */
    public static @Nullable Misfit firstMisfit(ColumnView column, ColumnType type, Rows rows) {
        if (type instanceof ColumnType.Scalar scalar) {
            return scalarMisfit(column, scalar, rows);
        }
        if (type instanceof ColumnType.Decimal decimal) {
            BigInteger limit = BigInteger.TEN.pow(decimal.precision());
            StoredValue above = StoredValue.ofUnscaled(limit);
            StoredValue below = StoredValue.ofUnscaled(limit.negate());
            return first(
                    column,
                    rows,
                    row -> column.compare(row, above) >= 0 || column.compare(row, below) <= 0,
                    row -> Values.toText(column.value(row).toValue(type)) + " does not fit " + type);
        }
        Rows present = column.nulls() == 0 ? rows : rows.filter(row -> !column.isNull(row));
        if (type instanceof ColumnType.StructOf struct) {
            for (int i = 0; i < struct.members().size(); i++) {
                Misfit misfit =
                        firstMisfit(column.child(i), struct.members().get(i).type(), present);
                if (misfit != null) {
                    return misfit;
                }
            }
            return null;
        }
        return repeatedMisfit(column, type, present);
    }

    private static @Nullable Misfit repeatedMisfit(ColumnView column, ColumnType type, Rows rows) {
        Rows elements = column.elementsOf(rows);
        Misfit inner;
        if (type instanceof ColumnType.MapOf map) {
            ColumnView entries = column.child(0);
            Misfit ofKeys = first(
                    column, rows, row -> !hasDistinctKeys(column, row), row -> "a map has a NULL or repeated key");
            if (ofKeys != null) {
                return ofKeys;
            }
            inner = firstMisfit(entries.child(0), map.key(), elements);
            inner = inner != null ? inner : firstMisfit(entries.child(1), map.value(), elements);
        } else {
            inner = firstMisfit(column.child(0), ((ColumnType.ListOf) type).element(), elements);
        }
        Misfit element = inner;
        return element == null
                ? null
                : first(column, rows, row -> column.start(row + 1) > element.row, row -> element.reason);
    }

    private static boolean hasDistinctKeys(ColumnView map, int row) {
        ColumnView entries = map.child(0);
        ColumnView keys = entries.child(0);
        Set<StoredValue> seen = new HashSet<>();
        for (int entry = map.start(row); entry < map.start(row + 1); entry++) {
            if (entries.isNull(entry) || keys.isNull(entry) || !seen.add(keys.value(entry))) {
                return false;
            }
        }
        return true;
    }

    private static @Nullable Misfit scalarMisfit(ColumnView column, ColumnType.Scalar type, Rows rows) {
        return switch (type) {
            case VARCHAR -> textMisfit(column, rows);
            case JSON -> {
                Misfit ofText = textMisfit(column, rows);
                yield ofText != null
                        ? ofText
                        : first(column, rows, row -> !isJson(column, row), row -> shown(column, row) + " is not JSON");
            }
            case UUID ->
                first(
                        column,
                        rows,
                        row -> !isUuid(column, row),
                        row -> shown(column, row) + " is not a UUID in lower case");
            case DATE ->
                outside(column, rows, Times.MIN_DAY, Times.MAX_DAY, "a date must be in the years 0001 to 9999");
            case TIME ->
                outside(column, rows, 0, Times.MICROS_PER_DAY - 1, "a time must be from 00:00 to before 24:00");
            case TIMESTAMP, TIMESTAMPTZ ->
                outside(
                        column,
                        rows,
                        Times.MIN_MICROS,
                        Times.MAX_MICROS,
                        "a timestamp must be in the years 0001 to 9999");
            case BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT, FLOAT, DOUBLE, BLOB -> null;
        };
    }

    private static @Nullable Misfit outside(ColumnView column, Rows rows, long least, long greatest, String rule) {
        for (int nth = 0; nth < rows.count(); nth++) {
            int row = rows.get(nth);
            long value = column.getLong(row);
            if ((value < least || value > greatest) && !column.isNull(row)) {
                return new Misfit(row, rule);
            }
        }
        return null;
    }

    private static @Nullable Misfit textMisfit(ColumnView column, Rows rows) {
        if (rows.count() == 0
                || isAscii(column.bytesAddress(rows.get(0)), column.bytesAddress(rows.get(rows.count() - 1) + 1))) {
            return null;
        }
        CharsetDecoder decoder = UTF_8.newDecoder();
        CharBuffer decoded = CharBuffer.allocate(4096);
        return first(column, rows, row -> !isUtf8(column, row, decoder, decoded), row -> "the text is not valid UTF-8");
    }

    private static boolean isAscii(long from, long to) {
        long seen = 0;
        long at = from;
        for (; at + Long.BYTES <= to; at += Long.BYTES) {
            seen |= MemoryUtil.getLong(at);
        }
        for (; at < to; at++) {
            seen |= MemoryUtil.getByte(at);
        }
        return (seen & HIGH_BITS) == 0;
    }

    private static boolean isUtf8(ColumnView column, int row, CharsetDecoder decoder, CharBuffer decoded) {
        if (isAscii(column.bytesAddress(row), column.bytesAddress(row + 1))) {
            return true;
        }
        ByteBuffer bytes = ByteBuffer.wrap(column.getBytes(row));
        decoder.reset();
        CoderResult result;
        do {
            result = decoder.decode(bytes, decoded.clear(), true);
        } while (result.isOverflow());
        return !result.isError();
    }

    private static boolean isJson(ColumnView column, int row) {
        try {
            Values.coerce(ColumnType.Scalar.JSON, new String(column.getBytes(row), UTF_8));
            return true;
        } catch (ForebayException notJson) {
            return false;
        }
    }

    /** A key is its value, so there is one spelling. */
    private static boolean isUuid(ColumnView column, int row) {
        boolean fits = column.length(row) == UUID_LENGTH;
        for (int at = 0; fits && at < UUID_LENGTH; at++) {
            byte next = MemoryUtil.getByte(column.bytesAddress(row) + at);
            boolean dash = at == 8 || at == 13 || at == 18 || at == 23;
            fits = dash ? next == '-' : ((next >= '0' && next <= '9') || (next >= 'a' && next <= 'f'));
        }
        return fits;
    }

    private static String shown(ColumnView column, int row) {
        return Values.describe(new String(column.getBytes(row), UTF_8));
    }

    private static @Nullable Misfit first(ColumnView column, Rows rows, IntPredicate bad, IntFunction<String> reason) {
        for (int nth = 0; nth < rows.count(); nth++) {
            int row = rows.get(nth);
            if (!column.isNull(row) && bad.test(row)) {
                return new Misfit(row, reason.apply(row));
            }
        }
        return null;
    }
}
