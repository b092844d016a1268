package dev.forebay.lake;

import java.util.List;

/**
 * A planned rewriting of files that changes no row. Its tasks are independent, and any process may run one any number
 * of times, since they only stage files under names of their own. {@link LakeJson} can carry every record here.
 *
 * @param id for a compaction, its pending instant
 */
public record Rewrite(String id, Kind kind, List<Task> tasks) {
    public enum Kind {
        /** Merges a keyed table's logs into base files, and brings old files to the present schema. */
        COMPACT,
        /** Joins an append table's small files, sorts them, and brings old files to the present schema. */
        CLUSTER,
        RESCALE,
        /** Makes index files. Each task has one base file, and names its index in place of the rewrite. */
        INDEX
    }

    /** Which file groups a plan takes. */
    public enum Scope {
        /** Those that cost readers enough, or hold a renamed, dropped or widened column: the worst and newest first. */
        DUE,
        /** Every one that would gain. */
        ALL
    }

    /**
     * @param inputs all that it reads; it needs no timeline
     * @param buckets for a rescale, the partition's new count; else 0
     * @param schemaVersion of the files to write, or 0 for the runner's. Stock readers take a compaction's files to have
     *     the one that Hudi knew at its instant.
     */
    public record Task(
            String rewrite, Kind kind, String partitionPath, List<DataFile> inputs, int buckets, int schemaVersion) {
        public Task(String rewrite, Kind kind, String partitionPath, List<DataFile> inputs, int buckets) {
            this(rewrite, kind, partitionPath, inputs, buckets, 0);
        }

        public long inputBytes() {
            return inputs.stream().mapToLong(DataFile::bytes).sum();
        }
    }
}
