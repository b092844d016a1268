package dev.forebay.tableserver.server;

import dev.forebay.tableserver.shard.Waits;
import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * Keeps writers within reach of a sealer that is slower than they are. Otherwise they would run on to the log's limit,
 * and then stand still until all of that is sealed. All sizes are bytes of the log.
 */
final class SealPace {
    /** A part of the lead that is too small to count, as a sealer's progress or as a table's share of the load. */
    private static final int TRIFLE_SHARE = 64;

    private final LongSupplier applied;
    private final long leadBytes;
    private final Duration stall;

    /** Writes go on until so much is applied. */
    private volatile long ceiling;

    // Guarded by this.
    private long reached;
    private long sinceAdvanced;
    private long advancedNanos = System.nanoTime();

    /**
     * @param leadBytes how far writers may be ahead
     * @param stall a sealer that does only a trifle in so long holds nobody up: its storage is down, or it is busy with small tables
     */
    SealPace(LongSupplier applied, long leadBytes, Duration stall) {
        this.applied = applied;
        this.leadBytes = leadBytes;
        this.stall = stall;
        ceiling = leadBytes;
    }

    /** Writers that are further ahead than they may be, as after an outage, go on at half the sealer's speed. */
    synchronized void advanceBy(long bytes) {
        reached += bytes;
        ceiling = Math.max(ceiling + bytes / 2, reached + leadBytes);
        sinceAdvanced += bytes;
        if (!isTrifle(sinceAdvanced)) {
            sinceAdvanced = 0;
            advancedNanos = System.nanoTime();
        }
        notifyAll();
    }

    /** The sealer has come exactly so far. */
    synchronized void standsAt(long bytes) {
        reached = bytes;
        ceiling = Math.max(ceiling, reached + leadBytes);
        notifyAll();
    }

    long ceiling() {
        return ceiling;
    }

    /**
     * Waits for {@code stall} at most.
     *
     * @param recentBytes what the writer's table has taken lately. A quiet table does not wait for a busy one.
     */
    void awaitTurn(long recentBytes) {
        if (isTrifle(recentBytes)) {
            return;
        }
        long ahead = applied.getAsLong();
        if (ahead <= ceiling()) {
            return;
        }
        synchronized (this) {
            if (!Waits.until(this, () -> ahead <= ceiling, stall.minusNanos(System.nanoTime() - advancedNanos))) {
                ceiling = ahead;
            }
        }
    }

    private boolean isTrifle(long bytes) {
        return bytes < leadBytes / TRIFLE_SHARE;
    }
}
