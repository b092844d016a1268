package dev.forebay.client;

import dev.forebay.model.batch.BatchBuilder;
import dev.forebay.model.direct.StagedFile;
import dev.forebay.model.segment.IndexLine;
import dev.forebay.model.segment.SegmentFormat;
import dev.forebay.model.segment.StoredBlock;
import dev.forebay.model.table.TableDefinition;
import io.airlift.compress.zstd.ZstdCompressor;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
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
    record Block(StoredBlock stored, int rows) {
        /** Empties the builder. */
        static Block of(BatchBuilder builder, BufferAllocator allocator) {
            int rows = builder.rows();
            int packedBytes = Math.toIntExact(builder.packedBytes());
            ByteBuffer runs = SegmentFormat.uncommittedRun(rows);
            ByteBuffer roomy = ByteBuffer.allocate(
                    runs.remaining() + StoredBlock.mostBytes(builder.layouts().size(), packedBytes));
            try (ArrowBuf packed = allocator.buffer(packedBytes)) {
                builder.packInto(packed, 0);
                StoredBlock stored = StoredBlock.write(roomy.put(runs), builder.layouts(), packed, Block::compress);
                ByteBuffer tight = ByteBuffer.allocate(stored.bytes().limit()).put(stored.bytes());
                return new Block(new StoredBlock(tight.flip(), stored.headBytes(), packedBytes), rows);
            }
        }

        /** What it adds to a file. */
        long fileBytes() {
            return (long) stored.bytes().limit() + IndexLine.BYTES;
        }

        /** Through arrays, since the library's way into a direct buffer needs a flag of the JVM. */
        private static void compress(ByteBuffer from, ByteBuffer to) {
            byte[] plain = new byte[from.remaining()];
            from.get(plain);
            int frameBytes = new ZstdCompressor()
                    .compress(plain, 0, plain.length, to.array(), to.arrayOffset() + to.position(), to.remaining());
            to.position(to.position() + frameBytes);
        }
    }

    void add(Block block) {
        index.add(block.stored.lineAt(rows, bytes, schemaVersion));
        append(block.stored.bytes());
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
