package dev.forebay.model.segment;

import java.nio.ByteBuffer;

/** Where one block is in a segment. The checksum is of its head, which has those of the rest. */
public record IndexLine(
        long firstRow,
        long position,
        int headBytes,
        int storedBytes,
        int packedBytes,
        int schemaVersion,
        int checksum) {
    public static final int BYTES = 36;

    public static IndexLine read(ByteBuffer in) {
        return new IndexLine(
                in.getLong(), in.getLong(), in.getInt(), in.getInt(), in.getInt(), in.getInt(), in.getInt());
    }

    void writeTo(ByteBuffer out) {
        out.putLong(firstRow)
                .putLong(position)
                .putInt(headBytes)
                .putInt(storedBytes)
                .putInt(packedBytes);
        out.putInt(schemaVersion).putInt(checksum);
    }
}
