package dev.forebay.tableserver.segment;

import com.github.luben.zstd.Zstd;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.batch.PackedCheck;
import dev.forebay.model.batch.PackedRows;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.segment.IndexLine;
import dev.forebay.model.segment.Strip;
import dev.forebay.tableserver.block.CommitRuns;
import dev.forebay.tableserver.entry.BlockPlace;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;

/** Checks and decompresses those strips of one stored block that hold wanted columns. */
final class BlockDecoder {
    private final Source source;
    private final IndexLine line;
    private final List<Layout> layouts;
    private final CommitRuns commits;
    private final List<Part> parts = new ArrayList<>();

    /** The block's stored bytes. */
    interface Source {
        ByteBuffer read(int position, int bytes);

        ForebayException damaged(String reason);
    }

    private record Part(Strip strip, int firstColumn, int position, boolean isWanted) {}

    BlockDecoder(Source source, IndexLine line, List<Layout> layouts, BitSet wanted) {
        this.source = source;
        this.line = line;
        this.layouts = layouts;
        ByteBuffer head = checked(0, line.headBytes(), line.checksum());
        commits = CommitRuns.read(head);
        int column = 0;
        long position = line.headBytes();
        long packedBytes = 0;
        for (int left = head.getInt(); left > 0; left--) {
            Strip strip = Strip.read(head);
            checkLayout(strip.endColumn() > column && strip.storedBytes() > 0 && strip.packedBytes() > 0);
            int nextWanted = wanted.nextSetBit(column);
            parts.add(new Part(strip, column, (int) position, nextWanted >= 0 && nextWanted < strip.endColumn()));
            column = strip.endColumn();
            position += strip.storedBytes();
            packedBytes += strip.packedBytes();
        }
        checkLayout(column == layouts.size() && position == line.storedBytes() && packedBytes == line.packedBytes());
    }

    CommitRuns commits() {
        return commits;
    }

    /** The size of the buffer for {@link #decompress}. */
    int bytes() {
        return Math.toIntExact(parts.stream()
                        .filter(Part::isWanted)
                        .mapToLong(part -> part.strip.packedBytes())
                        .sum()
                + zeroBytes());
    }

    void decompress(ArrowBuf into) {
        int next = 0;
        for (Part part : parts) {
            Strip strip = part.strip;
            if (part.isWanted) {
                ByteBuffer stored = checked(part.position, strip.storedBytes(), strip.checksum());
                if (Zstd.decompress(into.nioBuffer(next, strip.packedBytes()), stored) != strip.packedBytes()) {
                    throw source.damaged("has the wrong size");
                }
                next += strip.packedBytes();
            }
        }
        into.setZero(next, zeroBytes());
    }

    /** With every column wanted, it proves that {@link #view} is safe, for any of them. */
    void checkUntrusted(ArrowBuf decompressed) {
        checkLayout(PackedCheck.isWellFormed(layouts, decompressed.memoryAddress(), line.packedBytes()));
        int[] starts = PackedRows.columnStarts(layouts, decompressed.memoryAddress());
        parts.forEach(part ->
                checkLayout(starts[part.strip.endColumn()] - starts[part.firstColumn] == part.strip.packedBytes()));
    }

    /** The columns that were passed over are all NULL. */
    ColumnView[] view(ArrowBuf decompressed) {
        List<ColumnView> columns = new ArrayList<>();
        long next = decompressed.memoryAddress();
        long zeros = next + bytes() - zeroBytes();
        for (Part part : parts) {
            List<Layout> own = layouts.subList(part.firstColumn, part.strip.endColumn());
            if (part.isWanted) {
                columns.addAll(List.of(PackedRows.view(own, next)));
                next += part.strip.packedBytes();
            } else {
                own.forEach(layout -> columns.add(PackedRows.nulls(layout, commits.rows(), zeros)));
            }
        }
        return columns.toArray(ColumnView[]::new);
    }

    private long zeroBytes() {
        return parts.stream().allMatch(Part::isWanted) ? 0 : PackedRows.zeroBytes(commits.rows());
    }

    private ByteBuffer checked(int position, int bytes, int checksum) {
        ByteBuffer stored = source.read(position, bytes).order(ByteOrder.LITTLE_ENDIAN);
        if (BlockPlace.checksumOf(stored) != checksum) {
            throw source.damaged("fails its checksum");
        }
        return stored;
    }

    private void checkLayout(boolean fits) {
        if (!fits) {
            throw source.damaged("does not have the table's layout");
        }
    }
}
