package dev.forebay.client;

import dev.forebay.model.batch.BatchBuilder;
import dev.forebay.model.direct.StagedFile;
import dev.forebay.model.segment.IndexLine;
import dev.forebay.model.segment.SegmentFormat;
import dev.forebay.model.table.TableDefinition;
import io.airlift.compress.zstd.ZstdCompressor;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.zip.CRC32C;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/** A change segment that grows in memory, a block at a time. */
final class DraftSegment {
    private final int shard;
    private final int schemaVersion;
    private final List<ByteBuffer> parts = new ArrayList<>();
    private final List<IndexLine> index = new ArrayList<>();
    private long rows;
    private long bytes;

    DraftSegment(TableDefinition table, int shard) {
        this.shard = shard;
        schemaVersion = table.schemaVersion();
        append(SegmentFormat.header(table.id(), shard));
    }

    /** Some rows as a segment stores them. */
    record Block(ByteBuffer stored, int rows, int packedBytes) {
        /** Empties the builder. */
        static Block of(BatchBuilder builder, BufferAllocator allocator) {
            int rows = builder.rows();
            byte[] packed = new byte[Math.toIntExact(builder.packedBytes())];
            try (ArrowBuf buffer = allocator.buffer(packed.length)) {
                builder.packInto(buffer, 0);
                buffer.getBytes(0, packed);
            }
            ZstdCompressor compressor = new ZstdCompressor();
            byte[] frame = new byte[compressor.maxCompressedLength(packed.length)];
            int frameBytes = compressor.compress(packed, 0, packed.length, frame, 0, frame.length);
            ByteBuffer runs = SegmentFormat.uncommittedRun(rows);
            return new Block(
                    ByteBuffer.allocate(runs.remaining() + frameBytes)
                            .put(runs)
                            .put(frame, 0, frameBytes)
                            .flip(),
                    rows,
                    packed.length);
        }

        /** What it adds to a file. */
        long fileBytes() {
            return (long) stored.remaining() + IndexLine.BYTES;
        }
    }

    void add(Block block) {
        CRC32C checksum = new CRC32C();
        checksum.update(block.stored.duplicate());
        index.add(new IndexLine(
                rows, bytes, block.stored.remaining(), block.packedBytes, schemaVersion, (int) checksum.getValue()));
        append(block.stored);
        rows += block.rows;
    }

    /** Of its blocks and their lines in the index. */
    long blockBytes() {
        return bytes - SegmentFormat.HEADER_BYTES + (long) IndexLine.BYTES * index.size();
    }

    StagedFile storeIn(StagingTarget target) {
        // Tasks that start together can have the same seed for Java's quicker generators.
        UUID random = UUID.randomUUID();
        long id = (random.getMostSignificantBits() ^ Long.rotateLeft(random.getLeastSignificantBits(), 32)) >>> 1;
        append(SegmentFormat.indexAndTrailer(id, index));
        StagedFile file = new StagedFile(shard, id, rows, bytes);
        target.store(file, parts);
        return file;
    }

    private void append(ByteBuffer part) {
        parts.add(part);
        bytes += part.remaining();
    }
}
