package dev.forebay.model.table;

import dev.forebay.model.table.ColumnType.Scalar;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Which types a column can take later in its life: those that hold all its values, and that Hudi's readers follow. */
public final class Widening {
    /** The digits of each integer type's greatest value. */
    private static final Map<ColumnType, Integer> DIGITS =
            Map.of(Scalar.TINYINT, 3, Scalar.SMALLINT, 5, Scalar.INTEGER, 10, Scalar.BIGINT, 19);

    private static final int FLOAT_DIGITS = 7;
    private static final int DOUBLE_DIGITS = 15;

    private Widening() {}

    /** True for equal types too. */
    public static boolean allows(ColumnType from, ColumnType to) {
        return allows(from, to, false);
    }

    /** Whether, beyond that, each value is spelled as before in a record key, a folder or a stored map's key. */
    static boolean keepsSpelling(ColumnType from, ColumnType to) {
        if (from instanceof ColumnType.Decimal narrow && to instanceof ColumnType.Decimal wide) {
            return narrow.scale() == wide.scale();
        }
        return from.equals(to) || (DIGITS.containsKey(from) && DIGITS.containsKey(to));
    }

    /**
     * The DOUBLE that a FLOAT becomes. Hudi's readers go through Java's text, so that 1.1 stays 1.1, and we must give
     * the same value as they do.
     */
    public static double toDouble(float value) {
        boolean smallWholeNumber = Math.abs(value) < 0x1p24f && value == (int) value;
        return smallWholeNumber ? value : Double.parseDouble(Float.toString(value));
    }

    private static boolean allows(ColumnType from, ColumnType to, boolean inStruct) {
        if (from instanceof ColumnType.ListOf narrow && to instanceof ColumnType.ListOf wide) {
            return allows(narrow.element(), wide.element(), inStruct);
        }
        if (from instanceof ColumnType.MapOf narrow && to instanceof ColumnType.MapOf wide) {
            return allows(narrow.key(), wide.key())
                    && keepsSpelling(narrow.key(), wide.key())
                    && allows(narrow.value(), wide.value(), inStruct);
        }
        if (from instanceof ColumnType.StructOf narrow && to instanceof ColumnType.StructOf wide) {
            return allowsMembers(narrow.members(), wide.members());
        }
        // Spark rebuilds a struct around such a value, and so turns a NULL struct into a struct of NULLs.
        return from.equals(to) || (isExact(from, to) && !(inStruct && sparkGoesThroughText(from, to)));
    }

    private static boolean allowsMembers(List<ColumnType.Member> from, List<ColumnType.Member> to) {
        return from.size() == to.size()
                && IntStream.range(0, from.size())
                        .allMatch(i -> from.get(i).name().equals(to.get(i).name())
                                && allows(from.get(i).type(), to.get(i).type(), true));
    }

    private static boolean isExact(ColumnType from, ColumnType to) {
        Integer digits = DIGITS.get(from);
        if (digits != null) {
            return digits <= wholeDigits(to);
        }
        if (from instanceof ColumnType.Decimal narrow && to instanceof ColumnType.Decimal wide) {
            return narrow.scale() <= wide.scale() && wholeDigits(narrow) <= wholeDigits(wide);
        }
        return from == Scalar.FLOAT && to == Scalar.DOUBLE;
    }

    /** The length up to which the type holds every integer, or every value of an integer type. */
    private static int wholeDigits(ColumnType type) {
        if (type instanceof ColumnType.Decimal decimal) {
            return decimal.precision() - decimal.scale();
        }
        return type == Scalar.FLOAT
                ? FLOAT_DIGITS
                : type == Scalar.DOUBLE ? DOUBLE_DIGITS : DIGITS.getOrDefault(type, 0);
    }

    private static boolean sparkGoesThroughText(ColumnType from, ColumnType to) {
        return from == Scalar.FLOAT || (DIGITS.containsKey(from) && to instanceof ColumnType.Decimal);
    }
}
