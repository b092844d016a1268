package dev.forebay.model.value;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Names;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.regex.Pattern;

/** Converts numbers and their text. Exact types lose no digit; FLOAT and DOUBLE take their nearest value. */
final class NumberCoercion {
    /** Parsing is quadratic in the digits. The longest exact DOUBLE has 1,077 characters. */
    static final int MAX_LENGTH = 1100;

    private static final Pattern PLAIN = Pattern.compile("[+-]?(\\d++\\.?+\\d*+|\\.\\d++)([eE][+-]?\\d++)?");
    private static final Pattern ZERO = Pattern.compile("[+-]?[0.]++([eE].*)?");

    private NumberCoercion() {}

    static long whole(Object value, long least, long greatest) {
        long whole;
        if (value instanceof Long || value instanceof Integer || value instanceof Short || value instanceof Byte) {
            whole = ((Number) value).longValue();
        } else if (value instanceof String text && isFewDigits(text)) {
            whole = Long.parseLong(text);
        } else {
            BigDecimal exact = exact(value);
            if (exact.scale() > 0) {
                throw new Misfit("it is not a whole number");
            }
            if (wholeDigits(exact) > 19 || exact.toBigInteger().bitLength() > 63) {
                throw outside(least, greatest);
            }
            whole = exact.longValue();
        }
        if (whole < least || whole > greatest) {
            throw outside(least, greatest);
        }
        return whole;
    }

    static BigDecimal decimal(Object value, ColumnType.Decimal type) {
        BigDecimal exact = exact(value);
        if (exact.scale() > type.scale()) {
            throw new Misfit("it has more than %d digits after the point".formatted(type.scale()));
        }
        if (exact.signum() != 0 && wholeDigits(exact) > type.precision() - type.scale()) {
            throw new Misfit("it has more than %d digits before the point".formatted(type.precision() - type.scale()));
        }
        return exact.setScale(type.scale(), RoundingMode.UNNECESSARY);
    }

    /** The nearest DOUBLE, or with {@code single} the nearest FLOAT. */
    static double approximate(Object value, boolean single) {
        if (value instanceof Double || value instanceof Float) {
            double given = ((Number) value).doubleValue();
            return single && Double.isFinite(given) ? inRange((float) given, given == 0) : given;
        }
        return switch (Names.fold(value instanceof String text ? text.strip() : "")) {
            case "nan" -> Double.NaN;
            case "infinity", "+infinity", "inf", "+inf" -> Double.POSITIVE_INFINITY;
            case "-infinity", "-inf" -> Double.NEGATIVE_INFINITY;
            default -> {
                String text = plainText(value);
                double nearest = single ? Float.parseFloat(text) : Double.parseDouble(text);
                yield inRange(nearest, nearest == 0 && ZERO.matcher(text).matches());
            }
        };
    }

    /** The usual text of a key, which needs neither a pattern nor a decimal. */
    private static boolean isFewDigits(String text) {
        boolean fits = !text.isEmpty() && text.length() <= 18;
        for (int at = 0; fits && at < text.length(); at++) {
            fits = text.charAt(at) >= '0' && text.charAt(at) <= '9';
        }
        return fits;
    }

    private static double inRange(double nearest, boolean wasZero) {
        if (Double.isInfinite(nearest)) {
            throw new Misfit("it is too large");
        }
        if (nearest == 0 && !wasZero) {
            throw new Misfit("it is too small to tell from zero");
        }
        return nearest;
    }

    /** With no trailing zeros. Callers look at its size before they scale it, since an exponent can be huge. */
    private static BigDecimal exact(Object value) {
        try {
            return new BigDecimal(plainText(value)).stripTrailingZeros();
        } catch (NumberFormatException | ArithmeticException hugeExponent) {
            throw new Misfit("its exponent is out of range");
        }
    }

    private static String plainText(Object value) {
        String text;
        if (value instanceof Double number) {
            // The shortest digits that name the number, which Double.toString does not always give on Java 17.
            text = NumberOutput.toString(number, true);
        } else if (value instanceof Float number) {
            text = NumberOutput.toString(number, true);
        } else {
            text = value instanceof Number || value instanceof String
                    ? value.toString().strip()
                    : "";
        }
        if (text.length() > MAX_LENGTH) {
            throw new Misfit("a number has at most %d characters".formatted(MAX_LENGTH));
        }
        if (!PLAIN.matcher(text).matches()) {
            throw new Misfit("write a number as in -1234.5, with no unit and no separator between thousands");
        }
        return text;
    }

    private static long wholeDigits(BigDecimal number) {
        return (long) number.precision() - number.scale();
    }

    private static Misfit outside(long least, long greatest) {
        return new Misfit("the range is %d to %d".formatted(least, greatest));
    }
}
