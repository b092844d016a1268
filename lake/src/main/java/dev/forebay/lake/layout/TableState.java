package dev.forebay.lake.layout;

import dev.forebay.lake.DataFile;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The fold of a table's completed instants. It never changes, so a snapshot is one of these.
 *
 * @param asOf the completion time of the last instant in it; empty before the first
 * @param groups in the order of their first commits
 * @param replaced oldest first, until cleaning removes the files
 * @param outsideCommit the first commit that another writer made, if any. Its files are in no group.
 */
public record TableState(
        String asOf,
        Position flushed,
        Map<FileGroup.Id, FileGroup> groups,
        List<Replaced> replaced,
        @Nullable String outsideCommit) {

    /** The files that one compaction made obsolete. */
    public record Replaced(String compaction, String completedAt, List<DataFile> files) {}

    public static TableState empty(TableDefinition table) {
        return new TableState("", Position.origin(table), Map.of(), List.of(), null);
    }

    public FileGroup group(FileGroup.Id id) {
        return groups.getOrDefault(id, FileGroup.empty(id));
    }

    public List<DataFile> files() {
        return groups.values().stream().flatMap(group -> group.files().stream()).toList();
    }

    public TableState afterCommit(String instant, String completedAt, Position position, List<DataFile> written) {
        Map<FileGroup.Id, FileGroup> next = new LinkedHashMap<>(groups);
        List<DataFile> obsolete = new ArrayList<>();
        for (DataFile file : written.stream()
                .sorted(Comparator.comparingInt(FileGroup::versionOf))
                .toList()) {
            FileGroup.Id id = FileGroup.Id.of(file);
            FileGroup group = next.getOrDefault(id, FileGroup.empty(id));
            if (file.isLog()) {
                next.put(id, group.plusLog(file));
            } else {
                obsolete.addAll(group.before(instant).files());
                next.put(id, group.compactedInto(file));
            }
        }
        List<Replaced> allReplaced = new ArrayList<>(replaced);
        if (!obsolete.isEmpty()) {
            allReplaced.add(new Replaced(instant, completedAt, obsolete));
        }
        return new TableState(completedAt, position, next, allReplaced, outsideCommit);
    }

    /** @param earliestRetained what this compaction and earlier ones replaced is gone */
    public TableState afterClean(String completedAt, String earliestRetained) {
        List<Replaced> left = replaced.stream()
                .filter(slices -> slices.compaction().compareTo(earliestRetained) > 0)
                .toList();
        return new TableState(completedAt, flushed, groups, left, outsideCommit);
    }

    public TableState afterOutsideCommit(String instant) {
        return new TableState(asOf, flushed, groups, replaced, outsideCommit != null ? outsideCommit : instant);
    }
}
