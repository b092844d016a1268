package dev.forebay.tableserver.segment;

import java.util.Locale;

/**
 * One file of a shard's changes in the warehouse: a header, compressed blocks, an index of them, and a trailer.
 *
 * @param lastTimeMicros when its last change was committed
 */
public record Segment(int shard, long firstOffset, long endOffset, long lastTimeMicros, long fileBytes) {
    static final long MAGIC = 0x53474E4843424646L;
    static final int FORMAT_VERSION = 1;
    /** Magic, format version, schema version, table id, shard. */
    static final int HEADER_BYTES = 28;
    /** The count of index lines, their checksum, format version, magic. */
    static final int TRAILER_BYTES = 20;

    public String fileName() {
        return String.format(Locale.ROOT, "%03d-%019d.changes", shard, firstOffset);
    }
}
