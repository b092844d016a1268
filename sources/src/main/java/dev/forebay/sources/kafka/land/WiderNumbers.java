package dev.forebay.sources.kafka.land;

import dev.forebay.model.table.ColumnType;
import dev.forebay.sources.kafka.format.Cells;
import java.math.BigDecimal;
import java.util.Map;
import java.util.Optional;

/** Finds the exact type that holds a column's numbers and one more. A BIGINT cannot become a DOUBLE without loss. */
final class WiderNumbers {
    private static final Map<ColumnType, Integer> DIGITS = Map.of(
            ColumnType.Scalar.TINYINT,
            3,
            ColumnType.Scalar.SMALLINT,
            5,
            ColumnType.Scalar.INTEGER,
            10,
            ColumnType.Scalar.BIGINT,
            19);

    private WiderNumbers() {}

    static Optional<ColumnType> of(ColumnType type, Object value) {
        Integer digits = DIGITS.get(type);
        ColumnType held = digits == null ? type : new ColumnType.Decimal(digits, 0);
        if (!(held instanceof ColumnType.Decimal decimal)
                || !(value instanceof Number || value instanceof Cells.Digits)) {
            return Optional.empty();
        }
        BigDecimal number;
        try {
            number = new BigDecimal(value.toString()).stripTrailingZeros();
        } catch (NumberFormatException | ArithmeticException notFinite) {
            return Optional.empty();
        }
        int scale = Math.max(decimal.scale(), number.scale());
        long whole = Math.max(decimal.precision() - decimal.scale(), (long) number.precision() - number.scale());
        if (whole + scale > ColumnType.Decimal.MAX_PRECISION) {
            return Optional.empty();
        }
        return Optional.of(
                digits != null && scale == 0 && number.toBigInteger().bitLength() < Long.SIZE
                        ? ColumnType.Scalar.BIGINT
                        : new ColumnType.Decimal((int) whole + scale, scale));
    }
}
