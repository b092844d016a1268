package dev.forebay.log.raft;

import dev.forebay.disk.DiskErrors;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.zip.CRC32C;

/**
 * What one Raft entry holds: a header, and then either whole entries of the log, each after its length, or one part of
 * something longer.
 *
 * @param totalBytes of the whole that this is a part of
 * @param offset of this part in that whole
 */
record Frame(Kind kind, int totalBytes, int offset, ByteBuffer body) {
    static final int HEADER_BYTES = 14;
    /** A batch of 1 MiB fits with room to spare. Every part but the last has exactly this size. */
    static final int MAX_BODY_BYTES = 1280 << 10;

    static final int MAX_ENTRIES = 1 << 16;
    /** The position in the address of an entry that is split into parts. */
    static final long SPLIT = -1;

    private static final byte VERSION = 1;
    private static final int CHECKED_FROM = 6;

    /** The ordinals are stored. */
    enum Kind {
        ENTRIES,
        ENTRY_PART,
        CHECKPOINT_PART,
        /** Only takes a place in the order, or room in a file. */
        PADDING
    }

    /** Room for a frame, positioned at its body. */
    static ByteBuffer allocate(int bodyBytes) {
        return ByteBuffer.allocate(HEADER_BYTES + bodyBytes).position(HEADER_BYTES);
    }

    /** Writes the header, once the body is there. */
    static ByteBuffer finish(ByteBuffer frame, Kind kind, int totalBytes, int offset) {
        frame.put(0, VERSION)
                .put(1, (byte) kind.ordinal())
                .putInt(CHECKED_FROM, totalBytes)
                .putInt(10, offset);
        return frame.putInt(2, checksum(frame)).rewind();
    }

    /** @param bytes one frame, from 0 to the limit */
    static Frame parse(ByteBuffer bytes, Path folder) {
        if (bytes.get(0) != VERSION) {
            throw DiskErrors.otherVersion("replicated log", folder, bytes.get(0), VERSION);
        }
        return new Frame(
                Kind.values()[bytes.get(1)],
                bytes.getInt(CHECKED_FROM),
                bytes.getInt(10),
                bytes.slice(HEADER_BYTES, bytes.limit() - HEADER_BYTES));
    }

    static boolean isIntact(ByteBuffer bytes) {
        return bytes.limit() >= HEADER_BYTES && bytes.getInt(2) == checksum(bytes);
    }

    /** The index of a log's entry: that of the Raft entry in which it starts, and then its place there. */
    static long entryIndex(long raftIndex, int ordinal) {
        return raftIndex * MAX_ENTRIES + ordinal;
    }

    static long raftIndexOf(long entryIndex) {
        return entryIndex / MAX_ENTRIES;
    }

    boolean isLastPart() {
        return offset + body.limit() == totalBytes;
    }

    private static int checksum(ByteBuffer frame) {
        CRC32C crc = new CRC32C();
        crc.update(frame.slice(0, 2));
        crc.update(frame.slice(CHECKED_FROM, frame.limit() - CHECKED_FROM));
        return (int) crc.getValue();
    }
}
