package dev.forebay.tableserver.purge;

import dev.forebay.model.batch.ColumnView;
import java.util.concurrent.ThreadLocalRandom;

/** The last offset of each of a bounded number of keys, which it knows by their length and 103 bits of hashes. */
final class LatestOffsets {
    private static final int FIELDS = 3;
    private static final int LENGTH_BITS = 25;

    private final long firstSeed = ThreadLocalRandom.current().nextLong();
    private final long secondSeed = ThreadLocalRandom.current().nextLong();
    private final int capacity;

    /** Two halves of a fingerprint, then the offset plus 1; half the slots stay empty. */
    private final long[] slots;

    private int size;

    LatestOffsets(int capacity) {
        this.capacity = capacity;
        slots = new long[2 * FIELDS * capacity];
    }

    /** False, with nothing noted, if it is full. Offsets come in rising order. */
    boolean note(ColumnView keys, int row, long offset) {
        if (size == capacity) {
            return false;
        }
        int slot = slotOf(keys, row);
        size += slots[slot + 2] == 0 ? 1 : 0;
        slots[slot + 2] = offset + 1;
        return true;
    }

    boolean hasLater(ColumnView keys, int row, long offset) {
        return slots[slotOf(keys, row) + 2] > offset + 1;
    }

    /** An empty slot that it finds gets the fingerprint, and stays empty until it has an offset. */
    private int slotOf(ColumnView keys, int row) {
        long first = keys.hash(row, firstSeed);
        long second = (keys.hash(row, secondSeed) << LENGTH_BITS) ^ keys.length(row);
        int slot = FIELDS * Math.floorMod(first, 2 * capacity);
        while (slots[slot + 2] != 0 && (slots[slot] != first || slots[slot + 1] != second)) {
            slot = (slot + FIELDS) % slots.length;
        }
        slots[slot] = first;
        slots[slot + 1] = second;
        return slot;
    }
}
