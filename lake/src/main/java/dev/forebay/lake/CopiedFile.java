package dev.forebay.lake;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One file of a table's copy. Two that are equal hold the same bytes.
 *
 * @param path within the table's folder, or that of a {@link #segment}
 * @param stamp when it was last written; 0 where a name is never used twice
 */
public record CopiedFile(String path, long bytes, long stamp) {
    private static final String SEGMENTS = ".changes/";

    public CopiedFile {
        // It comes from a backup or from another server, and must not lead out of the table's folder.
        if (bytes < 0 || Stream.of(path.split("/", -1)).anyMatch(Set.of("", ".", "..")::contains)) {
            throw new ForebayException(ErrorCode.CORRUPT_DATA, "'" + path + "' is no file of a table");
        }
    }

    public static CopiedFile segment(String name, long bytes) {
        return new CopiedFile(SEGMENTS + name, bytes, 0);
    }

    /** Its name among the table's change segments, if it is one. */
    public Optional<String> segmentName() {
        return path.startsWith(SEGMENTS) ? Optional.of(path.substring(SEGMENTS.length())) : Optional.empty();
    }
}
