package dev.forebay.lake.write;

import dev.forebay.lake.LakeEdit;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.layout.TableState;
import dev.forebay.lake.timeline.Commits;
import dev.forebay.model.table.TableOptions;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The bucket counts that one flush works with. It gives a new partition as many as recent ones have needed. */
final class PartitionSizing {
    private static final long BYTES_PER_BUCKET = 2L << 30;
    private static final int RECENT_PARTITIONS = 3;

    private final TableContext context;
    private final Commits commits;
    private final TableState state;
    private final Map<String, Long> bytesByPartition = new LinkedHashMap<>();
    private final Map<String, Integer> counts = new HashMap<>();

    /** @param edits their outside files tell of partitions that a stock writer has begun */
    PartitionSizing(TableContext context, Commits commits, TableState state, List<LakeEdit> edits) {
        this.context = context;
        this.commits = commits;
        this.state = state;
        Stream.concat(
                        state.groups().values().stream().flatMap(group -> group.filesWithOutside().stream()),
                        edits.stream().flatMap(edit -> edit.addedFiles().stream()))
                .forEach(file -> bytesByPartition.merge(file.partitionPath(), file.bytes(), Long::sum));
    }

    synchronized int buckets(String partitionPath) throws IOException, SQLException {
        Integer count = counts.get(partitionPath);
        if (count == null) {
            boolean known = bytesByPartition.containsKey(partitionPath)
                    || state.bucketCounts().byPartition().containsKey(partitionPath);
            count = known ? state.buckets(partitionPath) : size(partitionPath);
            counts.put(partitionPath, count);
        }
        return count;
    }

    /** By doubling, so that it stays a multiple of the shard count and divides the counts that follow. */
    static int bucketsFor(List<Long> partitionBytes, int usual) {
        long bytes = partitionBytes.stream()
                .skip(Math.max(0, partitionBytes.size() - RECENT_PARTITIONS))
                .reduce(0L, Math::max);
        int buckets = usual;
        while (buckets * BYTES_PER_BUCKET < bytes && 2 * buckets <= TableOptions.MAX_BUCKETS) {
            buckets *= 2;
        }
        return buckets;
    }

    /** The count is committed on its own and at once, so that a stock writer who comes next obeys it. */
    private int size(String partitionPath) throws IOException, SQLException {
        int wanted = bucketsFor(
                List.copyOf(bytesByPartition.values()), state.bucketCounts().usual());
        if (wanted == state.bucketCounts().usual()) {
            return wanted;
        }
        return commits.locked(() -> {
            TableState latest = commits.latest();
            boolean untouched = commits.pendingOutside().isEmpty()
                    && context.files()
                            .names(context.folder().root().resolve(partitionPath))
                            .isEmpty();
            if (untouched && !latest.bucketCounts().byPartition().containsKey(partitionPath)) {
                commits.commitBuckets(context.table(), latest.bucketCounts().with(partitionPath, wanted));
            }
            return commits.latest().buckets(partitionPath);
        });
    }
}
