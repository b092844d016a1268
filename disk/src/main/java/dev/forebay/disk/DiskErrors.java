package dev.forebay.disk;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Turns what the file system reports into errors for users. */
public final class DiskErrors {
    private static final List<String> FULL_MESSAGES = List.of("No space left on device", "quota exceeded");
    private static final long FULL_BELOW_BYTES = 64 << 10;

    private DiskErrors() {}

    /**
     * {@code DISK_FULL} or {@code UNAVAILABLE}.
     *
     * @param action completes "Could not ...", and is followed by the path
     */
    public static ForebayException describe(String action, Path path, IOException cause) {
        if (saysFull(cause) || hasNoRoom(path)) {
            return new ForebayException(
                    ErrorCode.DISK_FULL,
                    "Could not %s %s: the disk is full. Free some space and try again".formatted(action, path),
                    cause);
        }
        // The message of such as AccessDeniedException is only the path.
        boolean bare =
                cause.getMessage() == null || (cause instanceof FileSystemException named && named.getReason() == null);
        return new ForebayException(
                ErrorCode.UNAVAILABLE,
                "Could not %s %s: %s".formatted(action, path, bare ? cause : cause.getMessage()),
                cause);
    }

    /** The refusal of an intact file in a format that this build does not read. */
    public static ForebayException otherVersion(String kind, Path file, int found, int supported) {
        return new ForebayException(
                ErrorCode.UNSUPPORTED,
                "The %s %s has format version %d, and this Forebay reads version %d. Run the %s Forebay that wrote it"
                        .formatted(kind, file, found, supported, found > supported ? "newer" : "older"));
    }

    private static boolean saysFull(IOException failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (FULL_MESSAGES.stream().anyMatch(String.valueOf(cause.getMessage())::contains)) {
                return true;
            }
        }
        return false;
    }

    /** Java gives no error number, and the system's message may be in another language. */
    private static boolean hasNoRoom(Path path) {
        Path folder = UriPath.isRemote(path) ? null : path.toAbsolutePath().getParent();
        return folder != null
                && Files.isWritable(folder)
                && folder.toFile().getTotalSpace() > 0
                && folder.toFile().getUsableSpace() < FULL_BELOW_BYTES;
    }
}
