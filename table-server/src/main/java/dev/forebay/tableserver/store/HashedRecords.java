package dev.forebay.tableserver.store;

import dev.forebay.model.batch.ByteRun;
import dev.forebay.model.batch.ShortBytes;
import dev.forebay.tableserver.store.StoreBatch.Change;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/**
 * Values by key, each found with two reads of memory. Every value is appended to {@link RecordFiles}, and {@link Slots}
 * point at the latest. Once half of the bytes are dead, the oldest files' live records move to the end.
 */
final class HashedRecords {
    private static final int RECORDS_PER_STEP = 512;
    private static final int BYTES_PER_STEP = 64 << 10;
    private static final int SPARE_BYTES = 1 << 20;
    private static final byte[] NO_VALUE = {};

    /** Bounds how long one write is held up, and still gains on files in which nothing is dead. */
    private static final int CLEANED_PER_DEAD_BYTE = 4;

    private final Lock withoutReaders;
    private final long seed;
    private final RecordFiles files;
    private final StoredRecord scratch = new StoredRecord();
    private final ByteRun spelled = new ByteRun();
    private Slots slots;
    private long keys;
    private long liveBytes;
    private long mayCleanBytes;

    private HashedRecords(Lock withoutReaders, long seed, RecordFiles files, Slots slots) {
        this.withoutReaders = withoutReaders;
        this.seed = seed;
        this.files = files;
        this.slots = slots;
    }

    /** @param withoutReaders keeps out all calls of {@link #find} */
    static HashedRecords create(Path folder, Lock withoutReaders) throws IOException {
        return new HashedRecords(
                withoutReaders,
                ThreadLocalRandom.current().nextLong(),
                new RecordFiles(folder, 1),
                Slots.create(folder));
    }

    /** @param summary what {@link #sync} gave */
    static HashedRecords open(Path folder, Lock withoutReaders, byte[] summary) throws IOException {
        ByteBuffer in = ByteBuffer.wrap(summary);
        HashedRecords opened = new HashedRecords(
                withoutReaders, in.getLong(), new RecordFiles(folder, in.getInt()), Slots.open(folder, in.getInt()));
        opened.keys = in.getLong();
        opened.liveBytes = in.getLong();
        try {
            opened.files.openUpTo(in.getInt());
        } catch (IOException failure) {
            opened.close();
            throw failure;
        }
        return opened;
    }

    /** Puts all on disk, and gives what is needed to open it again. */
    byte[] sync() throws IOException {
        files.sync();
        slots.sync();
        return ByteBuffer.allocate(3 * Long.BYTES + 3 * Integer.BYTES)
                .putLong(seed)
                .putInt(files.first())
                .putInt(slots.bits())
                .putLong(keys)
                .putLong(liveBytes)
                .putInt(files.end())
                .array();
    }

    void close() throws IOException {
        slots.close();
        files.close();
    }

    /** Sets each key's value at its place in {@code values}, or null, and gives their bytes. Past so many it stops. */
    long find(List<byte[]> wanted, List<byte @Nullable []> values, long mostBytes) throws IOException {
        int[] hashes = fetch(wanted);
        StoredRecord found = new StoredRecord();
        long bytes = 0;
        for (int nth = 0; nth < hashes.length && bytes <= mostBytes; nth++) {
            boolean isAbsent = slots.addressAt(slotOf(wanted.get(nth), hashes[nth], found)) == Slots.FREE;
            byte[] value = isAbsent ? null : found.value();
            values.set(nth, value);
            bytes += value == null ? 0 : value.length;
        }
        return bytes;
    }

    /**
     * For one thread. Readers see the changes a few at a time, in their order.
     *
     * @param ofKeys is given the keys that come or go
     */
    void write(List<Change> changes, StoreBatch ofKeys) throws IOException {
        for (int from = 0, to; from < changes.size(); from = to) {
            for (to = from; to < changes.size() && isShort(to - from); to++) {
                byte[] value = changes.get(to).value();
                if (value != null) {
                    scratch.spell(changes.get(to).key(), value, spelled);
                }
            }
            long liveIfNoneDied = liveBytes + spelled.length();
            enter(changes.subList(from, to), ofKeys);
            mayCleanBytes += CLEANED_PER_DEAD_BYTE * (liveIfNoneDied - liveBytes);
        }
        while (mayCleanBytes > 0 && isWasteful()) {
            cleanFirstFile();
        }
        mayCleanBytes = Math.min(mayCleanBytes, 0);
    }

    private boolean isShort(int records) {
        return records < RECORDS_PER_STEP && spelled.length() < BYTES_PER_STEP;
    }

    private boolean isWasteful() {
        return files.bytes() > 2 * liveBytes + SPARE_BYTES && files.end() - files.first() > 1;
    }

    /** Their records have been spelled. */
    private void enter(List<Change> changes, StoreBatch ofKeys) throws IOException {
        while (!slots.hasRoomFor(keys + changes.size())) {
            grow();
        }
        long address = spelled.length() == 0 ? Slots.FREE : files.append(spelled);
        int[] hashes = fetch(changes.stream().map(Change::key).toList());
        withoutReaders.lock();
        try {
            for (int nth = 0; nth < hashes.length; nth++) {
                address += enter(changes.get(nth), hashes[nth], address, ofKeys);
            }
        } finally {
            withoutReaders.unlock();
        }
    }

    /** Gives the bytes of its record. */
    private int enter(Change change, int hash, long address, StoreBatch ofKeys) throws IOException {
        byte[] value = change.value();
        long slot = slotOf(change.key(), hash, scratch);
        boolean existed = slots.addressAt(slot) != Slots.FREE;
        int bytes = value == null ? 0 : StoredRecord.bytesOf(change.key(), value);
        liveBytes += bytes - (existed ? scratch.length() : 0);
        if (value != null) {
            slots.set(slot, hash, address);
            if (!existed) {
                keys++;
                ofKeys.put(change.key(), NO_VALUE);
            }
        } else if (existed) {
            slots.free(slot);
            keys--;
            ofKeys.remove(change.key());
        }
        return bytes;
    }

    /** The key's slot, whose record is then in {@code found}, or the free one in which it belongs. */
    private long slotOf(byte[] key, int hash, StoredRecord found) throws IOException {
        long slot = slots.seek(slots.home(hash), hash);
        while (slots.addressAt(slot) != Slots.FREE
                && !files.read(slots.addressAt(slot), found).hasKey(key)) {
            slot = slots.seek(slots.next(slot), hash);
        }
        return slot;
    }

    /** Gives the keys' hashes, and touches their slots in a loop of its own, in which the processor overlaps the cache misses. */
    private int[] fetchSlots(List<byte[]> wanted) throws IOException {
        int[] hashes = new int[wanted.size()];
        Arrays.setAll(hashes, nth -> ShortBytes.hash(wanted.get(nth), seed));
        for (int hash : hashes) {
            slots.addressAt(slots.home(hash));
        }
        return hashes;
    }

    /** As {@link #fetchSlots}, and then likewise their records. */
    private int[] fetch(List<byte[]> wanted) throws IOException {
        int[] hashes = fetchSlots(wanted);
        long[] addresses = new long[hashes.length];
        for (int nth = 0; nth < hashes.length; nth++) {
            addresses[nth] = slots.addressAt(slots.seek(slots.home(hashes[nth]), hashes[nth]));
        }
        for (long address : addresses) {
            if (address != Slots.FREE && !files.hasRecordAt(address)) {
                throw new IOException("a record is missing");
            }
        }
        return hashes;
    }

    private void grow() throws IOException {
        Slots smaller = slots;
        Slots larger = smaller.doubled();
        withoutReaders.lock();
        try {
            slots = larger;
        } finally {
            withoutReaders.unlock();
        }
        smaller.destroy();
    }

    private void cleanFirstFile() throws IOException {
        long address = RecordFiles.addressOf(files.first(), 0);
        while (files.hasRecordAt(address)) {
            address = moveLiveRecords(address);
        }
        mayCleanBytes -= files.bytes();
        MappedByteBuffer dropped;
        withoutReaders.lock();
        try {
            dropped = files.dropFirst();
        } finally {
            withoutReaders.unlock();
        }
        mayCleanBytes += files.bytes();
        files.release(dropped);
    }

    /** Takes a step from an address on, and gives the address after it. */
    private long moveLiveRecords(long from) throws IOException {
        long[] addresses = new long[RECORDS_PER_STEP];
        List<byte[]> found = new ArrayList<>();
        long next = from;
        while (found.size() < RECORDS_PER_STEP && next - from < BYTES_PER_STEP && files.hasRecordAt(next)) {
            addresses[found.size()] = next;
            found.add(files.read(next, scratch).key());
            next += scratch.length();
        }
        int[] hashes = fetchSlots(found);
        List<Change> live = new ArrayList<>();
        for (int nth = 0; nth < hashes.length; nth++) {
            if (slots.holds(hashes[nth], addresses[nth])) {
                byte[] value = files.read(addresses[nth], scratch).value();
                scratch.spell(found.get(nth), value, spelled);
                live.add(new Change(found.get(nth), value));
            }
        }
        enter(live, new StoreBatch());
        return next;
    }
}
