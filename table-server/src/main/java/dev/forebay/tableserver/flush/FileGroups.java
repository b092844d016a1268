package dev.forebay.tableserver.flush;

import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.key.KeyIndex;
import dev.forebay.model.key.RecordKeys;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.block.BlockRows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Splits rows of one shard by the lake file that they go to: by partition, then by bucket. */
final class FileGroups {
    private final TableDefinition table;
    private final int shard;
    private final List<BlockRows> parts;
    private final int bucketsPerShard;
    /** All the rows are numbered through; this is the number of each part's first, and then their count. */
    private final int[] partStarts;

    private final List<List<@Nullable Object>> partitions = new ArrayList<>();

    /** The rows for one file, in their order. */
    record Group(List<@Nullable Object> partition, int bucket, List<BlockRows> rows) {}

    private FileGroups(TableDefinition table, int shard, List<BlockRows> parts) {
        this.table = table;
        this.shard = shard;
        this.parts = parts;
        bucketsPerShard = table.options().buckets() / table.shards();
        partStarts = new int[parts.size() + 1];
        for (int part = 0; part < parts.size(); part++) {
            partStarts[part + 1] = partStarts[part] + parts.get(part).rows().count();
        }
    }

    /** Each part has at least one row. */
    static void forEach(TableDefinition table, int shard, List<BlockRows> parts, Consumer<Group> action) {
        FileGroups groups = new FileGroups(table, shard, parts);
        if (table.partitionColumns().isEmpty() && groups.bucketsPerShard == 1) {
            action.accept(new Group(List.of(), shard, parts));
        } else {
            groups.split(action);
        }
    }

    private void split(Consumer<Group> action) {
        int[] partitionOfRow = partitionOfEachRow();
        Rows[] byPartition = Rows.range(0, partitionOfRow.length).groupBy(partitionOfRow, partitions.size());
        for (int partition = 0; partition < byPartition.length; partition++) {
            Rows numbers = byPartition[partition];
            Rows[] byBucket = numbers.groupBy(bucketsWithinShard(numbers), bucketsPerShard);
            for (int nth = 0; nth < byBucket.length; nth++) {
                if (byBucket[nth].count() > 0) {
                    action.accept(
                            new Group(partitions.get(partition), nth * table.shards() + shard, rowsOf(byBucket[nth])));
                }
            }
        }
    }

    private int[] partitionOfEachRow() {
        int[] partitionOfRow = new int[partStarts[parts.size()]];
        if (table.partitionColumns().isEmpty()) {
            partitions.add(List.of());
            return partitionOfRow;
        }
        int[] indexes = table.indexesOf(table.partitionColumns());
        KeyIndex index = new KeyIndex(0);
        Map<Integer, Integer> partitionOfFirstRow = new HashMap<>();
        for (int part = 0; part < parts.size(); part++) {
            Rows rows = parts.get(part).rows();
            ColumnView[] values = ColumnView.pick(parts.get(part).columns(), indexes);
            int[] firstRows = index.addAll(values, rows);
            int partition = 0;
            for (int nth = 0; nth < firstRows.length; nth++) {
                if (nth == 0 || firstRows[nth] != firstRows[nth - 1]) {
                    partition = partitionOfFirstRow.computeIfAbsent(firstRows[nth], unused -> partitions.size());
                    if (partition == partitions.size()) {
                        partitions.add(partitionValues(values, rows.get(nth)));
                    }
                }
                partitionOfRow[partStarts[part] + nth] = partition;
            }
        }
        return partitionOfRow;
    }

    private List<@Nullable Object> partitionValues(ColumnView[] columns, int row) {
        List<@Nullable Object> values = new ArrayList<>();
        for (int i = 0; i < columns.length; i++) {
            ColumnType type = table.partitionColumns().get(i).type();
            values.add(columns[i].isNull(row) ? null : columns[i].value(row).toValue(type));
        }
        return values;
    }

    /** A shard's buckets are its own number plus each multiple of the shard count. */
    private int[] bucketsWithinShard(Rows numbers) {
        int[] buckets = new int[numbers.count()];
        if (bucketsPerShard > 1) {
            RecordKeys recordKeys = new RecordKeys(table);
            int[] indexes = table.indexesOf(table.recordKeyColumns());
            int next = 0;
            for (BlockRows part : rowsOf(numbers)) {
                ColumnView[] keys = ColumnView.pick(part.columns(), indexes);
                for (int nth = 0; nth < part.rows().count(); nth++) {
                    int hash = recordKeys.hash(keys, part.rows().get(nth));
                    buckets[next++] = RecordKeys.bucketOf(hash, table.options().buckets()) / table.shards();
                }
            }
        }
        return buckets;
    }

    private List<BlockRows> rowsOf(Rows numbers) {
        List<BlockRows> result = new ArrayList<>();
        int[] rows = new int[numbers.count()];
        for (int from = 0; from < rows.length; ) {
            int found = Arrays.binarySearch(partStarts, numbers.get(from));
            int part = found >= 0 ? found : -found - 2;
            int to = from;
            for (; to < rows.length && numbers.get(to) < partStarts[part + 1]; to++) {
                rows[to] = parts.get(part).rows().get(numbers.get(to) - partStarts[part]);
            }
            result.add(parts.get(part).narrowedTo(new Rows(rows, from, to)));
            from = to;
        }
        return result;
    }
}
