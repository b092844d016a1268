package dev.forebay.model.segment;

import dev.forebay.model.table.TableId;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Locale;
import java.util.zip.CRC32C;

/** What surrounds the blocks of a change segment, whether a table server or a batch job's task writes it. */
public final class SegmentFormat {
    public static final long MAGIC = 0x53474E4843424646L;
    public static final int VERSION = 2;

    /** Magic, format version, table id, shard. */
    public static final int HEADER_BYTES = 24;

    /** The segment's id, the count of index lines, their checksum, format version, magic. */
    public static final int TRAILER_BYTES = 28;

    private SegmentFormat() {}

    public static String fileName(int shard, long id) {
        return String.format(Locale.ROOT, "%03d-%016x.changes", shard, id);
    }

    public static ByteBuffer header(TableId table, int shard) {
        return allocate(HEADER_BYTES)
                .putLong(MAGIC)
                .putInt(VERSION)
                .putLong(table.value())
                .putInt(shard)
                .flip();
    }

    /** The commit runs of a block whose marker will give its commit and time: one run, with 0 for both. */
    public static ByteBuffer uncommittedRun(int rows) {
        return allocate(2 * Integer.BYTES + 2 * Long.BYTES)
                .putInt(1)
                .putInt(rows)
                .putLong(0)
                .putLong(0)
                .flip();
    }

    public static ByteBuffer indexAndTrailer(long id, List<IndexLine> index) {
        ByteBuffer tail = allocate(index.size() * IndexLine.BYTES + TRAILER_BYTES);
        index.forEach(line -> line.writeTo(tail));
        CRC32C checksum = new CRC32C();
        checksum.update(tail.duplicate().flip());
        return tail.putLong(id)
                .putInt(index.size())
                .putInt((int) checksum.getValue())
                .putInt(VERSION)
                .putLong(MAGIC)
                .flip();
    }

    private static ByteBuffer allocate(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
