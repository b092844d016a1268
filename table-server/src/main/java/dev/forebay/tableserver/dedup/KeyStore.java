package dev.forebay.tableserver.dedup;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The latest sighting of any number of keys, in bounded memory: what does not fit goes to disk. For one thread at a time. */
final class KeyStore implements AutoCloseable {
    private static final int LEAST_SLOTS = 256;

    /** Given even when no memory is free, or each few keys would make a file. */
    private static final int ASSURED_SLOTS = 4096;

    private final KeyMemory memory;
    private final List<SpilledKeys> spilled = new ArrayList<>();
    private final Sighting latest = new Sighting();
    private @Nullable KeySlots recent;
    private long leastStamp = Long.MIN_VALUE;

    KeyStore(KeyMemory memory) {
        this.memory = memory;
    }

    /** @param order above 0. If it fails, all is as before. */
    void put(long high, long low, long stamp, long order) {
        KeySlots slots = recent;
        if (slots == null || slots.isFull()) {
            slots = makeRoom();
        }
        slots.put(high, low, stamp, order);
    }

    /** Null if the key has no sighting, or its latest is forgotten. Valid until the next call. */
    @Nullable
    Sighting find(long high, long low) {
        latest.order = 0;
        if (recent != null) {
            recent.find(high, low, latest);
        }
        for (int nth = 0; nth < spilled.size(); nth++) {
            spilled.get(nth).find(high, low, latest);
        }
        return latest.order == 0 || latest.stamp < leastStamp ? null : latest;
    }

    void forgetBefore(long stamp) {
        leastStamp = stamp;
        spilled.removeIf(keys -> {
            boolean expired = keys.newestStamp() < stamp;
            if (expired) {
                keys.close();
            }
            return expired;
        });
        if (recent != null && recent.newestStamp() < stamp) {
            replaceRecent(null);
        }
    }

    Optional<KeyMerge> dueMerge() {
        return KeyMerge.choose(spilled, leastStamp, memory);
    }

    /** Takes the merged file over. It is dropped if any of its inputs has been forgotten meanwhile. */
    void endMerge(KeyMerge merge, SpilledKeys merged) {
        if (!spilled.containsAll(merge.inputs())) {
            merged.close();
            return;
        }
        spilled.add(spilled.indexOf(merge.inputs().get(0)), merged);
        spilled.removeAll(merge.inputs());
        merge.inputs().forEach(SpilledKeys::close);
    }

    long fileBytes() {
        return spilled.stream().mapToLong(SpilledKeys::fileBytes).sum();
    }

    /** Forgets all. It can be filled again. */
    @Override
    public void close() {
        forgetBefore(Long.MAX_VALUE);
        leastStamp = Long.MIN_VALUE;
    }

    private KeySlots makeRoom() {
        KeySlots full = recent;
        int live = full == null ? 0 : full.forEachSince(leastStamp, (high, low, stamp, order) -> {});
        int wanted = Math.max(LEAST_SLOTS, Integer.highestOneBit(2 * live) << 1);
        if (full != null && wanted > full.slots() && !mayGrow(full, wanted)) {
            KeyFilter filter = new KeyFilter(full.size(), memory, 0);
            spilled.add(SpilledKeys.of(full.size(), filter, memory.scratchFolder, full::forEachByRank));
            replaceRecent(null);
            return makeRoom();
        }
        KeySlots next = new KeySlots(wanted, memory);
        if (full != null) {
            full.forEachSince(leastStamp, next::put);
        }
        replaceRecent(next);
        return next;
    }

    private boolean mayGrow(KeySlots full, int slots) {
        long mostSlots = memory.slots.mostFor((long) full.slots() * KeySlots.SLOT_BYTES) / KeySlots.SLOT_BYTES;
        return slots <= Math.max(ASSURED_SLOTS, Math.min(KeySlots.MOST_SLOTS, mostSlots));
    }

    private void replaceRecent(@Nullable KeySlots next) {
        if (recent != null) {
            recent.close();
        }
        recent = next;
    }
}
