package dev.forebay.tableserver.block;

import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.key.KeyIndex;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Numbers the partitions that rows are in, from 0. The rows' batches must be held until the last call. */
public final class RowPartitions {
    private final List<Column> columns;
    private final int[] indexes;
    private final KeyIndex index = new KeyIndex(0);
    private final Map<Integer, Integer> partitionOfFirstRow = new HashMap<>();
    private final List<List<@Nullable Object>> values = new ArrayList<>();

    public RowPartitions(TableDefinition table) {
        columns = table.partitionColumns();
        indexes = table.indexesOf(columns);
        if (columns.isEmpty()) {
            values.add(List.of());
        }
    }

    /** The partition of each of these rows of a batch that starts with the table's columns. */
    public int[] of(ColumnView[] batch, Rows rows) {
        int[] partitions = new int[rows.count()];
        if (columns.isEmpty()) {
            return partitions;
        }
        ColumnView[] picked = ColumnView.pick(batch, indexes);
        int[] firstRows = index.addAll(picked, rows);
        int partition = 0;
        for (int nth = 0; nth < firstRows.length; nth++) {
            if (nth == 0 || firstRows[nth] != firstRows[nth - 1]) {
                partition = partitionOfFirstRow.computeIfAbsent(firstRows[nth], unused -> values.size());
                if (partition == values.size()) {
                    values.add(valuesOf(picked, rows.get(nth)));
                }
            }
            partitions[nth] = partition;
        }
        return partitions;
    }

    /** By number, the values of the partition columns. */
    public List<List<@Nullable Object>> values() {
        return values;
    }

    private List<@Nullable Object> valuesOf(ColumnView[] picked, int row) {
        List<@Nullable Object> ofRow = new ArrayList<>();
        for (int i = 0; i < picked.length; i++) {
            ofRow.add(
                    picked[i].isNull(row)
                            ? null
                            : picked[i].value(row).toValue(columns.get(i).type()));
        }
        return ofRow;
    }
}
