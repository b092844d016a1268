package dev.forebay.tableserver.server;

import dev.forebay.tableserver.shard.Waits;
import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * Keeps writers within reach of a sealer that is slower than they are. Otherwise they would run on to the log's limit,
 * and then stand still until all of that is sealed. All sizes are bytes of the log.
 */
final class SealPace {
    private final LongSupplier applied;
    private final long leadBytes;
    private final Duration stall;

    /** Writes go on until so much is applied. */
    private volatile long ceiling;

    // Guarded by this.
    private long reached;
    private long advancedNanos = System.nanoTime();

    /**
     * @param leadBytes how far writers may be ahead
     * @param stall a sealer that gets no further for so long holds nobody up, since its storage may be down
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
        advancedNanos = System.nanoTime();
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

    /** Waits for {@code stall} at most. */
    void awaitTurn() {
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
}
