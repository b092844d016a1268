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
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Which files of an append table to join. A partition may hold a fixed number of small files, however long it has been
 * written. Past that, files of like size are joined, so each rewrite of a row multiplies the size of its file, and a
 * row is rewritten only a few times on its way to a full one.
 */
final class ClusteringPolicy {
    static final long TARGET_BYTES = 128L << 20;

    /** Below what a flush that is due by its size gives each of four shards, so that a fast stream is not written twice. */
    private static final long SMALL_BYTES = TARGET_BYTES / 4;

    private static final int MOST_SMALL_FILES = 32;
    private static final int SMALL_FILES_LEFT = 24;
    private static final int MOST_INPUTS = 1024;
    /** How far a join of fewer bytes is preferred to one of files that are more alike. */
    private static final double PREFERENCE_FOR_CHEAP = 0.05;

    private ClusteringPolicy() {}

    /** Each list is the input of one new file. Only a plan of what is due is bounded. */
    static List<List<DataFile>> choose(
            TableDefinition table, Collection<FileGroup> groups, Rewrite.Scope scope, Instant now) {
        List<List<DataFile>> joins = new ArrayList<>();
        for (List<FileGroup> partition : Backlog.newestPartitionsFirst(groups)) {
            List<DataFile> files = partition.stream()
                    .flatMap(group -> Stream.ofNullable(group.base()))
                    .toList();
            joins.addAll(scope == Rewrite.Scope.ALL ? allIn(table, files) : dueIn(table, files, now));
        }
        return scope == Rewrite.Scope.ALL ? joins : Backlog.firstStep(joins, files -> files);
    }

    private static List<List<DataFile>> allIn(TableDefinition table, List<DataFile> files) {
        Predicate<DataFile> outdated = file -> FileSchemas.isOld(table, file) || !SortMarks.isSorted(table, file);
        return packed(files.stream()
                        .filter(outdated.or(ClusteringPolicy::isSmall))
                        .toList())
                .stream()
                .filter(join -> join.size() > 1 || outdated.test(join.get(0)))
                .toList();
    }

    private static List<List<DataFile>> dueIn(TableDefinition table, List<DataFile> files, Instant now) {
        List<DataFile> outdated = new ArrayList<>();
        List<DataFile> small = new ArrayList<>();
        for (DataFile file : files) {
            if (FileSchemas.needsReaderOption(table, file) || !(isSmall(file) || SortMarks.isSorted(table, file))) {
                outdated.add(file);
            } else if (isSmall(file)) {
                small.add(file);
            }
        }
        List<List<DataFile>> joins = new ArrayList<>(packed(outdated));
        small.sort(Comparator.comparingLong(DataFile::bytes));
        if (small.size() > 1 && Backlog.areIdle(files, now)) {
            packed(worthJoiningAtRest(small)).stream()
                    .filter(join -> join.size() > 1)
                    .forEach(joins::add);
        } else if (small.size() > MOST_SMALL_FILES) {
            while (small.size() > SMALL_FILES_LEFT + 1 && joins.size() < Backlog.PLAN_TASKS) {
                List<DataFile> alike = mostAlike(small, Math.min(small.size() - SMALL_FILES_LEFT, MOST_INPUTS));
                joins.add(oldestFirst(alike));
                alike.clear();
            }
        }
        return joins;
    }

    /** Leaves out the files that would grow by less than half, so that a trickle of late rows rewrites little. */
    private static List<DataFile> worthJoiningAtRest(List<DataFile> bySize) {
        long bytes = Backlog.bytes(bySize);
        int count = bySize.size();
        while (count > 0 && 3 * bySize.get(count - 1).bytes() > 2 * bytes) {
            bytes -= bySize.get(--count).bytes();
        }
        return bySize.subList(0, count);
    }

    /** A view of the neighbours in size whose largest is the least part of them: {@code most}, or enough to fill a file. */
    private static List<DataFile> mostAlike(List<DataFile> bySize, int most) {
        List<DataFile> best = List.of();
        double bestScore = Double.MAX_VALUE;
        long bytes = 0;
        for (int from = 0, to = 0;
                from < bySize.size();
                bytes -= bySize.get(from++).bytes()) {
            while (to < bySize.size() && to - from < most && bytes < TARGET_BYTES) {
                bytes += bySize.get(to++).bytes();
            }
            double score = bySize.get(to - 1).bytes() / Math.pow((double) Math.max(1, bytes), 1 - PREFERENCE_FOR_CHEAP);
            if ((to - from == most || bytes >= TARGET_BYTES) && score < bestScore) {
                best = bySize.subList(from, to);
                bestScore = score;
            }
        }
        return best;
    }

    /** Files that were written together stay together, so that their ranges of time stay narrow. */
    private static List<List<DataFile>> packed(List<DataFile> files) {
        List<List<DataFile>> joins = new ArrayList<>();
        long bytes = TARGET_BYTES;
        for (DataFile file : oldestFirst(files)) {
            if (bytes >= TARGET_BYTES || joins.get(joins.size() - 1).size() == MOST_INPUTS) {
                joins.add(new ArrayList<>());
                bytes = 0;
            }
            joins.get(joins.size() - 1).add(file);
            bytes += file.bytes();
        }
        return joins;
    }

    private static List<DataFile> oldestFirst(List<DataFile> files) {
        Map<String, List<DataFile>> byInstant =
                files.stream().collect(Collectors.groupingBy(FileGroup::instantOf, TreeMap::new, Collectors.toList()));
        return byInstant.values().stream().flatMap(List::stream).toList();
    }

    private static boolean isSmall(DataFile file) {
        return file.bytes() < SMALL_BYTES;
    }
}
