package dev.forebay.sql.view.flow;

import dev.forebay.model.batch.ByteRun;
import dev.forebay.model.batch.CellValues;
import dev.forebay.model.batch.Cells;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.batch.SortedBytes;
import dev.forebay.sql.view.plan.Step;
import dev.forebay.sql.view.plan.Var;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Each group's first row in some order: a least or a greatest value, or a key's latest row. All rows are kept in that
 * order, and are looked at only when the first one goes.
 */
final class Firsts implements Aggregator {
    private final List<Step.Order> order;
    private final List<Layout> layouts;
    private final int[] ordering;
    private final int[] required;
    private final int[] values;

    /** What breaks a tie; null if the rows have no key. */
    private final int @Nullable [] identity;

    private final Bag rows;
    private final ByteRun scratch = new ByteRun();
    private Map<ByteBuffer, Bag.Entry> settled = Map.of();

    Firsts(Step.First first, Optional<List<Var>> key, Places input, FlowState state) {
        order = first.order();
        layouts = input.layouts();
        ordering = input.of(order.stream().map(Step.Order::by).toList());
        required = input.of(first.required());
        values = input.of(first.values());
        identity = key.map(input::of).orElse(null);
        rows = new Bag(state, key.isPresent());
    }

    @Override
    public Part open(byte[] groupKey, Cells stored) {
        return new Leader(
                groupKey,
                stored.count() == 0 ? null : new Bag.Entry(stored.getBytes(0), new Cells(stored.getBytes(1))));
    }

    @Override
    public void settle() {
        settled = rows.settle();
    }

    private final class Leader implements Part {
        private final byte[] groupKey;
        private final List<Bag.Entry> touched = new ArrayList<>(2);
        private Bag.@Nullable Entry first;

        Leader(byte[] groupKey, Bag.@Nullable Entry first) {
            this.groupKey = groupKey;
            this.first = first;
        }

        @Override
        public void change(Cells row, boolean isAdded) {
            for (int cell : required) {
                if (row.isNull(cell)) {
                    return;
                }
            }
            row.copy(values, scratch);
            Cells kept = new Cells(scratch.take());
            ByteRun key = rows.newKey().add(groupKey);
            for (int nth = 0; nth < ordering.length; nth++) {
                Step.Order by = order.get(nth);
                SortedBytes.add(row, ordering[nth], layouts.get(ordering[nth]), by.descending(), by.nullsFirst(), key);
            }
            if (identity != null) {
                SortedBytes.add(row, identity, layouts, key);
            } else if (!Arrays.equals(values, ordering)) {
                rows.addDigest(kept, key);
            }
            touched.add(rows.change(key.take(), kept, isAdded));
        }

        @Override
        public void finish() {
            Bag.Entry old = first;
            if (old != null && settled.containsKey(ByteBuffer.wrap(old.key))) {
                first = null;
            }
            touched.stream().filter(entry -> entry.after > 0).forEach(this::offer);
            // Every row that the change has left alone comes after the old first one.
            if (old != null && (first == null || Arrays.compareUnsigned(first.key, old.key) > 0)) {
                rows.scan(rows.newKey().add(groupKey).take(), old.key, entry -> {
                    boolean isTouched = settled.containsKey(ByteBuffer.wrap(entry.key));
                    if (!isTouched) {
                        offer(entry);
                    }
                    return isTouched;
                });
            }
        }

        @Override
        public void encode(ByteRun out) {
            if (first != null) {
                CellValues.addBytes(first.key, out);
                CellValues.addBytes(first.row.toBytes(), out);
            }
        }

        @Override
        public void addResults(ByteRun out) {
            (first == null ? new Cells(new byte[0]) : first.row).first(values.length, out);
        }

        private void offer(Bag.Entry entry) {
            if (first == null || Arrays.compareUnsigned(entry.key, first.key) < 0) {
                first = entry;
            }
        }
    }
}
