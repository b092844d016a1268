package dev.forebay.disk;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Files with explicit durability. After a power cut, a file holds the bytes that were synced and maybe some of
 * the rest, and a folder holds the names that were synced and maybe later ones. On HDFS and S3, whose paths
 * are {@link UriPath}s, files are only written whole, and all that a call did is durable when it returns.
 */
public interface Disk {
    /** Opens a local file to read and write, creating it if it is missing. */
    DiskFile open(Path file) throws IOException;

    /** Opens a file that must exist. On S3, that it does not shows only at its first use. */
    DiskFile openToRead(Path file) throws IOException;

    /**
     * Writes a file from start to end, so that a reader or a crash finds all of it or what was there before. Durable
     * on return. A local folder must exist, and only one thread may write a given file at a time.
     */
    default void replace(Path file, AtomicFile.Content content) throws IOException {
        AtomicFile.write(this, file, content);
    }

    /** As {@link #replace}, but cheaper, for a file that nobody reads until it is whole: a crash may leave a part. */
    default void write(Path file, AtomicFile.Content content) throws IOException {
        // An earlier attempt may have left bytes whose sync failed, and those can never be trusted.
        delete(file);
        try (DiskFile opened = open(file)) {
            content.writeTo(opened);
            opened.sync();
            syncFolder(AtomicFile.folderOf(file));
        } catch (IOException failure) {
            try {
                delete(file);
            } catch (IOException alsoFailed) {
                failure.addSuppressed(alsoFailed);
            }
            throw failure;
        }
    }

    /** Of all processes that try, one gets true. A local folder must exist, and nothing local is synced. */
    boolean createIfAbsent(Path file, byte[] bytes) throws IOException;

    /** Creates a folder and its missing parents, durably. */
    void createFolders(Path folder) throws IOException;

    /**
     * Replaces {@code to} atomically, and is durable once the folder of {@code to} is synced. On S3 this is a copy and
     * then a deletion.
     */
    void rename(Path from, Path to) throws IOException;

    /** Removes a file, or a folder with all that it holds. Does nothing if it is missing. */
    void delete(Path path) throws IOException;

    /** Makes the creations, renames and deletions in a folder durable. */
    void syncFolder(Path folder) throws IOException;

    /** Sorted by name; empty for a missing folder. */
    List<Path> list(Path folder) throws IOException;

    /** As {@link #list}. On HDFS and S3 it costs no more. */
    default List<FileStatus> listStatus(Path folder) throws IOException {
        List<FileStatus> found = new ArrayList<>();
        for (Path path : list(folder)) {
            status(path).ifPresent(found::add);
        }
        return found;
    }

    /** Empty if nothing has that path. */
    Optional<FileStatus> status(Path path) throws IOException;
}
