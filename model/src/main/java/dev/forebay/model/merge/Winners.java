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
        keyIndexes = table.indexesOf(table.mergeKey());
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

    /**
     * Lays all that was added over rows that came before it, each with a key of its own. Gives those of them that stand,
     * and the added rows that they beat no longer do. The batch need not be held.
     */
    public Rows beneath(ColumnView[] older, Rows rows) {
        ColumnView[] keys = ColumnView.pick(older, keyIndexes);
        int[] hashes = KeyIndex.hashes(keys, rows);
        int[] standing = new int[hashes.length];
        int size = 0;
        for (int nth = 0; nth < hashes.length; nth++) {
            int row = rows.get(nth);
            int later = index.find(keys, row, hashes[nth]);
            if (later == KeyIndex.ABSENT) {
                standing[size++] = row;
            } else if (hasOrderingValue(older, row) && !MergeRule.laterWins(-compareOrdering(older, row, later))) {
                losers.set(later);
                standing[size++] = row;
            }
        }
        return size == standing.length ? rows : Rows.first(size, standing);
    }

    /** The rows that stand of the nth batch added, deletes among them. */
    public Rows of(int batch) {
        int first = index.firstNumberOf(batch);
        return candidates.get(batch).filter(row -> !losers.get(first + row));
    }

    /** Another writer's row may lack one, and then beats nothing. */
    private boolean hasOrderingValue(ColumnView[] batch, int row) {
        return orderingIndex >= 0 && !batch[orderingIndex].isNull(row);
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
