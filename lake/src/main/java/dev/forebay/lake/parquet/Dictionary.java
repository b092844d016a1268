package dev.forebay.lake.parquet;

import dev.forebay.model.batch.ShortBytes;
import java.util.Arrays;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.util.MemoryUtil;

/** The distinct values of one column of a row group, for as long as there are few enough to be worth it. */
final class Dictionary implements AutoCloseable {
    private static final int MOST_ENTRIES = 24_000;
    private static final int MOST_BYTES = 1 << 20;

    /** A column whose first so many values, or whose shorter first page, are nearly all different is not tried further. */
    private static final int SAMPLE = 1024;

    /** Nor is one with no repeat at all in so many, which saves most of the trying in a small file. */
    private static final int QUICK_SAMPLE = 256;

    private static final int FIRST_SLOTS = 64;

    /** In the plain encoding, as the dictionary's page holds them. */
    private final Bytes entries;

    private final FlatType type;

    /** A value's hash in the high half and its entry's number, plus one, in the low; 0 is a free slot. */
    private long[] slots = new long[FIRST_SLOTS];

    /** Where each entry starts, and then where the last ends. */
    private int[] starts = new int[FIRST_SLOTS];

    private int size;
    private int seen;

    Dictionary(FlatType type, BufferAllocator allocator) {
        this.type = type;
        entries = new Bytes(allocator);
    }

    int size() {
        return size;
    }

    Bytes entries() {
        return entries;
    }

    /**
     * Finds or adds each of some plain values. If they are too varied it gives false, keeps none of them, and must be
     * cleared before it takes more.
     */
    boolean index(long values, int count, int[] indexes) {
        int sizeBefore = size;
        int bytesBefore = entries.length();
        int width = type.widthBytes();
        long at = values;
        boolean fits = true;
        for (int nth = 0; nth < count && fits; nth++) {
            int length = width > 0 ? width : Integer.BYTES + MemoryUtil.getInt(at);
            indexes[nth] = numberOf(at, length);
            at += length;
            seen++;
            boolean isSampled = seen == SAMPLE || (seen == count && seen > 1 && seen < SAMPLE);
            boolean isVaried = isSampled ? size >= seen - seen / 40 : seen == QUICK_SAMPLE && size == seen;
            fits = size <= MOST_ENTRIES && entries.length() <= MOST_BYTES && !isVaried;
        }
        if (!fits) {
            size = sizeBefore;
            entries.endAt(entries.address() + bytesBefore);
        }
        return fits;
    }

    void clear() {
        slots = new long[FIRST_SLOTS];
        entries.clear();
        size = 0;
        seen = 0;
    }

    @Override
    public void close() {
        entries.close();
    }

    private int numberOf(long value, int length) {
        int hash = ShortBytes.hash(value, length);
        int mask = slots.length - 1;
        int slot = hash & mask;
        for (long held; (held = slots[slot]) != 0; slot = (slot + 1) & mask) {
            int number = (int) held - 1;
            if ((int) (held >>> Integer.SIZE) == hash
                    && starts[number + 1] - starts[number] == length
                    && ShortBytes.areEqual(entries.address() + starts[number], value, length)) {
                return number;
            }
        }
        entries.add(value, length);
        size++;
        slots[slot] = (long) hash << Integer.SIZE | size;
        starts[size] = entries.length();
        if (2 * size > slots.length) {
            grow();
        }
        return size - 1;
    }

    private void grow() {
        long[] old = slots;
        slots = new long[2 * old.length];
        starts = Arrays.copyOf(starts, slots.length);
        for (long held : old) {
            if (held != 0) {
                int slot = (int) (held >>> Integer.SIZE) & (slots.length - 1);
                while (slots[slot] != 0) {
                    slot = (slot + 1) & (slots.length - 1);
                }
                slots[slot] = held;
            }
        }
    }
}
