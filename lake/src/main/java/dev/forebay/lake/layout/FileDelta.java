package dev.forebay.lake.layout;

import dev.forebay.lake.DataFile;
import java.util.List;

/**
 * A change to a table's set of files. The removals come first.
 *
 * @param removed may name files that no state held, such as staged ones, so that cleaning takes them
 * @param outside other writers' files of a keyed table, which only stock readers read
 */
public record FileDelta(List<DataFile> removed, List<DataFile> added, List<DataFile> outside) {
    public static final FileDelta NONE = new FileDelta(List.of(), List.of(), List.of());
}
