package dev.forebay.lake.adopt;

import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.PartitionPaths;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieFileGroup;
import org.apache.hudi.common.model.HoodieLogFile;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.table.view.HoodieTableFileSystemView;

/** The owner's commits at one moment, and the files that any set of them adds up to. */
final class OwnerTimeline {
    private final OwnerTable table;
    private final HoodieTimeline active;
    private final NavigableMap<String, HoodieInstant> writes = new TreeMap<>();

    /** Instants before this one that are not on the timeline were archived. Savepoints can outlast later commits. */
    private final String start;

    OwnerTimeline(OwnerTable table) {
        this.table = table;
        active = table.client().getActiveTimeline();
        active.getWriteTimeline().getInstants().forEach(instant -> writes.put(instant.requestedTime(), instant));
        HoodieTimeline savepoints = table.client().getActiveTimeline().getSavePointTimeline();
        start = writes.keySet().stream()
                .filter(time -> !savepoints.containsInstant(time))
                .findFirst()
                .orElse("");
    }

    OwnerTable table() {
        return table;
    }

    List<HoodieInstant> instants() {
        return active.getInstants();
    }

    Set<String> completed() {
        return writes.values().stream()
                .filter(HoodieInstant::isCompleted)
                .map(HoodieInstant::requestedTime)
                .collect(Collectors.toSet());
    }

    /** In the order of their completion. */
    List<HoodieInstant> completedBeyond(Set<String> taken) {
        return writes.values().stream()
                .filter(instant -> instant.isCompleted() && !taken.contains(instant.requestedTime()))
                .sorted(Comparator.comparing(HoodieInstant::getCompletionTime))
                .toList();
    }

    /** One of these commits that the owner has rolled back, if there is one. */
    Optional<String> undone(Set<String> taken) throws IOException {
        Set<String> completed = completed();
        for (String time : taken) {
            if (!completed.contains(time) && (!isArchived(time) || !hasArchive())) {
                return Optional.of(time);
            }
        }
        return Optional.empty();
    }

    /** Whether commits requested at or after {@code horizon} may have left the active timeline. */
    boolean isArchivedPast(String horizon) throws IOException {
        return start.compareTo(horizon) > 0 && hasArchive();
    }

    String horizon(Set<String> taken) {
        return writes.keySet().stream()
                .filter(time -> !taken.contains(time))
                .findFirst()
                .orElse(writes.isEmpty() ? "" : writes.lastKey());
    }

    Optional<String> lastClean() {
        return instants().stream()
                .filter(instant -> instant.getAction().equals(HoodieTimeline.CLEAN_ACTION))
                .map(HoodieInstant::requestedTime)
                .max(Comparator.naturalOrder());
    }

    /** The file groups of some partitions, if just the commits in {@code taken} and the archived ones had been made. */
    Map<FileGroup.Id, SliceFiles> slices(Collection<String> partitions, Set<String> taken) {
        String asOf = taken.stream().max(Comparator.naturalOrder()).orElse(start);
        List<String> unfinished = table.sharesLogFiles()
                ? writes.headMap(asOf, true).keySet().stream()
                        .filter(time -> !taken.contains(time))
                        .toList()
                : List.of();
        Predicate<String> counts = time -> taken.contains(time) || isArchived(time);
        Map<FileGroup.Id, SliceFiles> slices = new LinkedHashMap<>();
        try (HoodieTableFileSystemView view = new HoodieTableFileSystemView(
                table.listing(), table.client(), active.filter(instant -> taken.contains(instant.requestedTime())))) {
            for (String partition : partitions) {
                view.getAllFileGroups(partition)
                        .map(group -> filesOf(group, counts, asOf, unfinished))
                        .filter(files -> !files.all().isEmpty())
                        .forEach(files -> slices.put(files.group(), files));
            }
        }
        return slices;
    }

    /** The newest base file that counts, with its logs and those that wait for a base file which does not count yet. */
    private SliceFiles filesOf(HoodieFileGroup group, Predicate<String> counts, String asOf, List<String> unfinished) {
        String partition = group.getPartitionPath();
        List<HoodieLogFile> logs = new ArrayList<>();
        SliceFiles.OwnerFile base = null;
        for (Iterator<FileSlice> newestFirst = group.getAllRawFileSlices().iterator();
                base == null && newestFirst.hasNext(); ) {
            FileSlice slice = newestFirst.next();
            slice.getLogFiles()
                    .filter(log -> !log.isCDC() && (counts.test(log.getDeltaCommitTime()) || waitsForCompaction(log)))
                    .forEach(logs::add);
            HoodieBaseFile file = slice.getBaseFile().orElse(null);
            if (file != null && counts.test(file.getCommitTime())) {
                base = new SliceFiles.OwnerFile(PartitionPaths.join(partition, file.getFileName()), file.getFileSize());
            }
        }
        return new SliceFiles(
                new FileGroup.Id(partition, group.getFileGroupId().getFileId()),
                base,
                logs.stream()
                        .sorted(HoodieLogFile.getLogFileComparator())
                        .map(log -> new SliceFiles.OwnerFile(
                                PartitionPaths.join(partition, log.getFileName()), log.getFileSize()))
                        .toList(),
                asOf,
                unfinished);
    }

    /** A shared log file is named for a compaction as soon as that is planned. A finished one is a "commit". */
    private boolean waitsForCompaction(HoodieLogFile log) {
        HoodieInstant named = writes.get(log.getDeltaCommitTime());
        return table.sharesLogFiles()
                && named != null
                && Set.of(HoodieTimeline.COMPACTION_ACTION, HoodieTimeline.COMMIT_ACTION)
                        .contains(named.getAction());
    }

    private boolean isArchived(String time) {
        return time.compareTo(start) < 0 && !writes.containsKey(time);
    }

    private boolean hasArchive() throws IOException {
        var storage = table.client().getStorage();
        var archive = table.client().getArchivePath();
        return storage.exists(archive) && !storage.listDirectEntries(archive).isEmpty();
    }
}
