package dev.forebay.flink.source;

import java.io.Serializable;
import java.util.HashSet;
import java.util.Set;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkOutput;

/**
 * Takes a subtask's watermarks until it has emitted its share of the snapshot. The source and its watermark strategy are
 * serialized together, so each subtask's reader and generators share one, on the task's thread.
 */
final class WatermarkHold implements WatermarkOutput, Serializable {
    private static final long serialVersionUID = 1L;

    private final boolean bounded;
    private final Set<Integer> splitsInSnapshot = new HashSet<>();
    private boolean hasSplits;
    private long greatest = Long.MIN_VALUE;

    WatermarkHold(boolean bounded) {
        this.bounded = bounded;
    }

    /** The reader was given this split, or has emitted all before it. */
    void reached(TableSplit rest) {
        hasSplits = true;
        if (rest.parts().isEmpty()) {
            splitsInSnapshot.remove(rest.number());
        } else {
            splitsInSnapshot.add(rest.number());
        }
    }

    /** Never for a bounded read, which is given its splits one after the other. */
    boolean isOver() {
        return !bounded && hasSplits && splitsInSnapshot.isEmpty();
    }

    /** Every shard's changes come after the whole snapshot, so each starts from this. */
    long greatest() {
        return greatest;
    }

    @Override
    public void emitWatermark(Watermark watermark) {
        greatest = Math.max(greatest, watermark.getTimestamp());
    }

    /** A snapshot is never idle, however slow it is. */
    @Override
    public void markIdle() {}

    @Override
    public void markActive() {}
}
