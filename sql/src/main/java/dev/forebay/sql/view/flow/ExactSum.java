package dev.forebay.sql.view.flow;

import dev.forebay.model.batch.ByteRun;
import dev.forebay.model.batch.CellValues;
import dev.forebay.model.batch.Cells;
import dev.forebay.model.batch.Layout;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;

/**
 * A count and a sum with no rounding, of floating-point numbers too. So a value that is taken out again leaves no trace,
 * and the result does not hang on the order of the changes.
 */
final class ExactSum {
    private static final int FRACTION_BITS = 52;

    /** How many values it has: all, those that are NaN, and each of the two infinities. */
    private final long[] counts = new long[4];

    /** The sum is {@code (large + small) * 2^exponent}. */
    private BigInteger large = BigInteger.ZERO;

    private long small;
    private int exponent;

    static ExactSum decode(Cells stored) {
        ExactSum sum = new ExactSum();
        if (stored.count() > 0) {
            sum.large = new BigInteger(stored.getBytes(0));
            sum.exponent = (int) stored.getLong(1);
            for (int nth = 0; nth < stored.count() - 2; nth++) {
                sum.counts[nth] = stored.getLong(nth + 2);
            }
        }
        return sum;
    }

    void encode(ByteRun out) {
        CellValues.addBytes(whole().toByteArray(), out);
        CellValues.addLong(exponent, Short.BYTES, out);
        for (int nth = 0; nth < (counts[1] + counts[2] + counts[3] == 0 ? 1 : counts.length); nth++) {
            CellValues.addLong(counts[nth], Long.BYTES, out);
        }
    }

    long count() {
        return counts[0];
    }

    void count(int sign) {
        counts[0] += sign;
    }

    void add(Cells row, int cell, Layout.Kind kind, int sign) {
        count(sign);
        if (kind == Layout.Kind.FLOAT32 || kind == Layout.Kind.FLOAT64) {
            add(row.getDouble(cell), sign);
        } else if (kind != Layout.Kind.DECIMAL
                && Math.abs(small >> 61) <= 1
                && Math.abs(row.getLong(cell) >> 61) <= 1) {
            small += sign * row.getLong(cell);
        } else {
            large = whole().add(row.getUnscaled(cell).multiply(BigInteger.valueOf(sign)));
            small = 0;
        }
    }

    /** Of integers, or of decimals without their point. */
    BigInteger whole() {
        return large.add(BigInteger.valueOf(small));
    }

    /** Rounded once. */
    double dividedBy(long divisor, int decimalScale) {
        if (counts[1] > 0 || (counts[2] > 0 && counts[3] > 0)) {
            return Double.NaN;
        }
        if (counts[2] + counts[3] > 0) {
            return counts[2] > 0 ? Double.POSITIVE_INFINITY : Double.NEGATIVE_INFINITY;
        }
        BigInteger dividend = whole();
        if (decimalScale == 0
                && Math.abs(exponent) < 900
                && dividend.bitLength() <= (divisor == 1 ? 900 : FRACTION_BITS)) {
            return Math.scalb(dividend.doubleValue(), exponent) / (double) divisor;
        }
        BigDecimal below = new BigDecimal(BigInteger.valueOf(divisor).shiftLeft(-exponent), -decimalScale);
        return new BigDecimal(dividend).divide(below, MathContext.DECIMAL128).doubleValue();
    }

    private void add(double value, int sign) {
        if (!Double.isFinite(value)) {
            counts[Double.isNaN(value) ? 1 : value > 0 ? 2 : 3] += sign;
        } else if (value != 0) {
            int own = Math.max(Math.getExponent(value), Double.MIN_EXPONENT) - FRACTION_BITS;
            long digits = (long) Math.scalb(value, -own);
            int zeros = Long.numberOfTrailingZeros(digits);
            if (own + zeros < exponent) {
                large = large.shiftLeft(exponent - own - zeros);
                exponent = own + zeros;
            }
            large = large.add(BigInteger.valueOf(sign * (digits >> zeros)).shiftLeft(own + zeros - exponent));
        }
    }
}
