package dev.forebay.model.key;

import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.table.TableDefinition;

/** Finds the shards of a keyed table's rows. */
public final class KeyShards {
    private KeyShards() {}

    /** @param batch starts with the table's columns */
    public static int[] of(TableDefinition table, ColumnView[] batch, Rows rows) {
        int count = table.shards();
        int[] shards = new int[rows.count()];
        if (count > 1) {
            ColumnView[] keys = ColumnView.pick(batch, table.indexesOf(table.recordKeyColumns()));
            RecordKeys recordKeys = new RecordKeys(table);
            for (int nth = 0; nth < shards.length; nth++) {
                shards[nth] = RecordKeys.bucketOf(recordKeys.hash(keys, rows.get(nth)), count);
            }
        }
        return shards;
    }
}
