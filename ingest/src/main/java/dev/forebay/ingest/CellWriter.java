package dev.forebay.ingest;

import com.fasterxml.jackson.core.io.NumberInput;
import dev.forebay.ingest.spelling.PlainNumber;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.value.Times;
import dev.forebay.model.value.VectorValues;
import java.nio.CharBuffer;
import java.util.UUID;
import java.util.stream.LongStream;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.VarCharVector;
import org.jspecify.annotations.Nullable;

/**
 * Writes the values of one column from their text. The usual spellings go from the parser's characters to the vector
 * with no object; the rest, and every refusal, take the way of {@link Values#coerce}, which defines the result.
 */
final class CellWriter {
    private static final long NOT_PLAIN = Long.MIN_VALUE;
    private static final int LONG_DIGITS = 18;
    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> power * 10).limit(LONG_DIGITS + 1).toArray();

    private final FieldVector vector;
    private final ColumnType type;
    private byte[] ascii = new byte[64];
    private int digitsAfterPoint;

    CellWriter(FieldVector vector, ColumnType type) {
        this.vector = vector;
        this.type = type;
    }

    ColumnType type() {
        return type;
    }

    void write(int row, char[] text, int start, int end) {
        if (!writeUsual(row, text, start, end)) {
            write(row, new String(text, start, end - start));
        }
    }

    void write(int row, @Nullable Object value) {
        VectorValues.write(vector, type, row, value);
    }

    /** The bytes must be valid. */
    void writeUtf8(int row, byte[] text, int start, int end) {
        ((VarCharVector) vector).setSafe(row, text, start, end - start);
    }

    /** For a column of numbers. False if only the number's text can say whether it fits, or what is nearest to it. */
    boolean writeNumber(int row, PlainNumber number) {
        long digits = number.digits();
        if (type == ColumnType.Scalar.DOUBLE) {
            // Both are exact as doubles, so their quotient is rounded once, as the text would be.
            long size = Math.abs(digits);
            double quotient = (double) size / (double) POWERS_OF_TEN[number.scale()];
            double nearest = size < 1L << 53 ? quotient : NumberInput.parseDouble(size + "E-" + number.scale(), true);
            ((Float8Vector) vector).setSafe(row, number.isNegative() ? -nearest : nearest);
            return true;
        }
        digitsAfterPoint = number.scale();
        return type instanceof ColumnType.Decimal decimal
                ? writeDecimal(row, decimal, digits)
                : number.scale() == 0 && WholeNumbers.write(vector, row, digits);
    }

    private boolean writeUsual(int row, char[] text, int start, int end) {
        if (type instanceof ColumnType.Decimal decimal) {
            return writeDecimal(row, decimal, digits(text, start, end));
        }
        if (!(type instanceof ColumnType.Scalar scalar)) {
            return false;
        }
        return switch (scalar) {
            case TINYINT, SMALLINT, INTEGER, BIGINT -> {
                long number = digits(text, start, end);
                yield number != NOT_PLAIN && digitsAfterPoint == 0 && WholeNumbers.write(vector, row, number);
            }
            case DOUBLE -> writeDouble(row, text, start, end);
            case VARCHAR -> writeAscii(row, text, start, end);
            case DATE -> writeTime(row, Times.parseDate(text, start, end));
            case TIME -> writeTime(row, Times.parseTime(text, start, end));
            case TIMESTAMP, TIMESTAMPTZ -> writeTime(row, Times.parseTimestamp(text, start, end));
            case BOOLEAN -> writeBoolean(row, CharBuffer.wrap(text, start, end - start));
            case FLOAT, JSON, BLOB, UUID -> false;
        };
    }

    /** In the column's own unit: days or microseconds. */
    boolean writeTime(int row, long time) {
        return time != Times.INVALID && WholeNumbers.write(vector, row, time);
    }

    private boolean writeBoolean(int row, CharSequence text) {
        boolean truth = "true".contentEquals(text);
        if (!truth && !"false".contentEquals(text)) {
            return false;
        }
        ((BitVector) vector).setSafe(row, truth ? 1 : 0);
        return true;
    }

    private boolean writeDecimal(int row, ColumnType.Decimal decimal, long digits) {
        int zeros = decimal.scale() - digitsAfterPoint;
        int room = Math.min(decimal.precision(), LONG_DIGITS) - zeros;
        if (digits == NOT_PLAIN || zeros < 0 || room < 0 || Math.abs(digits) >= POWERS_OF_TEN[room]) {
            return false;
        }
        ((DecimalVector) vector).setSafe(row, digits * POWERS_OF_TEN[zeros]);
        return true;
    }

    private boolean writeDouble(int row, char[] text, int start, int end) {
        if (digits(text, start, end) == NOT_PLAIN) {
            return false;
        }
        ((Float8Vector) vector).setSafe(row, NumberInput.parseDouble(text, start, end - start, true));
        return true;
    }

    private boolean writeAscii(int row, char[] text, int start, int end) {
        int length = end - start;
        if (ascii.length < length) {
            ascii = new byte[length];
        }
        int allBits = 0;
        for (int i = 0; i < length; i++) {
            allBits |= text[start + i];
            ascii[i] = (byte) text[start + i];
        }
        if (allBits >= 0x80) {
            return false;
        }
        ((VarCharVector) vector).setSafe(row, ascii, 0, length);
        return true;
    }

    /** The digits of a number like -12.50 as one integer, if it has at most 18. Sets {@link #digitsAfterPoint}. */
    private long digits(char[] text, int start, int end) {
        boolean negative = start < end && text[start] == '-';
        long value = 0;
        int count = 0;
        int point = -1;
        for (int i = negative ? start + 1 : start; i < end; i++) {
            char next = text[i];
            if (next >= '0' && next <= '9' && count < LONG_DIGITS) {
                value = value * 10 + (next - '0');
                count++;
            } else if (next == '.' && point < 0) {
                point = count;
            } else {
                return NOT_PLAIN;
            }
        }
        digitsAfterPoint = point < 0 ? 0 : count - point;
        if (count == 0) {
            return NOT_PLAIN;
        }
        return negative ? -value : value;
    }
}
