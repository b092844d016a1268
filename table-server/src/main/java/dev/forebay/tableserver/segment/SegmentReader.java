package dev.forebay.tableserver.segment;

import static java.util.Objects.requireNonNull;

import com.github.luben.zstd.Zstd;
import dev.forebay.disk.DiskErrors;
import dev.forebay.lake.SideFiles;
import dev.forebay.lake.storage.Storage;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.PackedRows;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.tableserver.block.BlockSchemas;
import dev.forebay.tableserver.block.CommitRuns;
import dev.forebay.tableserver.block.OpenBlock;
import dev.forebay.tableserver.entry.BlockPlace;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/** Reads the blocks of one segment, checking each. */
public final class SegmentReader {
    private final SideFiles files;
    private final Segment segment;
    private final NavigableMap<Long, IndexLine> index = new TreeMap<>();

    public SegmentReader(SideFiles files, Segment segment) {
        this.files = files;
        this.segment = segment;
        long trailerPosition = segment.fileBytes() - Segment.TRAILER_BYTES;
        ByteBuffer trailer = read(trailerPosition, ByteBuffer.allocate(Segment.TRAILER_BYTES));
        long id = trailer.getLong();
        long indexBytes = (long) trailer.getInt() * IndexLine.BYTES;
        int checksum = trailer.getInt();
        int version = trailer.getInt();
        if (trailer.getLong() != Segment.MAGIC || indexBytes <= 0 || indexBytes > trailerPosition) {
            throw damaged("its trailer is not valid");
        }
        if (version != Segment.FORMAT_VERSION) {
            throw DiskErrors.otherVersion("change segment", path(), version, Segment.FORMAT_VERSION);
        }
        ByteBuffer lines = read(trailerPosition - indexBytes, ByteBuffer.allocate((int) indexBytes));
        if (BlockPlace.checksumOf(lines) != checksum) {
            throw damaged("its index fails its checksum");
        }
        while (lines.hasRemaining()) {
            IndexLine line = IndexLine.read(lines);
            index.put(segment.firstOffset() + line.firstRow(), line);
        }
        if (id != segment.id()) {
            throw damaged("it is another segment than its name says");
        }
    }

    public Segment segment() {
        return segment;
    }

    /** The block that holds {@code offset}. */
    public OpenBlock open(long offset, BlockSchemas schemas, BufferAllocator allocator) {
        IndexLine line = requireNonNull(index.floorEntry(offset)).getValue();
        try (ArrowBuf input = allocator.buffer(line.storedBytes());
                ArrowBuf packed = allocator.buffer(line.packedBytes())) {
            ByteBuffer stored = read(line.position(), input.nioBuffer(0, line.storedBytes()));
            if (BlockPlace.checksumOf(stored) != line.checksum()) {
                throw damaged("the block at byte " + line.position() + " fails its checksum");
            }
            CommitRuns commits = CommitRuns.read(stored);
            if (segment.marker() != 0) {
                commits = CommitRuns.of(commits.rows(), segment.marker(), segment.lastTimeMicros());
            }
            if (Zstd.decompress(packed.nioBuffer(0, line.packedBytes()), stored) != line.packedBytes()) {
                throw damaged("the block at byte " + line.position() + " has the wrong size");
            }
            ColumnView[] columns = PackedRows.view(schemas.layouts(line.schemaVersion()), packed.memoryAddress());
            packed.getReferenceManager().retain();
            return new OpenBlock(
                    packed,
                    line.packedBytes(),
                    line.schemaVersion(),
                    columns,
                    segment.firstOffset() + line.firstRow(),
                    commits);
        }
    }

    private ByteBuffer read(long position, ByteBuffer into) {
        try {
            files.read(segment.fileName(), position, into);
            return into.flip().order(ByteOrder.LITTLE_ENDIAN);
        } catch (EOFException | NoSuchFileException missing) {
            throw damaged("it is missing or cut short");
        } catch (IOException failure) {
            throw DiskErrors.describe("read", path(), failure);
        }
    }

    private Path path() {
        return Storage.path(files.location(segment.fileName()));
    }

    private ForebayException damaged(String reason) {
        return new ForebayException(ErrorCode.CORRUPT_DATA, "The change segment " + path() + " is damaged: " + reason);
    }
}
