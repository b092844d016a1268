package dev.forebay.lake.rewrite;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.Rewrite;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.merge.FileSchemas;
import dev.forebay.model.table.TableDefinition;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/**
 * Which file groups of a keyed table cost readers enough to rewrite. A reader pays for the bytes of logs, which it must
 * merge, and for their number, since it must open each.
 */
public final class CompactionPolicy {
    private static final long LEAST_LOG_BYTES = 32L << 20;
    private static final int WORTHWHILE_SHARE = 10;
    private static final int LEAST_LOGS_ALLOWED = 16;
    private static final int MOST_LOGS_ALLOWED = 64;
    /** Opening one more file costs little beside reading this much. */
    private static final long BASE_BYTES_PER_LOG = 32L << 20;
    /** What opening a file costs, as bytes to merge. */
    private static final long FILE_COST_BYTES = 256L << 10;

    private static final Comparator<FileGroup> COSTLIEST_FIRST =
            Comparator.comparingLong(CompactionPolicy::readCost).reversed();

    private CompactionPolicy() {}

    /** The newest partitions come first, and in each the groups that cost most. Only a plan of what is due is bounded. */
    public static List<FileGroup> choose(
            TableDefinition table, Collection<FileGroup> groups, Rewrite.Scope scope, Instant now) {
        if (scope == Rewrite.Scope.ALL) {
            return groups.stream()
                    .filter(group -> !group.logs().isEmpty() || holds(group, file -> FileSchemas.isOld(table, file)))
                    .toList();
        }
        List<FileGroup> due = new ArrayList<>();
        for (List<FileGroup> partition : Backlog.newestPartitionsFirst(groups)) {
            due.addAll(dueIn(table, partition, now));
        }
        // Or a stream that outruns compaction would keep the older partitions waiting for ever.
        due.sort(Comparator.comparing(group -> group.logs().size() < 4 * MOST_LOGS_ALLOWED));
        return Backlog.firstStep(due, FileGroup::files);
    }

    /**
     * A partition's groups share an allowance of log files, and those that are furthest past their own part go first.
     * So they come to take turns, and the number of files stays level instead of rising and falling with all of them.
     */
    private static List<FileGroup> dueIn(TableDefinition table, List<FileGroup> partition, Instant now) {
        List<FileGroup> due = new ArrayList<>();
        List<FileGroup> waiting = new ArrayList<>();
        for (FileGroup group : partition) {
            boolean isDue =
                    holds(group, file -> FileSchemas.needsReaderOption(table, file)) || hasCostlyLogs(group, now);
            (isDue ? due : waiting).add(group);
        }
        long excess = waiting.stream().mapToLong(group -> group.logs().size()).sum()
                - partition.stream().mapToLong(CompactionPolicy::logsAllowed).sum();
        waiting.sort(Comparator.comparingInt(
                group -> logsAllowed(group) - group.logs().size()));
        for (int next = 0; excess > 0; next++) {
            due.add(waiting.get(next));
            excess -= waiting.get(next).logs().size();
        }
        due.sort(COSTLIEST_FIRST);
        return due;
    }

    /** Under a heavy stream the first rule decides, and compaction writes at most two bytes for each byte flushed. */
    private static boolean hasCostlyLogs(FileGroup group, Instant now) {
        List<DataFile> logs = group.logs();
        long logBytes = Backlog.bytes(logs);
        return logBytes >= Math.max(baseBytes(group), LEAST_LOG_BYTES)
                || logs.size() > 2 * logsAllowed(group)
                || (!logs.isEmpty() && logBytes >= baseBytes(group) / WORTHWHILE_SHARE && Backlog.areIdle(logs, now));
    }

    private static int logsAllowed(FileGroup group) {
        return (int) Math.max(LEAST_LOGS_ALLOWED, Math.min(MOST_LOGS_ALLOWED, baseBytes(group) / BASE_BYTES_PER_LOG));
    }

    private static long readCost(FileGroup group) {
        return Backlog.bytes(group.logs()) + FILE_COST_BYTES * group.logs().size();
    }

    private static long baseBytes(FileGroup group) {
        return group.base() == null ? 0 : group.base().bytes();
    }

    /** No reader looks at the columns of a file with no rows. */
    private static boolean holds(FileGroup group, Predicate<DataFile> test) {
        return group.files().stream().anyMatch(file -> file.rows() > 0 && test.test(file));
    }
}
