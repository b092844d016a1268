package dev.forebay.lake.storage;

import dev.forebay.disk.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;

/** How a payload lies inside a larger file. */
public interface Envelope {
    /** The bytes that go before the payload. */
    ByteBuffer header(long payloadBytes);

    /** The bytes that go after it, given the CRC-32C of the payload. */
    ByteBuffer trailer(long payloadBytes, int checksum);

    /** Where the payload of a file starts, and how long it is. */
    Extent locate(DiskFile file) throws IOException;

    /** A run of bytes in a file. */
    record Extent(long start, long bytes) {}
}
