package dev.forebay.tableserver.store;

import dev.forebay.disk.DiskFile;
import dev.forebay.disk.LocalDisk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A hash table in a mapped file, with linear probing. A slot holds a key's hash, a check of the slot, and its record's address. Slots are
 * about in the order of their hashes, so a larger table is filled from start to end.
 */
final class Slots {
    static final long FREE = 0;

    private static final int FIRST_BITS = 10;
    private static final int SLOT_BYTES = 2 * Long.BYTES;

    /** One mapping holds less than 2 GiB. */
    private static final int PAGE_BITS = 26;

    private static final int FILL_BYTES = 128 << 10;
    private static final long MIX = 0x9E3779B97F4A7C15L;

    private final Path folder;
    private final int bits;
    private final long mask;
    private final MappedByteBuffer[] pages;

    private Slots(Path folder, int bits) throws IOException {
        this.folder = folder;
        this.bits = bits;
        mask = (1L << bits) - 1;
        pages = new MappedByteBuffer[1 << Math.max(0, bits - PAGE_BITS)];
        long pageBytes = (long) SLOT_BYTES << Math.min(bits, PAGE_BITS);
        for (int page = 0; page < pages.length; page++) {
            pages[page] =
                    Mappings.map(pathOf(folder, bits), FileChannel.MapMode.READ_WRITE, page * pageBytes, pageBytes);
        }
    }

    static Slots create(Path folder) throws IOException {
        return create(folder, FIRST_BITS);
    }

    static Slots open(Path folder, int bits) throws IOException {
        if (Files.size(pathOf(folder, bits)) != (long) SLOT_BYTES << bits) {
            throw new IOException("its hash table has the wrong size");
        }
        return new Slots(folder, bits);
    }

    int bits() {
        return bits;
    }

    boolean hasRoomFor(long keys) {
        return keys <= mask - mask / 4;
    }

    /** The first slot to look at for a hash. */
    long home(int hash) {
        return Integer.toUnsignedLong(hash) >>> (Integer.SIZE - bits);
    }

    long next(long slot) {
        return (slot + 1) & mask;
    }

    /** The first slot, from this one on, that is free or has this hash. */
    long seek(long from, int hash) throws IOException {
        long slot = from;
        while (addressAt(slot) != FREE && hashAt(slot) != hash) {
            slot = next(slot);
        }
        return slot;
    }

    boolean holds(int hash, long address) throws IOException {
        long slot = home(hash);
        while (addressAt(slot) != FREE && addressAt(slot) != address) {
            slot = next(slot);
        }
        return addressAt(slot) == address;
    }

    /** Checks the slot, since a damaged one would make a key seem absent. */
    long addressAt(long slot) throws IOException {
        long head = pageOf(slot).getLong(placeOf(slot));
        long address = pageOf(slot).getLong(placeOf(slot) + Long.BYTES);
        if (head != headOf((int) head, address)) {
            throw new IOException("its hash table is damaged");
        }
        return address;
    }

    void set(long slot, int hash, long address) {
        pageOf(slot).putLong(placeOf(slot), headOf(hash, address)).putLong(placeOf(slot) + Long.BYTES, address);
    }

    /** Moves up the slots that could no longer be reached across the gap. */
    void free(long slot) throws IOException {
        long gap = slot;
        for (long later = next(gap); addressAt(later) != FREE; later = next(later)) {
            if (((later - home(hashAt(later))) & mask) >= ((later - gap) & mask)) {
                set(gap, hashAt(later), addressAt(later));
                gap = later;
            }
        }
        set(gap, 0, FREE);
    }

    /** A copy with twice the slots. */
    Slots doubled() throws IOException {
        if (bits == Integer.SIZE) {
            throw new IOException("it cannot hold more than 3 billion keys");
        }
        Slots larger = create(folder, bits + 1);
        try {
            for (long slot = 0; slot <= mask; slot++) {
                if (addressAt(slot) != FREE) {
                    larger.add(hashAt(slot), addressAt(slot));
                }
            }
            return larger;
        } catch (IOException damaged) {
            larger.close();
            throw damaged;
        }
    }

    void sync() {
        for (MappedByteBuffer page : pages) {
            page.force();
        }
    }

    void close() {
        for (MappedByteBuffer page : pages) {
            Mappings.unmap(page);
        }
    }

    void destroy() throws IOException {
        close();
        Files.deleteIfExists(pathOf(folder, bits));
    }

    /** Not through the mapping, where a full disk would show only as a fault in memory. */
    private static Slots create(Path folder, int bits) throws IOException {
        try (DiskFile file = new LocalDisk().open(pathOf(folder, bits))) {
            long bytes = (long) SLOT_BYTES << bits;
            ByteBuffer free =
                    ByteBuffer.allocate((int) Math.min(FILL_BYTES, bytes)).order(ByteOrder.LITTLE_ENDIAN);
            while (free.hasRemaining()) {
                free.putLong(headOf(0, FREE)).putLong(FREE);
            }
            for (long at = 0; at < bytes; at += FILL_BYTES) {
                file.write(at, free.clear());
            }
        }
        return new Slots(folder, bits);
    }

    private static Path pathOf(Path folder, int bits) {
        return folder.resolve(bits + ".slots");
    }

    /** The hash in the low half, and the check in the high. That of a free slot is not 0, so zeros are seen as damage. */
    private static long headOf(int hash, long address) {
        long check = ((address + 1) * MIX + hash) * MIX;
        return (check & (-1L << Integer.SIZE)) | Integer.toUnsignedLong(hash);
    }

    private void add(int hash, long address) throws IOException {
        long slot = home(hash);
        while (addressAt(slot) != FREE) {
            slot = next(slot);
        }
        set(slot, hash, address);
    }

    private int hashAt(long slot) {
        return pageOf(slot).getInt(placeOf(slot));
    }

    private ByteBuffer pageOf(long slot) {
        return pages[(int) (slot >>> PAGE_BITS)];
    }

    private static int placeOf(long slot) {
        return (int) (slot & ((1 << PAGE_BITS) - 1)) * SLOT_BYTES;
    }
}
