package dev.forebay.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.value.Times;
import dev.forebay.model.value.Values;
import dev.forebay.model.value.VectorValues;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.complex.ListVector;

/**
 * Tells quickly whether a vector in the Arrow form of a type holds only values of that type, spelled as a table stores
 * them. Arrow's types are wider: its text need not be UTF-8, nor its decimals within their precision.
 */
final class ValueChecks {
    private static final long HIGH_BITS = 0x8080808080808080L;
    private static final Pattern CANONICAL_UUID = Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");

    private ValueChecks() {}

    static boolean allFit(FieldVector vector, ColumnType type) {
        if (vector.getValueCount() == 0) {
            return true;
        }
        if (type instanceof ColumnType.Scalar scalar) {
            return scalarsFit(vector, scalar);
        }
        if (type instanceof ColumnType.Decimal decimal) {
            return decimalsFit((DecimalVector) vector, decimal.precision());
        }
        List<FieldVector> children = vector.getChildrenFromFields();
        if (type instanceof ColumnType.StructOf struct) {
            return IntStream.range(0, children.size())
                    .allMatch(
                            i -> allFit(children.get(i), struct.members().get(i).type()));
        }
        return vector.getOffsetBuffer().getInt(0) == 0
                && (type instanceof ColumnType.MapOf map
                        ? mapsFit((ListVector) vector, map)
                        : allFit(children.get(0), ((ColumnType.ListOf) type).element()));
    }

    private static boolean scalarsFit(FieldVector vector, ColumnType.Scalar type) {
        ArrowBuf data = vector.getDataBuffer();
        return switch (type) {
            case BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT, FLOAT, DOUBLE -> true;
            case BLOB -> vector.getOffsetBuffer().getInt(0) == 0;
            case VARCHAR -> isText((VarCharVector) vector);
            case JSON -> isText((VarCharVector) vector) && isJson((VarCharVector) vector);
            case UUID ->
                isText((VarCharVector) vector)
                        && each(
                                vector,
                                row -> CANONICAL_UUID
                                        .matcher(new String(((VarCharVector) vector).get(row), UTF_8))
                                        .matches());
            case DATE -> each(vector, row -> within(data.getInt(row * 4L), Times.MIN_DAY, Times.MAX_DAY));
            case TIME -> each(vector, row -> within(data.getLong(row * 8L), 0, Times.MICROS_PER_DAY - 1));
            case TIMESTAMP, TIMESTAMPTZ ->
                each(vector, row -> within(data.getLong(row * 8L), Times.MIN_MICROS, Times.MAX_MICROS));
        };
    }

    private static boolean decimalsFit(DecimalVector vector, int precision) {
        long bound =
                precision > 18 ? Long.MAX_VALUE : BigInteger.TEN.pow(precision).longValueExact() - 1;
        ArrowBuf data = vector.getDataBuffer();
        return each(vector, row -> {
            long low = data.getLong(row * 16L);
            boolean small = data.getLong(row * 16L + 8) == low >> 63 && within(low, -bound, bound);
            return small || vector.getObject(row).precision() <= precision;
        });
    }

    private static boolean mapsFit(ListVector vector, ColumnType.MapOf type) {
        FieldVector entries = vector.getDataVector();
        FieldVector keys = entries.getChildrenFromFields().get(0);
        Set<Object> seen = new TreeSet<>(Values::compare);
        return entries.getNullCount() == 0
                && keys.getNullCount() == 0
                && allFit(keys, type.key())
                && allFit(entries.getChildrenFromFields().get(1), type.value())
                && each(vector, row -> {
                    seen.clear();
                    return IntStream.range(vector.getElementStartIndex(row), vector.getElementEndIndex(row))
                            .allMatch(i -> seen.add(requireNonNull(VectorValues.read(keys, type.key(), i))));
                });
    }

    private static boolean isText(VarCharVector vector) {
        ArrowBuf data = vector.getDataBuffer();
        int end = vector.getStartOffset(vector.getValueCount());
        long allBits = 0;
        int at = 0;
        for (; at + 8 <= end; at += 8) {
            allBits |= data.getLong(at);
        }
        for (; at < end; at++) {
            allBits |= data.getByte(at);
        }
        return vector.getStartOffset(0) == 0 && ((allBits & HIGH_BITS) == 0 || isUtf8(vector, end));
    }

    /** The whole buffer is UTF-8, and no value starts inside a character. */
    private static boolean isUtf8(VarCharVector vector, int end) {
        ArrowBuf data = vector.getDataBuffer();
        for (int row = 0; row < vector.getValueCount(); row++) {
            int start = vector.getStartOffset(row);
            if (start < end && (data.getByte(start) & 0xC0) == 0x80) {
                return false;
            }
        }
        CharsetDecoder decoder = UTF_8.newDecoder();
        ByteBuffer bytes = data.nioBuffer(0, end);
        CharBuffer discarded = CharBuffer.allocate(4096);
        while (bytes.hasRemaining()) {
            if (decoder.decode(bytes, discarded.clear(), true).isError()) {
                return false;
            }
        }
        return true;
    }

    private static boolean isJson(VarCharVector vector) {
        return each(vector, row -> {
            try {
                Values.coerce(ColumnType.Scalar.JSON, new String(vector.get(row), UTF_8));
                return true;
            } catch (ForebayException notJson) {
                return false;
            }
        });
    }

    private static boolean each(FieldVector vector, IntPredicate fits) {
        boolean hasNulls = vector.getNullCount() > 0;
        for (int row = 0, rows = vector.getValueCount(); row < rows; row++) {
            if (!(hasNulls && vector.isNull(row)) && !fits.test(row)) {
                return false;
            }
        }
        return true;
    }

    private static boolean within(long value, long least, long greatest) {
        return value >= least && value <= greatest;
    }
}
