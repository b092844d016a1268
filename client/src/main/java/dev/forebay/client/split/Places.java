package dev.forebay.client.split;

import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.util.List;

/**
 * Where some columns stand among all those of a table's incremental view. Filters and the merge look for them there, so
 * every source puts them there, and leaves the other places empty.
 */
final class Places {
    private final int width;
    private final int[] indexes;

    Places(TableDefinition table, List<Column> columns) {
        List<Column> all = table.changeColumns();
        width = all.size();
        indexes = columns.stream().mapToInt(all::indexOf).toArray();
    }

    /** @param read starts with these columns */
    ColumnView[] put(ColumnView[] read) {
        ColumnView[] placed = new ColumnView[width];
        for (int i = 0; i < indexes.length; i++) {
            placed[indexes[i]] = read[i];
        }
        return placed;
    }

    ColumnView[] take(ColumnView[] placed) {
        return ColumnView.pick(placed, indexes);
    }
}
