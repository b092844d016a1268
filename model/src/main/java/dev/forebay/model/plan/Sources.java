package dev.forebay.model.plan;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where the rows of one split lie, from the oldest to the newest. Only the planner and the shared reader look into it.
 *
 * @param foreign stands in the place of {@code base}
 * @param givesNewer whether the rows of {@code logs} and {@code unflushed} are this split's. Of the splits that divide one
 *     base file, only the last gives them, and the others only leave out what they replace.
 * @param changes of the incremental view; there is then nothing else
 */
public record Sources(
        int shard,
        Statistics size,
        @Nullable FileRange base,
        @Nullable Foreign foreign,
        @Nullable StoredFile tombstones,
        List<StoredFile> logs,
        @Nullable Unflushed unflushed,
        boolean givesNewer,
        @Nullable ShardRange changes) {

    /**
     * Stored rows that Forebay did not write, or that take more than the merge rule. The owner can decode them.
     *
     * @param group names a file group to the owner, or is {@link #WHOLE_TABLE}
     * @param file holds just these rows, so a reader that knows its types and encodings need not ask
     */
    public record Foreign(String group, @Nullable StoredFile file) {
        public static final String WHOLE_TABLE = "";
    }

    /**
     * The changes in a range of offsets that belong to one file group, or on an append table all of them.
     *
     * @param buckets how many the partition has
     * @param withSettled whether it includes the changes that an edit carries out in the lake, as a read of the past does
     * @param filters how many of the request's filters were known when the changes were counted
     * @param size its rows are exact, as is {@code deletes}, so that a purge of the range is noticed
     */
    public record Unflushed(
            ShardRange offsets,
            String partitionPath,
            int bucket,
            int buckets,
            boolean withSettled,
            int filters,
            Statistics size,
            long deletes) {}

    public Sources {
        logs = List.copyOf(logs);
    }

    public static Sources ofChanges(ShardRange changes, Statistics size) {
        return new Sources(changes.shard(), size, null, null, null, List.of(), null, false, changes);
    }

    public static Sources ofForeign(int shard, Foreign foreign, Statistics size) {
        return new Sources(shard, size, null, foreign, null, List.of(), null, false, null);
    }

    public static Sources ofUnflushed(int shard, Unflushed unflushed) {
        return new Sources(shard, unflushed.size(), null, null, null, List.of(), unflushed, true, null);
    }
}
