package dev.forebay.model.merge;

import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.key.KeyIndex;
import dev.forebay.model.table.TableDefinition;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** Applies the {@link MergeRule} to batches of changes, given in offset order, and tells which rows stand. */
public final class Winners {
    private final int[] keyIndexes;
    private final int orderingIndex;
    private final KeyIndex index;
    private final List<ColumnView[]> batches = new ArrayList<>();
    private final List<Rows> candidates = new ArrayList<>();
    private final BitSet losers = new BitSet();

    public Winners(TableDefinition table, int expectedRows) {
        keyIndexes = table.indexesOf(table.primaryKey());
        orderingIndex = table.orderingColumn().map(table::indexOf).orElse(-1);
        index = new KeyIndex(expectedRows);
    }

    /** Takes rows of a batch that starts with the table's columns. The batch must be held until the last add. */
    public void add(ColumnView[] batch, Rows rows) {
        ColumnView[] keys = ColumnView.pick(batch, keyIndexes);
        int first = index.addSource(keys);
        batches.add(batch);
        candidates.add(rows);
        int[] hashes = KeyIndex.hashes(keys, rows);
        for (int nth = 0; nth < hashes.length; nth++) {
            int row = rows.get(nth);
            int slot = index.slotOf(keys, row, hashes[nth]);
            int holder = index.numberAt(slot);
            if (holder == KeyIndex.ABSENT) {
                index.set(slot, hashes[nth], first + row);
            } else if (MergeRule.laterWins(compareOrdering(batch, row, holder))) {
                index.set(slot, hashes[nth], first + row);
                losers.set(holder);
            } else {
                losers.set(first + row);
            }
        }
    }

    /** The rows that stand of the nth batch added, deletes among them. */
    public Rows of(int batch) {
        int first = index.firstNumberOf(batch);
        return candidates.get(batch).filter(row -> !losers.get(first + row));
    }

    private int compareOrdering(ColumnView[] batch, int row, int holder) {
        if (orderingIndex < 0) {
            return 0;
        }
        int source = index.sourceOf(holder);
        return batch[orderingIndex].compare(
                row, batches.get(source)[orderingIndex], holder - index.firstNumberOf(source));
    }
}
