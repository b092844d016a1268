package dev.forebay.client;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;

/**
 * How a task reaches the warehouse: an engine passes its own file systems, with their settings and credentials. Files
 * that cannot be written here go through the table's owner, so a write works wherever the URL does.
 */
public interface FolderAccess {
    /** Writes to local paths, and leaves HDFS and S3 to the owner. */
    FolderAccess LOCAL =
            location -> location.startsWith("/") ? Optional.of(new LocalFolder(location)) : Optional.empty();

    /**
     * @param location an absolute local path, or an {@code hdfs:} or {@code s3a:} URI whose path is not escaped
     * @return empty if this kind of storage cannot be reached from here
     */
    Optional<Folder> open(String location) throws IOException;

    /** Is used by one thread at a time. */
    interface Folder {
        boolean has(String name) throws IOException;

        /**
         * Writes a new file, which is durable on return. It should not make the folder if that is gone.
         *
         * @param content buffers that have arrays
         */
        void write(String name, List<ByteBuffer> content) throws IOException;

        /** Does nothing if there is no such file. */
        void delete(String name) throws IOException;
    }
}
