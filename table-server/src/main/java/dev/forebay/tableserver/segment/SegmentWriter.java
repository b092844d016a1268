package dev.forebay.tableserver.segment;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import dev.forebay.disk.DiskErrors;
import dev.forebay.lake.SideFiles;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchBuilder;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.block.Block;
import dev.forebay.tableserver.block.BlockRows;
import dev.forebay.tableserver.block.CommitRuns;
import dev.forebay.tableserver.entry.BlockPlace;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** Writes a run of one shard's blocks as a segment, joining small blocks so that they compress and read well. */
public final class SegmentWriter {
    private static final int TARGET_BLOCK_BYTES = 1 << 20;
    /** Skips entropy coding, which would double the time of a step that every written byte goes through. */
    private static final int COMPRESSION_LEVEL = -1;

    private final TableDefinition table;
    private final int shard;
    private final long firstOffset;
    private final BufferAllocator allocator;
    private final BatchBuilder builder;
    private final List<BlockRows> held = new ArrayList<>();
    private final List<IndexLine> index = new ArrayList<>();
    private long heldBytes;
    private long nextOffset;
    private long position;
    private long lastTimeMicros;

    public SegmentWriter(TableDefinition table, int shard, long firstOffset, BufferAllocator allocator) {
        this.table = table;
        this.shard = shard;
        this.firstOffset = firstOffset;
        this.allocator = allocator;
        builder = new BatchBuilder(ArrowSchemas.forWrite(table));
        nextOffset = firstOffset;
    }

    /** {@code source} gives unbroken ranges of rows from the first offset on, and then null. */
    public Segment write(SideFiles files, Supplier<@Nullable BlockRows> source) {
        String name = segment().fileName();
        try (ZstdCompressCtx compressor = new ZstdCompressCtx().setLevel(COMPRESSION_LEVEL)) {
            files.write(name, sink -> {
                writeHeader(sink);
                for (BlockRows rows = source.get(); rows != null; rows = source.get()) {
                    held.add(rows);
                    heldBytes += rows.weightBytes();
                    builder.add(rows.columns(), rows.rows());
                    if (heldBytes >= TARGET_BLOCK_BYTES || builder.rows() >= Block.MAX_ROWS) {
                        writeBlock(sink, compressor);
                    }
                }
                writeBlock(sink, compressor);
                writeIndex(sink);
            });
            return segment();
        } catch (IOException failure) {
            throw DiskErrors.describe("write", Path.of(files.location(name)), failure);
        } finally {
            BlockRows.closeAll(held);
        }
    }

    private Segment segment() {
        return new Segment(shard, firstOffset, nextOffset, lastTimeMicros, position);
    }

    private void writeHeader(SideFiles.Sink sink) throws IOException {
        ByteBuffer header = ByteBuffer.allocate(Segment.HEADER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        header.putLong(Segment.MAGIC).putInt(Segment.FORMAT_VERSION).putInt(table.schemaVersion());
        emit(sink, header.putLong(table.id().value()).putInt(shard).flip());
    }

    private void writeBlock(SideFiles.Sink sink, ZstdCompressCtx compressor) throws IOException {
        if (held.isEmpty()) {
            return;
        }
        CommitRuns commits = new CommitRuns();
        held.forEach(part -> commits.add(
                part.block().commits(), part.rows().from(), part.rows().to()));
        int rows = builder.rows();
        int packedBytes = Math.toIntExact(builder.packedBytes());
        int mostBytes = commits.encodedBytes() + (int) Zstd.compressBound(packedBytes);
        try (ArrowBuf packed = allocator.buffer(packedBytes);
                ArrowBuf output = allocator.buffer(mostBytes)) {
            builder.packInto(packed, 0);
            ByteBuffer stored = output.nioBuffer(0, mostBytes).order(ByteOrder.LITTLE_ENDIAN);
            commits.writeTo(stored);
            compressor.compress(stored, packed.nioBuffer(0, packedBytes));
            stored.flip();
            index.add(new IndexLine(
                    nextOffset, position, stored.remaining(), packedBytes, BlockPlace.checksumOf(stored)));
            emit(sink, stored);
        }
        nextOffset += rows;
        lastTimeMicros = commits.lastTimeMicros();
        BlockRows.closeAll(held);
        heldBytes = 0;
    }

    private void writeIndex(SideFiles.Sink sink) throws IOException {
        ByteBuffer tail = ByteBuffer.allocate(index.size() * IndexLine.BYTES + Segment.TRAILER_BYTES)
                .order(ByteOrder.LITTLE_ENDIAN);
        index.forEach(line -> line.writeTo(tail));
        int checksum = BlockPlace.checksumOf(tail.duplicate().flip());
        tail.putInt(index.size())
                .putInt(checksum)
                .putInt(Segment.FORMAT_VERSION)
                .putLong(Segment.MAGIC);
        emit(sink, tail.flip());
    }

    private void emit(SideFiles.Sink sink, ByteBuffer bytes) throws IOException {
        position += bytes.remaining();
        sink.write(bytes);
    }
}
