package dev.forebay.model.batch;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.arrow.memory.util.MemoryUtil;

/** Bytes that are appended one after another, in a buffer that is used again and again. */
public final class ByteRun {
    static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private byte[] bytes = new byte[64];
    private int length;

    public int length() {
        return length;
    }

    /** Valid up to {@link #length}, until the next append. */
    public byte[] array() {
        return bytes;
    }

    public ByteRun add(int oneByte) {
        reserve(1);
        bytes[length++] = (byte) oneByte;
        return this;
    }

    public ByteRun add(byte[] more) {
        return add(more, 0, more.length);
    }

    public ByteRun add(byte[] more, int from, int count) {
        reserve(count);
        System.arraycopy(more, from, bytes, length, count);
        length += count;
        return this;
    }

    /** The low bytes of a number, the least first. */
    public ByteRun addLittleEndian(long number, int count) {
        reserve(Long.BYTES);
        LONGS.set(bytes, length, number);
        length += count;
        return this;
    }

    public ByteRun addBigEndian(long number) {
        return addLittleEndian(Long.reverseBytes(number), Long.BYTES);
    }

    /** Seven bits to a byte, the least first. */
    public ByteRun addVarint(int number) {
        int rest = number;
        for (; (rest & ~0x7F) != 0; rest >>>= 7) {
            add(rest | 0x80);
        }
        return add(rest);
    }

    void addMemory(long address, int count) {
        reserve(count);
        MemoryUtil.copyFromMemory(address, bytes, length, count);
        length += count;
    }

    /** Gives the bytes so far, and starts again. */
    public byte[] take() {
        byte[] taken = Arrays.copyOf(bytes, length);
        length = 0;
        return taken;
    }

    public void clear() {
        length = 0;
    }

    private void reserve(int more) {
        if (more > bytes.length - length) {
            bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(length, more), bytes.length + (bytes.length >> 1)));
        }
    }
}
