package dev.forebay.sql.view.flow;

import dev.forebay.model.batch.ByteRun;
import dev.forebay.model.batch.CellValues;
import dev.forebay.model.batch.Cells;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.batch.SortedBytes;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import dev.forebay.sql.view.plan.Step;
import java.math.BigInteger;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Counts, sums and averages. Of distinct values, it also keeps how often each is in each group. */
final class Totals implements Aggregator {
    private static final BigInteger TOO_LARGE = BigInteger.TEN.pow(ColumnType.Decimal.MAX_PRECISION);

    private final Step.Total total;

    /** -1 to count rows. */
    private final int cell;

    private final Layout layout;
    private final int scale;
    private final @Nullable Bag values;
    private final ByteRun scratch = new ByteRun();

    Totals(Step.Total total, Places input, FlowState state) {
        this.total = total;
        cell = total.argument().isEmpty() ? -1 : input.of(total.argument())[0];
        layout = cell < 0
                ? new Layout(Layout.Kind.BIT, List.of())
                : input.layouts().get(cell);
        scale = cell >= 0 && total.argument().get(0).type() instanceof ColumnType.Decimal decimal ? decimal.scale() : 0;
        values = total.distinct() && cell >= 0 ? new Bag(state, false) : null;
    }

    @Override
    public Part open(byte[] groupKey, Cells stored) {
        return new Sum(groupKey, ExactSum.decode(stored));
    }

    @Override
    public void settle() {
        if (values != null) {
            values.settle();
        }
    }

    private final class Sum implements Part {
        private final byte[] groupKey;
        private final ExactSum sum;
        private final Set<Bag.Entry> touched = values == null ? Set.of() : new LinkedHashSet<>();

        Sum(byte[] groupKey, ExactSum sum) {
            this.groupKey = groupKey;
            this.sum = sum;
        }

        @Override
        public void change(Cells row, boolean isAdded) {
            if (cell >= 0 && row.isNull(cell)) {
                return;
            }
            if (values == null) {
                add(row, cell, isAdded ? 1 : -1);
                return;
            }
            ByteRun key = values.newKey().add(groupKey);
            SortedBytes.add(row, cell, layout, key);
            if (total.function() != Step.Function.COUNT) {
                row.copy(cell, scratch);
            }
            touched.add(values.change(key.take(), new Cells(scratch.take()), isAdded));
        }

        @Override
        public void finish() {
            for (Bag.Entry value : touched) {
                if ((value.before == 0) != (value.after == 0)) {
                    add(value.row, 0, value.before == 0 ? 1 : -1);
                }
            }
        }

        @Override
        public void encode(ByteRun out) {
            sum.encode(out);
        }

        @Override
        public void addResults(ByteRun out) {
            if (total.function() == Step.Function.COUNT) {
                CellValues.addLong(sum.count(), Long.BYTES, out);
            } else if (sum.count() == 0) {
                out.add(0);
            } else if (total.target().type() == ColumnType.Scalar.DOUBLE) {
                CellValues.addDouble(
                        sum.dividedBy(total.function() == Step.Function.SUM ? 1 : sum.count(), scale), out);
            } else if (sum.whole().abs().compareTo(TOO_LARGE) < 0) {
                CellValues.addUnscaled(sum.whole(), out);
            } else {
                throw new ForebayException(
                        ErrorCode.QUERY_FAILED,
                        "A sum does not fit " + total.target().type());
            }
        }

        private void add(Cells row, int place, int sign) {
            if (total.function() == Step.Function.COUNT) {
                sum.count(sign);
            } else {
                sum.add(row, place, layout.kind(), sign);
            }
        }
    }
}
