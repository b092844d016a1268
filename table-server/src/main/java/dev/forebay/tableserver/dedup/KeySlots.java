package dev.forebay.tableserver.dedup;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.arrow.memory.ArrowBuf;

/** A hash table of sightings with linear probing, of a fixed size. A slot has a fingerprint, a stamp and an order. */
final class KeySlots implements AutoCloseable {
    static final int SLOT_BYTES = 32;
    static final int LOW = 8;
    static final int STAMP = 16;
    static final int ORDER = 24;
    static final int MOST_SLOTS = 1 << 22;

    private final ArrowBuf buffer;
    private final ByteBuffer bytes;
    private final int slots;
    private int size;
    private long newestStamp = Long.MIN_VALUE;

    /** Sees one key. */
    interface Visitor {
        void visit(long high, long low, long stamp, long order);
    }

    /** @param slots a power of two */
    KeySlots(int slots, KeyMemory memory) {
        this.slots = slots;
        buffer = memory.slots.zeroed((long) slots * SLOT_BYTES);
        bytes = buffer.nioBuffer(0, slots * SLOT_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** The top of a fingerprint, never negative, with room for a slot's number below it. */
    static long rankOf(long high) {
        return (high >>> 1) & -MOST_SLOTS;
    }

    int slots() {
        return slots;
    }

    int size() {
        return size;
    }

    long newestStamp() {
        return newestStamp;
    }

    boolean isFull() {
        return size >= slots - slots / 4;
    }

    /** It must not be full. */
    void put(long high, long low, long stamp, long order) {
        int at = placeOf(high, low);
        long held = bytes.getLong(at + ORDER);
        if (order > held) {
            size += held == 0 ? 1 : 0;
            bytes.putLong(at, high)
                    .putLong(at + LOW, low)
                    .putLong(at + STAMP, stamp)
                    .putLong(at + ORDER, order);
            newestStamp = Math.max(newestStamp, stamp);
        }
    }

    void find(long high, long low, Sighting latest) {
        int at = placeOf(high, low);
        latest.consider(bytes.getLong(at + STAMP), bytes.getLong(at + ORDER));
    }

    /** Gives their count. */
    int forEachSince(long leastStamp, Visitor visitor) {
        int count = 0;
        for (int at = 0; at < bytes.limit(); at += SLOT_BYTES) {
            if (bytes.getLong(at + ORDER) != 0 && bytes.getLong(at + STAMP) >= leastStamp) {
                visit(at, visitor);
                count++;
            }
        }
        return count;
    }

    void forEachByRank(Visitor visitor) {
        long[] ranked = new long[size];
        for (int slot = 0, count = 0; slot < slots; slot++) {
            if (bytes.getLong(slot * SLOT_BYTES + ORDER) != 0) {
                ranked[count++] = rankOf(bytes.getLong(slot * SLOT_BYTES)) | slot;
            }
        }
        Arrays.sort(ranked);
        for (long each : ranked) {
            visit((int) (each & (MOST_SLOTS - 1)) * SLOT_BYTES, visitor);
        }
    }

    @Override
    public void close() {
        buffer.close();
    }

    private void visit(int at, Visitor visitor) {
        visitor.visit(bytes.getLong(at), bytes.getLong(at + LOW), bytes.getLong(at + STAMP), bytes.getLong(at + ORDER));
    }

    private int placeOf(long high, long low) {
        for (int slot = (int) high & (slots - 1); ; slot = (slot + 1) & (slots - 1)) {
            int at = slot * SLOT_BYTES;
            if (bytes.getLong(at + ORDER) == 0 || (bytes.getLong(at) == high && bytes.getLong(at + LOW) == low)) {
                return at;
            }
        }
    }
}
