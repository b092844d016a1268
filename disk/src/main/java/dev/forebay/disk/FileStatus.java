package dev.forebay.disk;

import java.nio.file.Path;
import java.time.Instant;

/** A file or a folder. A folder's size and time mean nothing. */
public record FileStatus(Path path, boolean folder, long bytes, Instant modified) {
    public String name() {
        return String.valueOf(path.getFileName());
    }
}
