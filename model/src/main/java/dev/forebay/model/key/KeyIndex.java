package dev.forebay.model.key;

import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Rows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A hash table over the keys of rows that stay in their Arrow batches. It numbers the rows of its sources from 0, in
 * the order they were added, and maps each distinct key to one of those numbers. The sources must outlive it.
 */
public final class KeyIndex {
    public static final int ABSENT = -1;

    /** Differs between processes, so that no fixed set of keys collides everywhere. */
    private static final long SEED = ThreadLocalRandom.current().nextLong();

    private static final int PAGE_BITS = 6;

    private final List<ColumnView[]> sources = new ArrayList<>();
    private int[] firstNumbers = new int[16];
    /** The source of every 64th number, from which that of any other is a few steps on. */
    private int[] sourceOfPage = new int[16];

    private int nextNumber;
    /** A key's hash in the high half and its row's number, plus one, in the low; 0 is a free slot. */
    private long[] slots;

    private int size;

    public KeyIndex(int expectedKeys) {
        slots = new long[Integer.highestOneBit(Math.max(8, expectedKeys + expectedKeys / 2)) * 2];
    }

    /** Makes a batch's rows known, without entering their keys, and gives the number of its row 0. */
    public int addSource(ColumnView[] keys) {
        if (sources.size() == firstNumbers.length) {
            firstNumbers = Arrays.copyOf(firstNumbers, 2 * firstNumbers.length);
        }
        int first = nextNumber;
        firstNumbers[sources.size()] = first;
        sources.add(keys);
        nextNumber = Math.addExact(first, Math.max(1, keys[0].rows()));
        int endPage = ((nextNumber - 1) >>> PAGE_BITS) + 1;
        if (endPage > sourceOfPage.length) {
            sourceOfPage = Arrays.copyOf(sourceOfPage, 2 * endPage);
        }
        Arrays.fill(sourceOfPage, (first + (1 << PAGE_BITS) - 1) >>> PAGE_BITS, endPage, sources.size() - 1);
        return first;
    }

    /** The hashes of some rows. Computing them ahead lets the processor overlap the table's cache misses. */
    public static int[] hashes(ColumnView[] keys, Rows rows) {
        int[] hashes = new int[rows.count()];
        for (int nth = 0; nth < hashes.length; nth++) {
            long hash = SEED;
            for (ColumnView key : keys) {
                hash = key.hash(rows.get(nth), hash);
            }
            hashes[nth] = (int) (hash >>> 32);
        }
        return hashes;
    }

    /** The slot that holds this key, or the free one in which it belongs. It is valid until the next {@link #set}. */
    public int slotOf(ColumnView[] keys, int row, int hash) {
        int mask = slots.length - 1;
        for (int slot = hash & mask; ; slot = (slot + 1) & mask) {
            long held = slots[slot];
            if (held == 0 || ((int) (held >>> 32) == hash && sameKey((int) held - 1, keys, row))) {
                return slot;
            }
        }
    }

    /** The number of the row in a slot, or {@link #ABSENT}. */
    public int numberAt(int slot) {
        return (int) slots[slot] - 1;
    }

    public int find(ColumnView[] keys, int row, int hash) {
        return numberAt(slotOf(keys, row, hash));
    }

    public void set(int slot, int hash, int number) {
        size += slots[slot] == 0 ? 1 : 0;
        slots[slot] = ((long) hash << 32) | (number + 1L);
        if (size > slots.length - slots.length / 3) {
            grow();
        }
    }

    /** Enters some rows of a new source, and gives for each the number of the first row that had its key. */
    public int[] addAll(ColumnView[] keys, Rows rows) {
        int first = addSource(keys);
        int[] hashes = hashes(keys, rows);
        int[] numbers = new int[hashes.length];
        for (int nth = 0; nth < hashes.length; nth++) {
            int slot = slotOf(keys, rows.get(nth), hashes[nth]);
            numbers[nth] = numberAt(slot);
            if (numbers[nth] == ABSENT) {
                numbers[nth] = first + rows.get(nth);
                set(slot, hashes[nth], numbers[nth]);
            }
        }
        return numbers;
    }

    /** Which source, counting from 0, a row's number belongs to. */
    public int sourceOf(int number) {
        int source = sourceOfPage[number >>> PAGE_BITS];
        while (source + 1 < sources.size() && firstNumbers[source + 1] <= number) {
            source++;
        }
        return source;
    }

    public int firstNumberOf(int source) {
        return firstNumbers[source];
    }

    private boolean sameKey(int number, ColumnView[] keys, int row) {
        int source = sourceOf(number);
        ColumnView[] held = sources.get(source);
        for (int i = 0; i < keys.length; i++) {
            if (!keys[i].sameAs(row, held[i], number - firstNumbers[source])) {
                return false;
            }
        }
        return true;
    }

    private void grow() {
        long[] old = slots;
        slots = new long[2 * old.length];
        int mask = slots.length - 1;
        for (long held : old) {
            if (held != 0) {
                int slot = (int) (held >>> 32) & mask;
                while (slots[slot] != 0) {
                    slot = (slot + 1) & mask;
                }
                slots[slot] = held;
            }
        }
    }
}
