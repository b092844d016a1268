package dev.forebay.sql.view.flow;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.ByteKey;
import dev.forebay.model.batch.ByteRun;
import dev.forebay.model.batch.CellValues;
import dev.forebay.model.batch.Cells;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.batch.SortedBytes;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.ViewOptions;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Gives a query's rows their hidden key. That spells the columns which tell them apart, NULL or not, or if there are none,
 * a digest of the whole row and which of its copies this is.
 */
public final class ViewRows implements Operator {
    private static final Cells NOTHING = new Cells(new byte[0]);

    private final FlowState state;
    private final List<Layout> layouts;
    private final int @Nullable [] key;
    private final Bag copies;
    private final ByteRun scratch = new ByteRun();
    private Target target = (hiddenKey, before, after) -> {};

    /** Takes the view's changes. Each row ends with its hidden key, and null stands for none. */
    public interface Target {
        void change(byte[] key, @Nullable Cells before, @Nullable Cells after);
    }

    public ViewRows(TableDefinition view, FlowState state) {
        this.state = state;
        layouts = Layout.of(ArrowSchemas.of(view.visibleColumns()));
        boolean hasKey = view.options().view().flatMap(ViewOptions::key).isPresent();
        key = hasKey ? view.indexesOf(view.lookUpKey()) : null;
        copies = new Bag(state, false);
    }

    public void sendTo(Target next) {
        target = next;
    }

    @Override
    public void accept(List<Cells> removed, List<Cells> added) {
        if (key == null) {
            countCopies(removed, added);
            return;
        }
        Map<ByteKey, Cells> gone = new LinkedHashMap<>();
        removed.forEach(row ->
                gone.put(new ByteKey(SortedBytes.add(row, key, layouts, scratch).take()), row));
        for (Cells row : added) {
            byte[] spelled = SortedBytes.add(row, key, layouts, scratch).take();
            Cells before = gone.remove(new ByteKey(spelled));
            if (before == null || !Arrays.equals(before.toBytes(), row.toBytes())) {
                target.change(spelled, before == null ? null : keyed(before, spelled), keyed(row, spelled));
            }
        }
        gone.forEach((spelled, row) -> target.change(spelled.bytes(), keyed(row, spelled.bytes()), null));
    }

    private void countCopies(List<Cells> removed, List<Cells> added) {
        state.enter(this);
        Map<Bag.Entry, Cells> rows = new HashMap<>();
        removed.forEach(row ->
                rows.put(copies.change(copies.addDigest(row, copies.newKey()).take(), NOTHING, false), row));
        added.forEach(row ->
                rows.put(copies.change(copies.addDigest(row, copies.newKey()).take(), NOTHING, true), row));
        copies.settle();
        int space = copies.newKey().length();
        rows.forEach((entry, row) -> {
            for (long copy = Math.min(entry.before, entry.after); copy < Math.max(entry.before, entry.after); copy++) {
                byte[] spelled = scratch.add(entry.key, space, entry.key.length - space)
                        .addVarint(Math.toIntExact(copy))
                        .take();
                Cells whole = keyed(row, spelled);
                target.change(spelled, copy < entry.before ? whole : null, copy < entry.after ? whole : null);
            }
        });
    }

    private Cells keyed(Cells row, byte[] spelled) {
        CellValues.addBytes(spelled, row.first(layouts.size(), scratch));
        return new Cells(scratch.take());
    }
}
