package dev.forebay.disk;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;

/** Writes a file so that a crash leaves either all of it or what was there before. */
public final class AtomicFile {
    private static final String TEMPORARY_SUFFIX = ".tmp";

    private AtomicFile() {}

    /** {@link Disk#replace} by way of a temporary name. */
    static void write(Disk disk, Path file, Content content) throws IOException {
        // The name is fixed, so that what a crash leaves behind is used up by the next attempt.
        Path temporary = temporaryFor(file);
        try {
            try (DiskFile open = disk.open(temporary)) {
                if (open.size() > 0) {
                    open.truncate(0);
                }
                content.writeTo(open);
                open.sync();
            }
            disk.rename(temporary, file);
        } catch (IOException | RuntimeException failure) {
            try {
                disk.delete(temporary);
            } catch (IOException alsoFailed) {
                failure.addSuppressed(alsoFailed);
            }
            throw failure;
        }
        disk.syncFolder(folderOf(file));
    }

    public static Path temporaryFor(Path file) {
        return file.resolveSibling("." + file.getFileName() + TEMPORARY_SUFFIX);
    }

    /** Whether this is a file being written, or left by a crash. Code that lists a folder should skip it. */
    public static boolean isTemporary(Path file) {
        String name = String.valueOf(file.getFileName());
        return name.startsWith(".") && name.endsWith(TEMPORARY_SUFFIX);
    }

    static Path folderOf(Path file) {
        return requireNonNull(file.toAbsolutePath().getParent());
    }

    /** Fills an empty file. */
    public interface Content {
        void writeTo(DiskFile file) throws IOException;
    }
}
