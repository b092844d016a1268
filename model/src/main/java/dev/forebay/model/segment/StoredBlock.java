package dev.forebay.model.segment;

import dev.forebay.model.batch.Layout;
import dev.forebay.model.batch.PackedRows;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.zip.CRC32C;
import org.apache.arrow.memory.ArrowBuf;

/** A block as a segment stores it. Its head has its commit runs and a list of its {@link Strip}s, whose bytes follow. */
public record StoredBlock(ByteBuffer bytes, int headBytes, int packedBytes) {
    /** Less would compress badly, and spare a reader little. */
    private static final int LEAST_STRIP_BYTES = 8 << 10;

    private static final int MOST_FRAME_OVERHEAD_BYTES = 128;

    /** The room that {@link #write} needs behind the commit runs. */
    public static int mostBytes(int columns, int packedBytes) {
        return Integer.BYTES + columns * (Strip.BYTES + MOST_FRAME_OVERHEAD_BYTES) + packedBytes + packedBytes / 128;
    }

    /**
     * @param out has the commit runs before its position
     * @param zstandard appends all of its first buffer to its second, as one frame
     */
    public static StoredBlock write(
            ByteBuffer out, List<Layout> layouts, ArrowBuf packed, BiConsumer<ByteBuffer, ByteBuffer> zstandard) {
        int[] starts = PackedRows.columnStarts(layouts, packed.memoryAddress());
        List<Integer> ends = stripEnds(starts);
        ByteBuffer list = out.slice().order(ByteOrder.LITTLE_ENDIAN).putInt(ends.size());
        int headBytes = out.position() + Integer.BYTES + ends.size() * Strip.BYTES;
        out.position(headBytes);
        int first = 0;
        for (int end : ends) {
            int position = out.position();
            int packedBytes = starts[end] - starts[first];
            zstandard.accept(packed.nioBuffer(starts[first], packedBytes), out);
            int storedBytes = out.position() - position;
            new Strip(end, packedBytes, storedBytes, checksumOf(out.slice(position, storedBytes))).writeTo(list);
            first = end;
        }
        return new StoredBlock(out.flip(), headBytes, starts[layouts.size()]);
    }

    public IndexLine lineAt(long firstRow, long position, int schemaVersion) {
        return new IndexLine(
                firstRow,
                position,
                headBytes,
                bytes.limit(),
                packedBytes,
                schemaVersion,
                checksumOf(bytes.slice(0, headBytes)));
    }

    private static List<Integer> stripEnds(int[] starts) {
        List<Integer> ends = new ArrayList<>();
        int columns = starts.length - 1;
        int first = 0;
        for (int end = 1; end <= columns; end++) {
            if (end == columns
                    || starts[end] - starts[first] >= LEAST_STRIP_BYTES
                    || starts[end + 1] - starts[end] >= LEAST_STRIP_BYTES) {
                ends.add(end);
                first = end;
            }
        }
        return ends;
    }

    private static int checksumOf(ByteBuffer bytes) {
        CRC32C checksum = new CRC32C();
        checksum.update(bytes);
        return (int) checksum.getValue();
    }
}
