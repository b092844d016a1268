package dev.forebay.tableserver.shard;

import dev.forebay.model.table.Position;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * Where in a table's changes its latest statements lie, for the direct writes that began before them. It is only in
 * memory, so it knows nothing of what came before this server had the table.
 */
public final class RecentStatements {
    private static final int MOST_PARTITIONS = 100_000;

    // Places are counts of changes.
    private final Map<String, Long> replacedAt = new HashMap<>();
    private long knownFrom;
    private long revisedUpTo;

    public synchronized void knowNothingBefore(Position position) {
        replacedAt.clear();
        knownFrom = position.total();
    }

    public synchronized boolean knowsAllSince(Position position) {
        return position.total() >= knownFrom;
    }

    /** @param start where the changes of the overwrite begin */
    public synchronized void replaced(Set<String> partitions, Position start) {
        if (replacedAt.size() > MOST_PARTITIONS) {
            knowNothingBefore(start);
        }
        partitions.forEach(partition -> replacedAt.put(partition, start.total()));
    }

    public synchronized boolean anyReplacedSince(Set<String> partitions, Position position) {
        return partitions.stream().anyMatch(partition -> replacedAt.getOrDefault(partition, -1L) >= position.total());
    }

    /** A statement has written rows that it worked out from others, and they lie before {@code end}. */
    public synchronized void revised(Position end) {
        revisedUpTo = Math.max(revisedUpTo, end.total());
    }

    public synchronized boolean mayBeRevisedSince(Position position) {
        return revisedUpTo > position.total() || !knowsAllSince(position);
    }
}
