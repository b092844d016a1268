package dev.forebay.disk;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * Local files with explicit durability. After a power cut, a file holds the bytes that were synced and maybe some of
 * the rest, and a folder holds the names that were synced and maybe later ones.
 */
public interface Disk {
    /** Opens a file to read and write, creating it if it is missing. */
    DiskFile open(Path file) throws IOException;

    /** Opens a file that must exist. */
    DiskFile openToRead(Path file) throws IOException;

    /** Creates a folder and its missing parents, durably. */
    void createFolders(Path folder) throws IOException;

    /** Renames atomically within one folder, replacing {@code to}. */
    void rename(Path from, Path to) throws IOException;

    /** Removes a file, or a folder with all that it holds. Does nothing if it is missing. */
    void delete(Path path) throws IOException;

    /** Makes the creations, renames and deletions in a folder durable. */
    void syncFolder(Path folder) throws IOException;

    /** Sorted by name; empty for a missing folder. */
    List<Path> list(Path folder) throws IOException;
}
