package dev.forebay.tableserver.plan;

import dev.forebay.lake.LakeTable;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.key.RecordKeys;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.block.BlockRows;
import dev.forebay.tableserver.block.RowPartitions;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;

/** Tells which file group each of one shard's rows belongs to. Their blocks must be held until the last call. */
final class GroupFinder {
    private final TableDefinition table;
    private final LakeTable lake;
    private final ToIntFunction<String> bucketCounts;
    private final RowPartitions partitions;
    private final RecordKeys recordKeys;
    private final int[] keyIndexes;
    /** By the partition's number. */
    private final List<Partition> known = new ArrayList<>();

    private final List<GroupId> groups = new ArrayList<>();

    record GroupId(String partitionPath, int bucket) {}

    private static final class Partition {
        final String path;
        /** For each bucket, its group's number plus one; 0 until a row has been in it. */
        final int[] numbers;

        Partition(String path, int buckets) {
            this.path = path;
            numbers = new int[buckets];
        }
    }

    GroupFinder(TableDefinition table, LakeTable lake, ToIntFunction<String> bucketCounts) {
        this.table = table;
        this.lake = lake;
        this.bucketCounts = bucketCounts;
        partitions = new RowPartitions(table);
        recordKeys = new RecordKeys(table);
        keyIndexes = table.indexesOf(table.recordKeyColumns());
    }

    /** By number. Partitions whose values differ can share a folder, so a group can have several numbers. */
    List<GroupId> groups() {
        return groups;
    }

    /** The number of each row's group. */
    int[] of(BlockRows part) {
        int[] numbers = partitions.of(part.columns(), part.rows());
        while (known.size() < partitions.values().size()) {
            String path = lake.partitionPath(partitions.values().get(known.size()));
            known.add(new Partition(path, bucketCounts.applyAsInt(path)));
        }
        ColumnView[] keys = ColumnView.pick(part.columns(), keyIndexes);
        for (int nth = 0; nth < numbers.length; nth++) {
            Partition partition = known.get(numbers[nth]);
            int buckets = partition.numbers.length;
            int bucket = buckets == table.shards()
                    ? part.shard()
                    : RecordKeys.bucketOf(recordKeys.hash(keys, part.rows().get(nth)), buckets);
            if (partition.numbers[bucket] == 0) {
                groups.add(new GroupId(partition.path, bucket));
                partition.numbers[bucket] = groups.size();
            }
            numbers[nth] = partition.numbers[bucket] - 1;
        }
        return numbers;
    }
}
