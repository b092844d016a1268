package dev.forebay.lake.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.disk.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A tombstone file: four bytes of magic, a version, the payload's length, the payload, and its CRC-32C. Big-endian. */
public final class TombstoneEnvelope implements Envelope {
    private static final String MAGIC = "FBTS";

    private static final int VERSION = 1;
    private static final int HEADER_BYTES = 16;

    @Override
    public ByteBuffer header(long payloadBytes) {
        return ByteBuffer.allocate(HEADER_BYTES)
                .put(MAGIC.getBytes(UTF_8))
                .putInt(VERSION)
                .putLong(payloadBytes)
                .flip();
    }

    @Override
    public ByteBuffer trailer(long payloadBytes, int checksum) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(checksum).flip();
    }

    @Override
    public Extent locate(DiskFile file) throws IOException {
        return new Extent(
                HEADER_BYTES,
                Envelopes.read(file, HEADER_BYTES - Long.BYTES, Long.BYTES).getLong());
    }
}
