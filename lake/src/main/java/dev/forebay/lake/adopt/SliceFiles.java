package dev.forebay.lake.adopt;

import dev.forebay.lake.layout.FileGroup;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The files that make up the rows of one of the owner's file groups, at one commit.
 *
 * @param asOf log blocks of later instants do not count. Before table version 8, a log file's name does not tell
 *     whose blocks it holds.
 * @param unfinished the earlier instants whose blocks do not count either
 */
record SliceFiles(
        FileGroup.Id group, @Nullable OwnerFile base, List<OwnerFile> logs, String asOf, List<String> unfinished) {

    /** @param path relative to the table's folder */
    record OwnerFile(String path, long bytes) {}

    List<OwnerFile> all() {
        return Stream.concat(Stream.ofNullable(base), logs.stream()).toList();
    }
}
