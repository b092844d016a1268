package dev.forebay.gateway.kafka.fetch;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32C;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.util.MemoryUtil;

/**
 * One partition's part of an answer: uncompressed record batches of format 2, written straight into the memory that goes
 * to the socket. Kafka's own builder takes objects for every record, and copies each twice.
 *
 * <p>A record is begun with the size of its key, value and headers, and exactly those bytes are then put.
 */
final class RecordBuffer implements AutoCloseable {
    static final int NULL_LENGTH = -1;
    static final long NO_TIMESTAMP = -1;

    private static final int BATCH_HEADER_BYTES = 61;
    private static final int UNCOUNTED_BYTES = 12;
    private static final int CHECKSUM_AT = 17;
    private static final int CHECKED_FROM = 21;
    private static final byte FORMAT = 2;
    private static final short LOG_APPEND_TIME = 0x08;
    private static final int LEAST_CAPACITY = 1024;
    private static final int NO_BATCH = -1;

    private final BufferAllocator allocator;
    private final boolean usesLogAppendTime;
    private ArrowBuf buffer;
    private long base;
    private int size;
    private int records;
    private int limit;
    private boolean takesOversized;
    private int expectedBytes;

    /** Every offset before this one is in a record or known to have none. */
    private long nextOffset;

    /** The offset to which the ended batches take a consumer. */
    private long coveredOffset;

    private int batchStart = NO_BATCH;
    private long batchOffset;
    private long batchMillis;
    private long batchGreatestMillis;
    private int batchRecords;

    /** @param usesLogAppendTime whether the timestamps are the server's, and not a producer's */
    RecordBuffer(BufferAllocator allocator, long firstOffset, boolean usesLogAppendTime) {
        this.allocator = allocator;
        this.usesLogAppendTime = usesLogAppendTime;
        buffer = allocator.getEmpty();
        nextOffset = firstOffset;
        coveredOffset = firstOffset;
    }

    /** The size of a key or value with its length, which may be {@link #NULL_LENGTH}. */
    static int sizeOfBytes(int length) {
        return sizeOfVarint(length) + Math.max(0, length);
    }

    static int sizeOfVarint(long value) {
        return (70 - Long.numberOfLeadingZeros(zigZag(value) | 1)) / 7;
    }

    int size() {
        return size;
    }

    int records() {
        return records;
    }

    long nextOffset() {
        return nextOffset;
    }

    /** @param oversized whether a first record is taken whatever its size, without which a consumer would be stuck */
    void limitTo(int bytes, boolean oversized) {
        limit = bytes;
        takesOversized = oversized;
    }

    /** A guess at the bytes to come, which saves growing in steps. */
    void expect(long bytes) {
        expectedBytes = (int) Math.min(limit, size + bytes);
    }

    /** False, and nothing is written, if the record would pass the limit. */
    boolean begin(long offset, long millis, int contentBytes) {
        boolean opens = batchStart == NO_BATCH
                || (usesLogAppendTime && millis != batchMillis)
                || offset - batchOffset > Integer.MAX_VALUE;
        long offsetDelta = opens ? 0 : offset - batchOffset;
        long millisDelta = opens ? 0 : millis - batchMillis;
        int recordBytes = 1 + sizeOfVarint(millisDelta) + sizeOfVarint(offsetDelta) + contentBytes;
        int needed = size + (opens ? BATCH_HEADER_BYTES : 0) + sizeOfVarint(recordBytes) + recordBytes;
        if (needed > limit && !(takesOversized && size == 0)) {
            return false;
        }
        makeRoom(needed);
        if (opens) {
            endBatch();
            openBatch(offset, millis);
        }
        putVarint(recordBytes);
        MemoryUtil.putByte(base + size++, (byte) 0);
        putVarint(millisDelta);
        putVarint(offsetDelta);
        batchGreatestMillis = Math.max(batchGreatestMillis, millis);
        batchRecords++;
        records++;
        nextOffset = offset + 1;
        return true;
    }

    void putVarint(long value) {
        long rest = zigZag(value);
        long at = base + size;
        for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
            MemoryUtil.putByte(at++, (byte) (rest | 0x80));
        }
        MemoryUtil.putByte(at++, (byte) rest);
        size = (int) (at - base);
    }

    void putBytes(long address, int length) {
        putVarint(length);
        if (length > 0) {
            MemoryUtil.copyMemory(address, base + size, length);
            size += length;
        }
    }

    void putBytes(byte[] bytes, int from, int length) {
        putVarint(length);
        if (length > 0) {
            MemoryUtil.copyToMemory(bytes, from, base + size, length);
            size += length;
        }
    }

    /** Notes that no offset before this one has a record left to give. */
    void skipTo(long offset) {
        nextOffset = Math.max(nextOffset, offset);
    }

    boolean hasSkippedOnly() {
        return size == 0 && nextOffset > coveredOffset;
    }

    /** The batches, valid until this is closed. Offsets with no record are covered too, by an empty batch if need be. */
    ByteBuffer finish() {
        if (hasSkippedOnly()) {
            makeRoom(BATCH_HEADER_BYTES);
            openBatch(nextOffset - 1, NO_TIMESTAMP);
        }
        endBatch();
        return buffer.nioBuffer(0, size);
    }

    @Override
    public void close() {
        buffer.close();
        buffer = allocator.getEmpty();
    }

    private void openBatch(long offset, long millis) {
        batchStart = size;
        batchOffset = offset;
        batchMillis = millis;
        batchGreatestMillis = millis;
        batchRecords = 0;
        size += BATCH_HEADER_BYTES;
    }

    private void endBatch() {
        if (batchStart == NO_BATCH) {
            return;
        }
        int lastOffsetDelta = (int) Math.min(Integer.MAX_VALUE, nextOffset - 1 - batchOffset);
        ByteBuffer batch = buffer.nioBuffer(batchStart, size - batchStart).order(ByteOrder.BIG_ENDIAN);
        batch.putLong(batchOffset).putInt(batch.limit() - UNCOUNTED_BYTES);
        // No leader's epoch, and later no producer: its id, epoch and sequence are all -1.
        batch.putInt(-1).put(FORMAT).putInt(0);
        batch.putShort(usesLogAppendTime ? LOG_APPEND_TIME : 0).putInt(lastOffsetDelta);
        batch.putLong(batchMillis).putLong(batchGreatestMillis);
        batch.putLong(-1).putShort((short) -1).putInt(-1).putInt(batchRecords);
        CRC32C checksum = new CRC32C();
        checksum.update(batch.position(CHECKED_FROM));
        batch.putInt(CHECKSUM_AT, (int) checksum.getValue());
        coveredOffset = nextOffset;
        batchStart = NO_BATCH;
    }

    private void makeRoom(int needed) {
        if (needed > buffer.capacity()) {
            long wanted = Math.min(limit, Math.max(LEAST_CAPACITY, Math.max(expectedBytes, 2L * needed)));
            ArrowBuf larger = allocator.buffer(Math.max(needed, wanted));
            larger.setBytes(0, buffer, 0, size);
            buffer.close();
            buffer = larger;
            base = larger.memoryAddress();
        }
    }

    private static long zigZag(long value) {
        return (value << 1) ^ (value >> 63);
    }
}
