package dev.forebay.tableserver.generate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.table.Formula;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarCharVector;
import org.jspecify.annotations.Nullable;

/** Computes a generated column by its {@link Formula}. */
final class FormulaColumn {
    private final Formula formula;
    private final FieldVector target;
    private long lastSpelled;
    private byte @Nullable [] lastText;

    /** @param target empty, of the column's type */
    FormulaColumn(Formula formula, FieldVector target, int rows) {
        this.formula = formula;
        this.target = target;
        target.setInitialCapacity(Math.max(1, rows));
        target.allocateNew();
    }

    /** Throws {@link ArithmeticException} for a value that is out of range. Rows come in rising order. */
    void compute(ColumnView input, int row) {
        if (input.isNull(row)) {
            return;
        }
        long result = formula.apply(input.getLong(row));
        if (!(target instanceof VarCharVector texts)) {
            put(result, row);
            return;
        }
        // Neighbours mostly share their hour or day.
        if (lastText == null || result != lastSpelled) {
            lastText = formula.spell(result).getBytes(UTF_8);
            lastSpelled = result;
        }
        texts.setSafe(row, lastText);
    }

    /** Of a value that is not NULL. */
    void copy(ColumnView given, int row) {
        if (target instanceof VarCharVector texts) {
            texts.setSafe(row, given.getBytes(row));
        } else {
            put(given.getLong(row), row);
        }
    }

    private void put(long value, int row) {
        ArrowBuf data = target.getDataBuffer();
        switch (((BaseFixedWidthVector) target).getTypeWidth()) {
            case Long.BYTES -> data.setLong((long) Long.BYTES * row, value);
            case Integer.BYTES -> data.setInt((long) Integer.BYTES * row, (int) value);
            case Short.BYTES -> data.setShort((long) Short.BYTES * row, (int) value);
            default -> data.setByte(row, (int) value);
        }
        BitVectorHelper.setBit(target.getValidityBuffer(), row);
    }
}
