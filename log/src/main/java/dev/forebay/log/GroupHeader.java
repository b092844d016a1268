package dev.forebay.log;

import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.zip.CRC32C;

/**
 * The start of a group: the entries that one sync made durable. Its checksum also covers where it lies, so that no
 * payload and no leftover of another file passes for a header. A group without entries is a mark.
 *
 * @param firstIndex of a mark, the index that the next entry would take
 */
record GroupHeader(int version, Kind kind, long firstIndex, int entries, int bodyBytes, int bodyChecksum) {
    static final int BYTES = 32;
    static final int VERSION = 1;
    static final int MAGIC = 0x4642574C; // FBWL

    /** Stored by ordinal. */
    enum Kind {
        ENTRIES,
        /** All before this was synced, so a fault there is damage and no torn write. The next group overwrites it. */
        SYNCED,
        /** The log goes on in another file, so a folder that ends with this one has lost a file. */
        CONTINUED
    }

    static GroupHeader mark(Kind kind, long nextIndex) {
        return new GroupHeader(VERSION, kind, nextIndex, 0, 0, 0);
    }

    /** Empty unless the bytes at {@code offset} are a header that was written for this position of this file. */
    static Optional<GroupHeader> decode(ByteBuffer source, int offset, long fileIndex, long position) {
        if (source.getInt(offset) != MAGIC) {
            return Optional.empty();
        }
        ByteBuffer bytes = source.slice(offset, BYTES);
        if (bytes.getInt(BYTES - Integer.BYTES) != checksum(bytes, fileIndex, position)) {
            return Optional.empty();
        }
        int version = bytes.position(Integer.BYTES).getShort();
        int kind = bytes.getShort();
        return Optional.of(new GroupHeader(
                version,
                version == VERSION ? Kind.values()[kind] : Kind.ENTRIES,
                bytes.getLong(),
                bytes.getInt(),
                bytes.getInt(),
                bytes.getInt()));
    }

    ByteBuffer encode(long fileIndex, long position) {
        ByteBuffer bytes = ByteBuffer.allocate(BYTES)
                .putInt(MAGIC)
                .putShort((short) version)
                .putShort((short) kind.ordinal())
                .putLong(firstIndex)
                .putInt(entries)
                .putInt(bodyBytes)
                .putInt(bodyChecksum);
        return bytes.putInt(checksum(bytes, fileIndex, position)).flip();
    }

    private static int checksum(ByteBuffer header, long fileIndex, long position) {
        CRC32C crc = new CRC32C();
        crc.update(header.slice(0, BYTES - Integer.BYTES));
        crc.update(ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(fileIndex)
                .putLong(position)
                .flip());
        return (int) crc.getValue();
    }
}
