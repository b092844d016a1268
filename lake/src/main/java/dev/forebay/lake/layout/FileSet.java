package dev.forebay.lake.layout;

import dev.forebay.lake.DataFile;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A table's live files.
 *
 * @param groups in the order of their first commits
 * @param strays other writers' files of a keyed table whose file ids are no bucket's, until a commit retires them
 */
public record FileSet(Map<FileGroup.Id, FileGroup> groups, List<DataFile> strays) {
    static final FileSet NONE = new FileSet(Map.of(), List.of());

    public static FileSet of(Collection<FileGroup> groups, List<DataFile> strays) {
        Map<FileGroup.Id, FileGroup> byId = new LinkedHashMap<>();
        groups.forEach(group -> byId.put(group.id(), group));
        return new FileSet(byId, strays);
    }

    FileGroup group(FileGroup.Id id) {
        FileGroup group = groups.get(id);
        return group != null ? group : FileGroup.empty(id);
    }

    public FileSet after(FileDelta delta) {
        Map<FileGroup.Id, FileGroup> next = new LinkedHashMap<>(groups);
        Set<String> gone = delta.removed().stream().map(DataFile::path).collect(Collectors.toSet());
        List<FileGroup.Id> shrunk =
                delta.removed().stream().map(FileGroup.Id::of).distinct().toList();
        shrunk.forEach(id -> next.computeIfPresent(id, (same, group) -> group.without(gone)));
        for (DataFile file : delta.added()) {
            FileGroup.Id id = FileGroup.Id.of(file);
            next.put(id, next.getOrDefault(id, FileGroup.empty(id)).plus(file));
        }
        List<DataFile> nextStrays = new ArrayList<>(strays);
        nextStrays.removeIf(file -> gone.contains(file.path()));
        for (DataFile file : delta.outside()) {
            FileGroup.Id id = FileGroup.Id.of(file);
            if (id.namesBucket()) {
                next.put(id, next.getOrDefault(id, FileGroup.empty(id)).plusOutside(file));
            } else {
                nextStrays.add(file);
            }
        }
        shrunk.forEach(id -> next.remove(id, FileGroup.empty(id)));
        return new FileSet(next, nextStrays);
    }

    /** Undoes steps, which are given newest first. Other writers' files are left out. */
    FileSet before(List<History.Step> undone) {
        Map<String, DataFile> files = new LinkedHashMap<>();
        groups.values().forEach(group -> group.files().forEach(file -> files.put(file.path(), file)));
        for (History.Step step : undone) {
            step.added().forEach(files::remove);
            step.removed().forEach(file -> files.put(file.path(), file));
        }
        return NONE.after(new FileDelta(List.of(), FileGroup.inWrittenOrder(files.values()), List.of()));
    }
}
