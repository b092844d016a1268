package dev.forebay.flink.source;

import java.util.HashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.apache.flink.api.connector.source.SourceReaderContext;

/** Tells the enumerator when a split's snapshot is needed no more: it is emitted, and a complete checkpoint knows that. */
final class SnapshotReports {
    private final SourceReaderContext context;
    private final boolean checkpointed;
    private final boolean bounded;
    private final Set<Integer> emitted = new HashSet<>();
    private final Set<Integer> inNoCheckpoint = new HashSet<>();
    private final NavigableMap<Long, Set<Integer>> byCheckpoint = new TreeMap<>();

    SnapshotReports(SourceReaderContext context, boolean checkpointed, boolean bounded) {
        this.context = context;
        this.checkpointed = checkpointed;
        this.bounded = bounded;
    }

    void reached(TableSplit rest) {
        if (!rest.parts().isEmpty() || !emitted.add(rest.number())) {
            return;
        }
        if (checkpointed) {
            inNoCheckpoint.add(rest.number());
        } else if (!bounded) {
            // A batch job may run a task again, so its lease lasts until its end.
            context.sendSourceEventToCoordinator(new SnapshotRead(Set.of(rest.number())));
        }
    }

    void checkpointBegun(long checkpointId) {
        if (!inNoCheckpoint.isEmpty()) {
            byCheckpoint.put(checkpointId, Set.copyOf(inNoCheckpoint));
            inNoCheckpoint.clear();
        }
    }

    void checkpointComplete(long checkpointId) {
        Map<Long, Set<Integer>> known = byCheckpoint.headMap(checkpointId, true);
        known.values().forEach(splits -> context.sendSourceEventToCoordinator(new SnapshotRead(splits)));
        known.clear();
    }
}
