package dev.forebay.lake.parquet;

import dev.forebay.model.batch.ShortBytes;
import io.airlift.compress.snappy.SnappyCompressor;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.util.MemoryUtil;

/** A run of bytes outside the heap that grows at its end. */
final class Bytes implements AutoCloseable {
    private static final int LEAST_CAPACITY = 4 << 10;

    private final BufferAllocator allocator;
    private ArrowBuf buffer;
    private int length;

    Bytes(BufferAllocator allocator) {
        this.allocator = allocator;
        buffer = allocator.getEmpty();
    }

    int length() {
        return length;
    }

    /** Valid until it next grows. */
    long address() {
        return buffer.memoryAddress();
    }

    /** Gives the address of the end, behind which there is now room for so many bytes. */
    long reserve(long more) {
        if (length + more > buffer.capacity()) {
            ArrowBuf larger =
                    allocator.buffer(Math.max(LEAST_CAPACITY, Math.max(length + more, 2 * buffer.capacity())));
            MemoryUtil.copyMemory(address(), larger.memoryAddress(), length);
            buffer.close();
            buffer = larger;
        }
        return address() + length;
    }

    /** Takes in what was written into reserved room, up to an address. */
    void endAt(long address) {
        length = Math.toIntExact(address - address());
    }

    void add(long from, int count) {
        ShortBytes.copy(from, reserve(count), count);
        length += count;
    }

    void add(byte[] bytes) {
        MemoryUtil.copyToMemory(bytes, 0, reserve(bytes.length), bytes.length);
        length += bytes.length;
    }

    void addByte(int value) {
        MemoryUtil.putByte(reserve(1), (byte) value);
        length++;
    }

    void addVarint(int value) {
        int rest = value;
        for (; rest >= 0x80; rest >>>= 7) {
            addByte(rest | 0x80);
        }
        addByte(rest);
    }

    /** Leaves in this the first {@code count} bytes of another, in Snappy. */
    void compress(Bytes source, int count, SnappyCompressor snappy) {
        clear();
        int most = snappy.maxCompressedLength(count);
        reserve(most);
        ByteBuffer out = buffer.nioBuffer(0, most);
        snappy.compress(source.buffer.nioBuffer(0, count), out);
        length = out.position();
    }

    void writeTo(WarmHeadFile file) throws IOException {
        file.write(buffer.nioBuffer(0, length));
    }

    void clear() {
        length = 0;
    }

    @Override
    public void close() {
        buffer.close();
    }
}
