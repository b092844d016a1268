package dev.forebay.tableserver.shard;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Readers who wait, without a thread, for the next change of a shard. Each is woken once. Their table's lock guards them. */
final class Watchers {
    private final Map<Integer, Set<Runnable>> byShard = new HashMap<>();

    void add(int shard, Runnable wake) {
        byShard.computeIfAbsent(shard, unused -> new LinkedHashSet<>()).add(wake);
    }

    void remove(int shard, Runnable wake) {
        byShard.computeIfPresent(
                shard, (unused, waiting) -> waiting.remove(wake) && waiting.isEmpty() ? null : waiting);
    }

    void wake(int shard) {
        Set<Runnable> due = byShard.remove(shard);
        if (due != null) {
            due.forEach(Runnable::run);
        }
    }

    void wakeAll() {
        List.copyOf(byShard.keySet()).forEach(this::wake);
    }
}
