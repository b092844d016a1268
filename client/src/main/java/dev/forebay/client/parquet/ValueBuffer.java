package dev.forebay.client.parquet;

import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.BitVectorHelper;
import org.jspecify.annotations.Nullable;

/** One batch's values of one column without NULLs, gathered from pages, until they are spread into Arrow's buffers. */
final class ValueBuffer {
    private final int widthBytes;
    private byte[] bytes = new byte[0];
    private int size;
    private int count;
    /** Where each value of a variable width ends. */
    private int[] ends = new int[0];

    /** @param widthBytes 0 if it varies */
    ValueBuffer(int widthBytes) {
        this.widthBytes = widthBytes;
    }

    int count() {
        return count;
    }

    void clear() {
        size = 0;
        count = 0;
    }

    /** Adds the values with the numbers in a part of {@code indexes}, or with none, that part of the values. */
    void add(PlainValues values, int @Nullable [] indexes, int from, int added) {
        if (widthBytes == 0) {
            addVariable(values, indexes, from, added);
        } else {
            int length = Math.multiplyExact(added, widthBytes);
            reserve(length);
            if (indexes == null) {
                System.arraycopy(values.bytes, values.start + from * widthBytes, bytes, size, length);
            } else {
                gather(values, indexes, from, added);
            }
            size += length;
        }
        count += added;
    }

    /** Adds the buffers that follow the validity of a vector of {@code slots} rows. */
    void spread(ArrowBuf validity, int slots, boolean asBits, BufferAllocator allocator, List<ArrowBuf> buffers) {
        long dataBytes = widthBytes == 0 ? size : (long) widthBytes * slots;
        if (widthBytes == 0) {
            buffers.add(allocator.buffer(Integer.BYTES * (slots + 1L)));
            writeOffsets(validity, slots, buffers.get(buffers.size() - 1).memoryAddress());
        }
        ArrowBuf data = allocator.buffer(dataBytes);
        buffers.add(data);
        if (!asBits && (widthBytes == 0 || count == slots)) {
            data.setBytes(0, bytes, 0, size);
            return;
        }
        data.setZero(0, dataBytes);
        int next = 0;
        for (int slot = 0; slot < slots; slot++) {
            if (isSet(validity, slot)) {
                put(data, slot, next++, asBits);
            }
        }
    }

    private void put(ArrowBuf data, int slot, int index, boolean asBits) {
        long target = data.memoryAddress() + (long) widthBytes * slot;
        if (asBits) {
            BitVectorHelper.setValidityBit(data, slot, bytes[index]);
        } else if (widthBytes == Long.BYTES) {
            MemoryUtil.putLong(target, LittleEndian.getLong(bytes, index * Long.BYTES));
        } else if (widthBytes == Integer.BYTES) {
            MemoryUtil.putInt(target, LittleEndian.getInt(bytes, index * Integer.BYTES));
        } else {
            data.setBytes((long) widthBytes * slot, bytes, index * widthBytes, widthBytes);
        }
    }

    private void writeOffsets(ArrowBuf validity, int slots, long offsets) {
        int next = 0;
        int end = 0;
        MemoryUtil.putInt(offsets, 0);
        for (int slot = 0; slot < slots; slot++) {
            end = count == slots || isSet(validity, slot) ? ends[next++] : end;
            MemoryUtil.putInt(offsets + Integer.BYTES * (slot + 1L), end);
        }
    }

    private static boolean isSet(ArrowBuf bits, int index) {
        return ((MemoryUtil.getByte(bits.memoryAddress() + (index >>> 3)) >>> (index & 7)) & 1) != 0;
    }

    private void gather(PlainValues values, int[] indexes, int from, int added) {
        byte[] source = values.bytes;
        int start = values.start;
        if (widthBytes == Long.BYTES) {
            for (int i = 0; i < added; i++) {
                LittleEndian.putLong(bytes, size + 8 * i, LittleEndian.getLong(source, start + 8 * indexes[from + i]));
            }
        } else if (widthBytes == Integer.BYTES) {
            for (int i = 0; i < added; i++) {
                LittleEndian.putInt(bytes, size + 4 * i, LittleEndian.getInt(source, start + 4 * indexes[from + i]));
            }
        } else {
            for (int i = 0; i < added; i++) {
                System.arraycopy(
                        source, start + widthBytes * indexes[from + i], bytes, size + widthBytes * i, widthBytes);
            }
        }
    }

    private void addVariable(PlainValues values, int @Nullable [] indexes, int from, int added) {
        if (ends.length < count + added) {
            ends = Arrays.copyOf(ends, Math.max(count + added, 2 * ends.length));
        }
        for (int i = 0; i < added; i++) {
            int index = indexes == null ? from + i : indexes[from + i];
            int length = values.length(index);
            reserve(length);
            System.arraycopy(values.bytes, values.starts[index], bytes, size, length);
            size += length;
            ends[count + i] = size;
        }
    }

    private void reserve(int more) {
        if (more > bytes.length - size) {
            bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(size, more), 2 * bytes.length));
        }
    }
}
