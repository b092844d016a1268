package dev.forebay.tableserver.shard;

import dev.forebay.model.table.TableId;
import dev.forebay.tableserver.entry.WriteIdentity;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/**
 * The writes that were stored lately, so that a repeat stores nothing. It changes only with the log's entries and
 * their times, never with a setting or the clock: a replay must decide each entry as it was decided the first time.
 */
public final class RetryMemory {
    static final int MAX_WRITERS = 100_000;
    static final long KEY_LIFETIME_MICROS = TimeUnit.HOURS.toMicros(1);
    static final long WRITER_LIFETIME_MICROS = TimeUnit.DAYS.toMicros(7);

    /** Each writer's last sequence number, the longest idle first. */
    private final Map<UUID, Seen> writers = new LinkedHashMap<>();
    /** Each key's count of rows, the oldest first. */
    private final Map<UUID, Seen> keys = new LinkedHashMap<>();

    private final ProducerMemory producers = new ProducerMemory();

    private record Seen(long table, long number, long timeMicros) {}

    /** What to do with a write. */
    enum Verdict {
        STORE,
        REPEAT,
        OUT_OF_SEQUENCE
    }

    Verdict admit(TableId table, WriteIdentity identity, long timeMicros) {
        forget(keys, timeMicros - KEY_LIFETIME_MICROS, Integer.MAX_VALUE);
        forget(writers, timeMicros - WRITER_LIFETIME_MICROS, MAX_WRITERS);
        if (identity instanceof WriteIdentity.Keyed keyed) {
            return keys.putIfAbsent(keyed.key(), new Seen(table.value(), keyed.rows(), timeMicros)) == null
                    ? Verdict.STORE
                    : Verdict.REPEAT;
        }
        if (identity instanceof WriteIdentity.Sequenced batch) {
            long expected = nextSequence(batch.writer());
            if (batch.sequence() != expected) {
                return batch.sequence() < expected ? Verdict.REPEAT : Verdict.OUT_OF_SEQUENCE;
            }
            remember(batch.writer(), new Seen(table.value(), batch.sequence(), timeMicros));
        }
        if (identity instanceof WriteIdentity.Rising commit) {
            if (isRepeat(commit, timeMicros)) {
                return Verdict.REPEAT;
            }
            remember(commit.writer(), new Seen(table.value(), commit.number(), timeMicros));
        }
        return Verdict.STORE;
    }

    ProducerMemory producers() {
        return producers;
    }

    private void remember(UUID writer, Seen last) {
        writers.remove(writer);
        writers.put(writer, last);
    }

    boolean isRepeat(WriteIdentity identity, long nowMicros) {
        if (identity instanceof WriteIdentity.Rising commit) {
            return commit.number() < nextSequence(commit.writer());
        }
        return identity instanceof WriteIdentity.Sequenced batch
                ? batch.sequence() < nextSequence(batch.writer())
                : identity instanceof WriteIdentity.Keyed keyed
                        && rowsOf(keyed.key(), nowMicros).isPresent();
    }

    long nextSequence(UUID writer) {
        Seen last = writers.get(writer);
        return last == null ? 0 : last.number + 1;
    }

    OptionalLong rowsOf(UUID key, long nowMicros) {
        Seen first = keys.get(key);
        return first == null || first.timeMicros < nowMicros - KEY_LIFETIME_MICROS
                ? OptionalLong.empty()
                : OptionalLong.of(first.number);
    }

    /** Whether another key fits, counting the oldest as gone once it has expired. */
    boolean hasRoomForKey(int maxKeys, long nowMicros) {
        return keys.size() < maxKeys || keys.values().iterator().next().timeMicros < nowMicros - KEY_LIFETIME_MICROS;
    }

    /** What is remembered of one table's writes. */
    RetryMemory of(TableId table) {
        RetryMemory part = new RetryMemory();
        copy(writers, part.writers, table);
        copy(keys, part.keys, table);
        producers.copyTo(part.producers, table);
        return part;
    }

    /** What comes from elsewhere counts as seen now, which keeps the oldest first. No sequence number falls. */
    void addAll(RetryMemory other, long timeMicros) {
        forget(keys, timeMicros - KEY_LIFETIME_MICROS, Integer.MAX_VALUE);
        other.keys.forEach((key, seen) -> keys.putIfAbsent(key, new Seen(seen.table, seen.number, timeMicros)));
        producers.addAll(other.producers, timeMicros);
        other.writers.forEach((writer, seen) -> {
            long last = Math.max(seen.number, nextSequence(writer) - 1);
            remember(writer, new Seen(seen.table, last, timeMicros));
        });
    }

    private static void copy(Map<UUID, Seen> from, Map<UUID, Seen> to, TableId table) {
        from.forEach((name, seen) -> {
            if (seen.table == table.value()) {
                to.put(name, seen);
            }
        });
    }

    /** As a checkpoint keeps it. */
    byte[] encode() {
        ByteBuffer out = ByteBuffer.allocate(
                2 * Integer.BYTES + 5 * Long.BYTES * (writers.size() + keys.size()) + producers.encodedBytes());
        for (Map<UUID, Seen> names : List.of(writers, keys)) {
            out.putInt(names.size());
            names.forEach((name, seen) -> out.putLong(name.getMostSignificantBits())
                    .putLong(name.getLeastSignificantBits())
                    .putLong(seen.table)
                    .putLong(seen.number)
                    .putLong(seen.timeMicros));
        }
        producers.writeTo(out);
        return out.array();
    }

    static RetryMemory decode(byte[] encoded) {
        RetryMemory memory = new RetryMemory();
        ByteBuffer in = ByteBuffer.wrap(encoded);
        for (Map<UUID, Seen> names : List.of(memory.writers, memory.keys)) {
            for (int count = in.getInt(); count > 0; count--) {
                names.put(new UUID(in.getLong(), in.getLong()), new Seen(in.getLong(), in.getLong(), in.getLong()));
            }
        }
        memory.producers.readFrom(in);
        return memory;
    }

    private static void forget(Map<UUID, Seen> names, long beforeMicros, int most) {
        Iterator<Seen> oldestFirst = names.values().iterator();
        while (oldestFirst.hasNext() && (oldestFirst.next().timeMicros < beforeMicros || names.size() > most)) {
            oldestFirst.remove();
        }
    }
}
