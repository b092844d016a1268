package dev.forebay.lake;

import dev.forebay.model.filter.Filter;
import dev.forebay.model.plan.Fetch;
import dev.forebay.model.plan.FileRange;
import dev.forebay.model.plan.Sources;
import dev.forebay.model.plan.Statistics;
import dev.forebay.model.plan.StoredFile;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The file groups of a snapshot, for readers in other processes. It is valid as long as its snapshot. */
public interface LakeGroups {
    /**
     * The groups that {@link LakeSnapshot#scan} would read.
     *
     * @param splitBytes the size above which a base file is divided
     */
    List<Group> matching(List<Filter> filters, long splitBytes);

    /** How many buckets a partition of a keyed table has, or would have if it were new. */
    int buckets(String partitionPath);

    /** The rows that a group's {@link Sources.Foreign} stands for. Its SQL takes no fresh changes. */
    LakeScan scanForeign(String group);

    /** Bytes of any data or tombstone file that the table still has, in this snapshot or not. */
    byte[] read(Fetch.OfBytes bytes);

    /**
     * One file group.
     *
     * @param bucket {@link #NO_BUCKET} in an append table and an adopted one
     * @param base the parts of its base file, in order; none if that has no rows or is {@code foreign}. An index leaves out those
     *     in which no row passes.
     * @param baseSize of {@code base} or {@code foreign}
     * @param logs oldest first
     * @param lastPart if an index has left the end of the base file out of {@code base}, and its rows can beat newer ones: a
     *     part that ends the file, for the split that gives the newer rows
     */
    record Group(
            String partitionPath,
            int bucket,
            List<FileRange> base,
            Sources.@Nullable Foreign foreign,
            Statistics baseSize,
            @Nullable StoredFile tombstones,
            List<StoredFile> logs,
            @Nullable FileRange lastPart) {
        public static final int NO_BUCKET = -1;

        public Group(
                String partitionPath,
                int bucket,
                List<FileRange> base,
                Sources.@Nullable Foreign foreign,
                Statistics baseSize,
                @Nullable StoredFile tombstones,
                List<StoredFile> logs) {
            this(partitionPath, bucket, base, foreign, baseSize, tombstones, logs, null);
        }

        public static Group empty(String partitionPath, int bucket) {
            return new Group(partitionPath, bucket, List.of(), null, Statistics.NONE, null, List.of());
        }

        public Statistics logSize() {
            return logs.stream()
                    .map(log -> new Statistics(log.rows(), log.bytes()))
                    .reduce(Statistics.NONE, Statistics::plus);
        }
    }
}
