package dev.forebay.faults.history;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The changes of one key in the order of their offsets, and the time from which each was known to be stored. */
final class KeyVersions {
    private final List<Entry> versions;
    private final Map<Entry, Integer> indexes = new HashMap<>();

    /** At each index, the earliest time at which that version or a later one was known. */
    private final long[] reachedAt;

    /** @param knownAt when an entry was first acknowledged or read, if it ever was */
    KeyVersions(List<Entry> versions, Map<Entry, Long> knownAt) {
        this.versions = versions;
        reachedAt = new long[versions.size() + 1];
        reachedAt[versions.size()] = Long.MAX_VALUE;
        for (int index = versions.size() - 1; index >= 0; index--) {
            Entry version = versions.get(index);
            reachedAt[index] = Math.min(reachedAt[index + 1], knownAt.getOrDefault(version, Long.MAX_VALUE));
            indexes.putIfAbsent(version, index);
        }
    }

    List<Entry> versions() {
        return versions;
    }

    /** Whether some client knew, before {@code time}, of a version that comes after this one. */
    boolean wasReplacedBefore(Entry version, long time) {
        Integer index = indexes.get(version);
        return index != null && reachedAt[index + 1] < time;
    }

    /** Whether some client knew of any version before {@code time}. */
    boolean existedBefore(long time) {
        return reachedAt[0] < time;
    }
}
