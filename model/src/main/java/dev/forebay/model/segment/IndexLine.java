package dev.forebay.model.segment;

import java.nio.ByteBuffer;

/** Where one block is in a segment. Its stored bytes are its commit runs, then its packed rows in Zstandard. */
public record IndexLine(
        long firstRow, long position, int storedBytes, int packedBytes, int schemaVersion, int checksum) {
    public static final int BYTES = 32;

    public static IndexLine read(ByteBuffer in) {
        return new IndexLine(in.getLong(), in.getLong(), in.getInt(), in.getInt(), in.getInt(), in.getInt());
    }

    void writeTo(ByteBuffer out) {
        out.putLong(firstRow).putLong(position).putInt(storedBytes).putInt(packedBytes);
        out.putInt(schemaVersion).putInt(checksum);
    }
}
