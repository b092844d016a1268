package dev.forebay.ingest;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Names;
import dev.forebay.model.value.Times;
import java.math.BigDecimal;
import java.util.EnumSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the narrowest type that holds every value it has been shown, and gives it back unchanged. */
final class ScalarGuess {
    private static final Pattern NUMBER = Pattern.compile("-?(0|[1-9]\\d*+)(\\.\\d++)?([eE][+-]?\\d{1,4})?");
    private static final Pattern NOT_FINITE = Pattern.compile("NaN|nan|-?(Infinity|inf)");
    private static final Pattern ISO_TIMESTAMP = Pattern.compile("\\d{4}-\\d\\d-\\d\\d([T ][\\d:.]++(.+)?)?");
    private static final Pattern TIME = Pattern.compile("\\d\\d:\\d\\d:[\\d.]++|[\\d:]++ [AP]M");
    private static final int MAX_NUMBER_LENGTH = 100;
    private static final int DIGITS_THAT_A_DOUBLE_KEEPS = 15;

    private final Set<ColumnType.Scalar> seen = EnumSet.noneOf(ColumnType.Scalar.class);
    private boolean fitsBigint = true;
    private boolean fitsDouble = true;
    private boolean hasFraction;
    private int wholeDigits;
    private int scale;

    boolean isEmpty() {
        return seen.isEmpty();
    }

    boolean isText() {
        return seen.contains(ColumnType.Scalar.VARCHAR);
    }

    /** A cell of CSV, or a number or a truth value of JSON. */
    void addLiteral(String text) {
        if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
            seen.add(ColumnType.Scalar.BOOLEAN);
        } else if (text.length() <= MAX_NUMBER_LENGTH && NUMBER.matcher(text).matches()) {
            addNumber(text);
        } else if (NOT_FINITE.matcher(text).matches()) {
            seen.add(ColumnType.Scalar.DOUBLE);
            fitsBigint = false;
            hasFraction = true;
            wholeDigits = Short.MAX_VALUE;
        } else {
            addString(text);
        }
    }

    /** As {@link #addLiteral} for the number that is {@code digits} over a power of ten. False if only its text will do. */
    boolean addNumber(long digits, int before, int after) {
        boolean surelyFits =
                before + after <= DIGITS_THAT_A_DOUBLE_KEEPS || (after == 0 && Math.abs(digits) < 1L << 53);
        if (fitsDouble && !surelyFits) {
            return false;
        }
        if (wholeDigits == 0) {
            seen.add(ColumnType.Scalar.DOUBLE);
        }
        wholeDigits = Math.max(wholeDigits, before);
        if (after > scale) {
            scale = after;
            hasFraction = true;
            fitsBigint = false;
        }
        return true;
    }

    /** A value whose type is known. */
    void add(ColumnType.Scalar type) {
        seen.add(type);
    }

    /** A string of JSON, which is never taken for a number. */
    void addString(String text) {
        if (!isText()) {
            seen.add(timeOrText(text));
        }
    }

    /** Takes in all that another has been shown. */
    void addAll(ScalarGuess other) {
        seen.addAll(other.seen);
        fitsBigint &= other.fitsBigint;
        fitsDouble &= other.fitsDouble;
        hasFraction |= other.hasFraction;
        wholeDigits = Math.max(wholeDigits, other.wholeDigits);
        scale = Math.max(scale, other.scale);
    }

    ColumnType type() {
        if (seen.equals(EnumSet.of(ColumnType.Scalar.DATE, ColumnType.Scalar.TIMESTAMP))) {
            return ColumnType.Scalar.TIMESTAMP;
        }
        if (seen.size() != 1) {
            return ColumnType.Scalar.VARCHAR;
        }
        return seen.contains(ColumnType.Scalar.DOUBLE)
                ? numberType()
                : seen.iterator().next();
    }

    private void addNumber(String text) {
        seen.add(ColumnType.Scalar.DOUBLE);
        BigDecimal number = new BigDecimal(text);
        boolean whole = text.chars().allMatch(character -> character == '-' || Character.isDigit(character));
        int digits = number.precision() - number.scale();
        hasFraction |= !whole;
        wholeDigits = Math.max(wholeDigits, digits);
        scale = Math.max(scale, number.scale());
        fitsBigint =
                fitsBigint && whole && (digits < 19 || number.toBigInteger().bitLength() < Long.SIZE);
        if (fitsDouble && (number.precision() > DIGITS_THAT_A_DOUBLE_KEEPS || Math.abs(digits) > 300)) {
            double nearest = Double.parseDouble(text);
            fitsDouble = Double.isFinite(nearest)
                    && new BigDecimal(NumberOutput.toString(nearest, true)).compareTo(number) == 0;
        }
    }

    private ColumnType numberType() {
        if (fitsBigint) {
            return ColumnType.Scalar.BIGINT;
        }
        if (fitsDouble && hasFraction) {
            return ColumnType.Scalar.DOUBLE;
        }
        return wholeDigits + scale <= ColumnType.Decimal.MAX_PRECISION
                ? new ColumnType.Decimal(ColumnType.Decimal.MAX_PRECISION, scale)
                : ColumnType.Scalar.VARCHAR;
    }

    private static ColumnType.Scalar timeOrText(String text) {
        Matcher timestamp = ISO_TIMESTAMP.matcher(text);
        if (timestamp.matches() && Times.parseTimestamp(text.toCharArray(), 0, text.length()) != Times.INVALID) {
            if (timestamp.group(1) == null) {
                return ColumnType.Scalar.DATE;
            }
            boolean local = timestamp.group(2) == null || Names.fold(text).endsWith("m");
            return local ? ColumnType.Scalar.TIMESTAMP : ColumnType.Scalar.TIMESTAMPTZ;
        }
        boolean time =
                TIME.matcher(text).matches() && Times.parseTime(text.toCharArray(), 0, text.length()) != Times.INVALID;
        return time ? ColumnType.Scalar.TIME : ColumnType.Scalar.VARCHAR;
    }
}
