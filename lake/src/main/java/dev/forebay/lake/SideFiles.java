package dev.forebay.lake;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;

/** Immutable files of ours that lie inside a Hudi table's folder, where Hudi does not look. */
public interface SideFiles {
    /** Writes a whole file, replacing any of that name. It appears atomically, and is durable on return. */
    void write(String name, Content content) throws IOException;

    /** Fills {@code into}. */
    void read(String name, long position, ByteBuffer into) throws IOException;

    /** Whether a read costs so much that one of more bytes is better than several. */
    boolean isRemote();

    List<String> list() throws IOException;

    void delete(Collection<String> names) throws IOException;

    /** Durably moves a file to another folder of the same table. */
    void move(String name, SideFiles to, String newName) throws IOException;

    /** Where a file is, for messages. */
    String location(String name);

    /** Produces a file's bytes. It is called at most once, since a flush can read its rows only once. */
    interface Content {
        void writeTo(Sink sink) throws IOException;
    }

    /** Takes all that remains of each buffer. */
    interface Sink {
        void write(ByteBuffer bytes) throws IOException;

        /** For bytes that are not expected to be read soon, and need not be cached. */
        default void writeCold(ByteBuffer bytes) throws IOException {
            write(bytes);
        }
    }
}
