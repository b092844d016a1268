package dev.forebay.lake.read;

import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.PartitionPaths;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.layout.TableState;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.key.KeyBuckets;
import dev.forebay.model.key.RecordKeys;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.VectorValues;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** Finds the file groups that a read needs, by partition and by bucket. */
final class GroupPruning {

    private final TableDefinition table;
    private final PartitionPaths partitions;

    GroupPruning(TableContext context) {
        table = context.table();
        partitions = new PartitionPaths(table);
    }

    List<FileGroup> forFilters(TableState state, List<Filter> filters) {
        Map<Integer, BitSet> bucketsByCount = new HashMap<>();
        Map<String, Boolean> partitionMatches = new HashMap<>();
        return state.groups().values().stream()
                .filter(FileGroup::holdsChanges)
                .filter(group -> !table.isKeyed()
                        || bucketsByCount
                                .computeIfAbsent(
                                        state.buckets(group.id().partitionPath()),
                                        count -> KeyBuckets.matching(table, filters, count))
                                .get(group.id().bucket()))
                .filter(group ->
                        partitionMatches.computeIfAbsent(group.id().partitionPath(), path -> mayMatch(path, filters)))
                .toList();
    }

    /** @param keys the columns of the primary key */
    List<FileGroup> forKeys(TableState state, VectorSchemaRoot keys) {
        if (state.groups().isEmpty()) {
            return List.of();
        }
        Function<Column, FieldVector> vectorOf =
                column -> keys.getVector(table.primaryKey().indexOf(column));
        ColumnView[] recordKey =
                ColumnView.of(table.recordKeyColumns().stream().map(vectorOf).toList());
        RecordKeys recordKeys = new RecordKeys(table);
        if (table.movesRows()) {
            return inAnyPartition(
                    state,
                    IntStream.range(0, keys.getRowCount())
                            .map(row -> recordKeys.hash(recordKey, row))
                            .toArray());
        }
        Map<List<@Nullable Object>, BitSet> bucketsByPartition = new HashMap<>();
        Map<List<@Nullable Object>, Integer> counts = new HashMap<>();
        for (int row = 0; row < keys.getRowCount(); row++) {
            List<@Nullable Object> partition =
                    new ArrayList<>(table.partitionColumns().size());
            for (Column column : table.partitionColumns()) {
                partition.add(VectorValues.read(vectorOf.apply(column), column.type(), row));
            }
            int count = counts.computeIfAbsent(partition, values -> state.buckets(partitions.of(values)));
            bucketsByPartition
                    .computeIfAbsent(partition, values -> new BitSet())
                    .set(RecordKeys.bucketOf(recordKeys.hash(recordKey, row), count));
        }
        Set<FileGroup.Id> ids = new LinkedHashSet<>();
        bucketsByPartition.forEach((partition, buckets) -> {
            String path = partitions.of(partition);
            buckets.stream().forEach(bucket -> ids.add(FileGroup.Id.ofBucket(path, bucket)));
        });
        return ids.stream().map(state::group).toList();
    }

    private static List<FileGroup> inAnyPartition(TableState state, int[] hashes) {
        Map<Integer, BitSet> bucketsByCount = new HashMap<>();
        Function<Integer, BitSet> bucketsAmong = count -> {
            BitSet buckets = new BitSet();
            IntStream.of(hashes).forEach(hash -> buckets.set(RecordKeys.bucketOf(hash, count)));
            return buckets;
        };
        return state.groups().values().stream()
                .filter(group -> bucketsByCount
                        .computeIfAbsent(state.buckets(group.id().partitionPath()), bucketsAmong)
                        .get(group.id().bucket()))
                .toList();
    }

    private boolean mayMatch(String partitionPath, List<Filter> filters) {
        return filters.stream().allMatch(filter -> {
            Column column = table.column(filter.column());
            return !table.partitionColumns().contains(column) || partitions.mayMatch(partitionPath, column, filter);
        });
    }
}
