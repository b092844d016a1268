package dev.forebay.tableserver.entry;

import dev.forebay.log.WriteAheadLog;
import dev.forebay.model.batch.BatchBuilder;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.batch.PackedRows;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/**
 * The bytes of one log entry: a header, then blocks of rows that are already routed to their shards. Once the entry
 * is durable these same bytes are the memory blocks, so a row is copied once between the wire and a reader.
 */
public final class LogEntry implements AutoCloseable {
    private final ArrowBuf buffer;
    private final int bytes;

    /** Takes over {@code buffer}, which holds an entry. */
    public LogEntry(ArrowBuf buffer, int bytes) {
        this.buffer = buffer;
        this.bytes = bytes;
    }

    /** The rows that are to become one block. */
    public record ShardRows(int shard, BatchBuilder rows) {}

    /** An entry with these blocks, whose header is still to be stamped. */
    public static LogEntry pack(List<ShardRows> blocks, BufferAllocator allocator) {
        int position = BlockPlace.firstPosition(blocks.size());
        long total = position;
        for (ShardRows block : blocks) {
            total += block.rows.packedBytes();
        }
        if (total > WriteAheadLog.MAX_ENTRY_BYTES) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A batch takes %d bytes once it is split among the shards, and the limit is %d; send smaller batches"
                            .formatted(total, WriteAheadLog.MAX_ENTRY_BYTES));
        }
        LogEntry entry = new LogEntry(allocator.buffer(total), (int) total);
        ByteBuffer lines = entry.payload().position(EntryHeader.BYTES).putInt(blocks.size());
        for (ShardRows block : blocks) {
            int blockBytes = (int) block.rows.packedBytes();
            lines.putInt(block.shard).putInt(block.rows.rows()).putInt(blockBytes);
            block.rows.packInto(entry.buffer, position);
            lines.putInt(BlockPlace.checksumOf(entry.buffer.nioBuffer(position, blockBytes)));
            position += blockBytes;
        }
        return entry;
    }

    /** An entry with no blocks, and these bytes in their place. */
    public static LogEntry ofMarker(byte[] marker, BufferAllocator allocator) {
        int bytes = BlockPlace.firstPosition(0) + marker.length;
        if (bytes > WriteAheadLog.MAX_ENTRY_BYTES) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "The list of a change's files takes %d bytes, and the limit is %d; change fewer partitions at a time"
                            .formatted(bytes, WriteAheadLog.MAX_ENTRY_BYTES));
        }
        LogEntry entry = new LogEntry(allocator.buffer(bytes), bytes);
        entry.payload().position(EntryHeader.BYTES).putInt(0).put(marker);
        return entry;
    }

    /** What follows the blocks of an entry. */
    public static ByteBuffer markerOf(ByteBuffer entry, List<BlockPlace> blocks) {
        int end = BlockPlace.firstPosition(blocks.size());
        for (BlockPlace block : blocks) {
            end += block.bytes();
        }
        return entry.slice().position(end);
    }

    public void stamp(EntryHeader header) {
        header.writeTo(payload());
    }

    public ByteBuffer payload() {
        return buffer.nioBuffer(0, bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    public ArrowBuf buffer() {
        return buffer;
    }

    public int bytes() {
        return bytes;
    }

    public List<BlockPlace> blocks() {
        return BlockPlace.read(payload());
    }

    public ColumnView[] view(BlockPlace block, List<Layout> layouts) {
        return PackedRows.view(layouts, buffer.memoryAddress() + block.position());
    }

    @Override
    public void close() {
        buffer.close();
    }
}
