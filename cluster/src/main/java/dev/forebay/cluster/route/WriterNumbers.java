package dev.forebay.cluster.route;

import dev.forebay.model.table.TableId;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;

/**
 * Lends writer ids, each with its next sequence number, to writes that came with no idempotency key. They can then be
 * repeated safely, and the owner remembers a few writers instead of a key for every request.
 */
final class WriterNumbers {
    private static final int MOST_TABLES = 10_000;

    /** Each holds as many as its table had writes at once. The table that was used longest ago comes first. */
    private final Map<TableId, Deque<Numbered>> idle = new LinkedHashMap<>(16, 0.75f, true);

    record Numbered(UUID writer, long sequence) {
        static Numbered first() {
            return new Numbered(UUID.randomUUID(), 0);
        }
    }

    synchronized Numbered borrow(TableId table) {
        Deque<Numbered> free = idle.get(table);
        return free == null || free.isEmpty() ? Numbered.first() : free.pop();
    }

    /** Only a number that is certainly stored comes back: any other could still be taken by its write. */
    synchronized void stored(TableId table, Numbered used) {
        idle.computeIfAbsent(table, any -> new ArrayDeque<>()).push(new Numbered(used.writer(), used.sequence() + 1));
        if (idle.size() > MOST_TABLES) {
            idle.remove(idle.keySet().iterator().next());
        }
    }
}
