package dev.forebay.client.split;

import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;

/**
 * How a reader reaches the warehouse: an engine passes its own file systems, with their settings and credentials. A file
 * that cannot be opened here is fetched through the table's owner, so a read works wherever the URL does.
 */
public interface FileAccess {
    /** Opens local paths, and leaves HDFS and S3 to the owner. */
    FileAccess LOCAL = location -> Optional.empty();

    /**
     * @param location as in {@code StoredFile}
     * @return empty if this kind of storage cannot be reached from here
     */
    Optional<OpenFile> open(String location) throws IOException;

    /** Is used by one thread at a time. */
    interface OpenFile extends Closeable {
        /** Reads exactly {@code length} bytes, or throws. */
        void readFully(long position, byte[] target, int offset, int length) throws IOException;
    }
}
