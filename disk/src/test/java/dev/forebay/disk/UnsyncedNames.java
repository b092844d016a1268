package dev.forebay.disk;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

/** What a power cut may do to folders: each creation, rename and deletion since their last sync is kept or undone. */
final class UnsyncedNames {
    private final List<Change> changes = new ArrayList<>();

    /**
     * @param from the name that went, or null for a creation
     * @param to the name that came, or null for a deletion
     * @param removed the files that were deleted or replaced
     */
    private record Change(Path from, Path to, Map<Path, byte[]> removed) {
        List<Path> paths() {
            return Stream.of(from, to).filter(Objects::nonNull).toList();
        }

        /** The folder whose sync makes this durable. */
        Path folder() {
            return (to == null ? from : to).getParent();
        }
    }

    void created(Path file) {
        changes.add(new Change(null, file, Map.of()));
    }

    void renamed(Path from, Path to, Map<Path, byte[]> replaced) {
        forgetInside(from);
        changes.add(new Change(from, to, replaced));
    }

    void deleted(Path path, Map<Path, byte[]> files) {
        forgetInside(path);
        changes.add(new Change(path, null, files));
    }

    void sync(Path folder) {
        changes.removeIf(change -> change.folder().equals(folder));
    }

    private void forgetInside(Path folder) {
        changes.removeIf(change -> change.folder().startsWith(folder));
    }

    /** Changes to one name reach the disk in order; changes to different names in any order. */
    void cutPower(Random random) throws IOException {
        Set<Path> kept = new HashSet<>();
        double keepChance = random.nextInt(3) / 2.0;
        for (int i = changes.size() - 1; i >= 0; i--) {
            Change change = changes.get(i);
            if (random.nextDouble() < keepChance || !Collections.disjoint(kept, change.paths())) {
                kept.addAll(change.paths());
            } else {
                undo(change, random);
            }
        }
        changes.clear();
    }

    private static void undo(Change change, Random random) throws IOException {
        if (change.from == null) {
            Files.deleteIfExists(change.to);
        } else if (change.to != null && Files.exists(change.to)) {
            Files.createDirectories(change.from.getParent());
            new LocalDisk().rename(change.to, change.from);
        }
        boolean folderPartlyDeleted = change.removed.size() > 1 && random.nextBoolean();
        for (Map.Entry<Path, byte[]> file : change.removed.entrySet()) {
            if (!folderPartlyDeleted || random.nextBoolean()) {
                Files.createDirectories(file.getKey().getParent());
                Files.write(file.getKey(), file.getValue());
            }
        }
    }
}
