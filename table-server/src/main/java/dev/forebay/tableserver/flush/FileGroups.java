package dev.forebay.tableserver.flush;

import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.key.RecordKeys;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.block.BlockRows;
import dev.forebay.tableserver.block.RowPartitions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Splits rows of one shard by the lake file that they go to: by partition, then by bucket. */
final class FileGroups {
    private final TableDefinition table;
    private final int shard;
    private final List<BlockRows> parts;

    /** All the rows are numbered through; this is the number of each part's first, and then their count. */
    private final int[] partStarts;

    /** The rows for one file, in their order. */
    record Group(List<@Nullable Object> partition, int bucket, List<BlockRows> rows) {}

    /** Tells the bucket count of the partition with these values, a multiple of the shard count. */
    interface BucketCounts {
        int of(List<@Nullable Object> partition);
    }

    private FileGroups(TableDefinition table, int shard, List<BlockRows> parts) {
        this.table = table;
        this.shard = shard;
        this.parts = parts;
        partStarts = new int[parts.size() + 1];
        for (int part = 0; part < parts.size(); part++) {
            partStarts[part + 1] = partStarts[part] + parts.get(part).rows().count();
        }
    }

    /** Each part has at least one row. */
    static void forEach(
            TableDefinition table, int shard, List<BlockRows> parts, BucketCounts counts, Consumer<Group> action) {
        if (table.partitionColumns().isEmpty() && counts.of(List.of()) == table.shards()) {
            action.accept(new Group(List.of(), shard, parts));
        } else {
            new FileGroups(table, shard, parts).split(counts, action);
        }
    }

    private void split(BucketCounts counts, Consumer<Group> action) {
        RowPartitions partitions = new RowPartitions(table);
        int[] partitionOfRow = new int[partStarts[parts.size()]];
        for (int part = 0; part < parts.size(); part++) {
            int[] ofPart =
                    partitions.of(parts.get(part).columns(), parts.get(part).rows());
            System.arraycopy(ofPart, 0, partitionOfRow, partStarts[part], ofPart.length);
        }
        Rows[] byPartition = Rows.range(0, partitionOfRow.length)
                .groupBy(partitionOfRow, partitions.values().size());
        for (int partition = 0; partition < byPartition.length; partition++) {
            List<@Nullable Object> values = partitions.values().get(partition);
            int buckets = counts.of(values);
            Rows numbers = byPartition[partition];
            Rows[] byBucket = numbers.groupBy(bucketsWithinShard(numbers, buckets), buckets / table.shards());
            for (int nth = 0; nth < byBucket.length; nth++) {
                if (byBucket[nth].count() > 0) {
                    action.accept(new Group(values, nth * table.shards() + shard, rowsOf(byBucket[nth])));
                }
            }
        }
    }

    /** A shard's buckets are its own number plus each multiple of the shard count. */
    private int[] bucketsWithinShard(Rows numbers, int bucketCount) {
        int[] buckets = new int[numbers.count()];
        if (bucketCount > table.shards()) {
            RecordKeys recordKeys = new RecordKeys(table);
            int[] indexes = table.indexesOf(table.recordKeyColumns());
            int next = 0;
            for (BlockRows part : rowsOf(numbers)) {
                ColumnView[] keys = ColumnView.pick(part.columns(), indexes);
                for (int nth = 0; nth < part.rows().count(); nth++) {
                    int hash = recordKeys.hash(keys, part.rows().get(nth));
                    buckets[next++] = RecordKeys.bucketOf(hash, bucketCount) / table.shards();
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
