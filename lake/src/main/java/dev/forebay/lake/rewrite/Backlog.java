package dev.forebay.lake.rewrite;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.InstantTimes;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** What both policies share: the order in which partitions are served, and how much one plan takes on. */
final class Backlog {
    /** A plan commits as a whole, so a backlog is worked off in steps of about this size. */
    static final long PLAN_BYTES = 2L << 30;

    static final int PLAN_TASKS = 256;
    private static final Duration IDLE = Duration.ofMinutes(5);

    private Backlog() {}

    /**
     * The groups of each partition, from the greatest path down, which for dates and times is the newest first.
     */
    static Collection<List<FileGroup>> newestPartitionsFirst(Collection<FileGroup> groups) {
        Map<String, List<FileGroup>> partitions = new TreeMap<>(Comparator.<String>reverseOrder());
        groups.forEach(group -> partitions
                .computeIfAbsent(group.id().partitionPath(), path -> new ArrayList<>())
                .add(group));
        return partitions.values();
    }

    /** As much of the start of {@code due} as one plan takes, and at least one. */
    static <T> List<T> firstStep(List<T> due, Function<T, List<DataFile>> inputs) {
        int taken = 0;
        for (long bytes = 0; taken < Math.min(due.size(), PLAN_TASKS) && bytes < PLAN_BYTES; taken++) {
            bytes += bytes(inputs.apply(due.get(taken)));
        }
        return List.copyOf(due.subList(0, taken));
    }

    static boolean areIdle(List<DataFile> files, Instant now) {
        String idleSince = InstantTimes.before(now, IDLE);
        return files.stream().allMatch(file -> FileGroup.instantOf(file).compareTo(idleSince) < 0);
    }

    static long bytes(List<DataFile> files) {
        return files.stream().mapToLong(DataFile::bytes).sum();
    }
}
