package dev.forebay.gateway.resp;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.io.OutputStream;
import java.util.Arrays;

/** Bytes of one connection. What it needs beyond its first size is taken from the memory that all of them share. */
final class Buffer extends OutputStream {
    private static final int FIRST_BYTES = 32 << 10;

    private final Shared shared;
    private final int maxBytes;
    private final boolean mayOverdraw;
    private byte[] bytes = new byte[FIRST_BYTES];
    private int length;

    private Buffer(Shared shared, int maxBytes, boolean mayOverdraw) {
        this.shared = shared;
        this.maxBytes = maxBytes;
        this.mayOverdraw = mayOverdraw;
    }

    /** Refuses to grow past its limit, or past the shared memory. */
    static Buffer bounded(Shared shared, int maxBytes) {
        return new Buffer(shared, maxBytes, false);
    }

    /** For answers, which cannot be refused half way. Their connection waits afterwards instead. */
    static Buffer overdrawing(Shared shared) {
        return new Buffer(shared, Integer.MAX_VALUE, true);
    }

    byte[] array() {
        return bytes;
    }

    int length() {
        return length;
    }

    void setLength(int other) {
        length = other;
    }

    boolean hasGrown() {
        return bytes.length > FIRST_BYTES;
    }

    @Override
    public void write(int oneByte) {
        reserve(1);
        bytes[length++] = (byte) oneByte;
    }

    @Override
    public void write(byte[] more, int from, int count) {
        reserve(count);
        System.arraycopy(more, from, bytes, length, count);
        length += count;
    }

    void dropFirst(int count) {
        length -= count;
        System.arraycopy(bytes, count, bytes, 0, length);
    }

    /** False if the limit or the shared memory has no room for so many more bytes. */
    boolean tryToReserve(int more) {
        if (more <= bytes.length - length) {
            return true;
        }
        if (more > maxBytes - length) {
            return false;
        }
        int size = (int) Math.min(maxBytes, Math.max((long) length + more, bytes.length * 3L / 2));
        int added = size - bytes.length;
        if (shared.bufferBytes.addAndGet(added) > shared.limits.memoryBytes() && !mayOverdraw) {
            shared.bufferBytes.addAndGet(-added);
            return false;
        }
        try {
            bytes = Arrays.copyOf(bytes, size);
        } catch (OutOfMemoryError full) {
            shared.bufferBytes.addAndGet(-added);
            throw full;
        }
        return true;
    }

    /** Gives the shared memory back, if what it holds needs none. */
    void shrink() {
        if (hasGrown() && length <= FIRST_BYTES) {
            shared.bufferBytes.addAndGet(FIRST_BYTES - bytes.length);
            bytes = Arrays.copyOf(bytes, FIRST_BYTES);
        }
    }

    @Override
    public void close() {
        length = 0;
        shrink();
    }

    static ForebayException noMemory() {
        return new ForebayException(
                ErrorCode.OVERLOADED, "The memory for large commands and answers is in use; try again");
    }

    private void reserve(int more) {
        if (!tryToReserve(more)) {
            throw more <= maxBytes - length
                    ? noMemory()
                    : new ForebayException(
                            ErrorCode.LIMIT_EXCEEDED,
                            "The answer to one command can have %d MiB".formatted(maxBytes >> 20));
        }
    }
}
