package dev.forebay.lake.write;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.InstantTimes;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * When a file group's logs cost readers enough to rewrite it. Under a steady stream the first rule decides, and it has
 * compaction write at most two bytes for each byte flushed, however large the table is.
 */
public final class CompactionPolicy {
    private static final long LEAST_LOG_BYTES = 32L << 20;
    private static final int MANY_LOGS = 32;
    private static final int MOST_LOGS = 128;
    private static final int WORTHWHILE_SHARE = 10;
    private static final Duration IDLE = Duration.ofMinutes(5);

    private CompactionPolicy() {}

    /** @param group has at least one log file */
    public static boolean isDue(FileGroup group, Instant now) {
        List<DataFile> logs = group.logs();
        DataFile base = group.base();
        long baseBytes = base == null ? 0 : base.bytes();
        long logBytes = logs.stream().mapToLong(DataFile::bytes).sum();
        if (logBytes >= Math.max(baseBytes, LEAST_LOG_BYTES) || logs.size() >= MOST_LOGS) {
            return true;
        }
        boolean idle = FileGroup.instantOf(logs.get(logs.size() - 1)).compareTo(InstantTimes.before(now, IDLE)) < 0;
        return (idle || logs.size() >= MANY_LOGS) && logBytes >= baseBytes / WORTHWHILE_SHARE;
    }
}
