package dev.forebay.faults.clients;

import dev.forebay.faults.history.Entry;
import dev.forebay.faults.history.Table;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;

/** Makes entries that no other write has, and says which keys are worth reading. */
final class Entries {
    private static final int HOT_KEYS = 8;
    private static final int KEYS_PER_WRITE = 4;

    private final AtomicLong lastWrite = new AtomicLong(HOT_KEYS);

    /** A few rows for one request: to hot keys of the registers, or to new keys of the events. */
    List<Entry> batch(Table table, Random random) {
        long write = lastWrite.incrementAndGet();
        long first = table.isKeyed() ? random.nextInt(HOT_KEYS - KEYS_PER_WRITE + 1) : write * KEYS_PER_WRITE;
        return LongStream.range(first, first + 1 + random.nextInt(KEYS_PER_WRITE))
                .mapToObj(key -> new Entry(table, key, write))
                .toList();
    }

    Entry withNewKey(Table table) {
        long write = lastWrite.incrementAndGet();
        return new Entry(table, write * KEYS_PER_WRITE, write);
    }

    /** A debit and its credit. */
    List<Entry> transfer() {
        Entry debit = withNewKey(Table.DEBITS);
        return List.of(debit, new Entry(Table.CREDITS, debit.key(), debit.value()));
    }

    Entry copyOf(long eventKey) {
        return new Entry(Table.COPIES, eventKey, lastWrite.incrementAndGet());
    }

    long hotKey(Random random) {
        return random.nextInt(HOT_KEYS);
    }

    long lastHotKey() {
        return HOT_KEYS - 1;
    }

    /** The first key of the write that began {@code writes} before the latest. */
    long recentKey(int writes) {
        return (lastWrite.get() - writes) * KEYS_PER_WRITE;
    }
}
