package dev.forebay.model.segment;

import java.nio.ByteBuffer;

/**
 * One column of a stored block, or some small neighbours. It is compressed by itself, so that a reader of other columns
 * passes it over.
 *
 * @param endColumn the column after its last; it begins where the strip before it ends
 */
public record Strip(int endColumn, int packedBytes, int storedBytes, int checksum) {
    public static final int BYTES = 16;

    public static Strip read(ByteBuffer in) {
        return new Strip(in.getInt(), in.getInt(), in.getInt(), in.getInt());
    }

    void writeTo(ByteBuffer out) {
        out.putInt(endColumn).putInt(packedBytes).putInt(storedBytes).putInt(checksum);
    }
}
