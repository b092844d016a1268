package dev.forebay.cluster.peer;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Judges when a node has been quiet for too long. It counts this node's own ticks and not the clock, so that a pause here
 * is not blamed on the other, and it is more patient the more loaded either machine was.
 */
final class Silence {
    static final long TICK_MILLIS = 250;

    private static final int IDLE_TICKS = 8;
    private static final int MAX_TICKS = 60;

    /** Reading the load opens files, and every call carries it. */
    private static final Duration LOAD_LIFE = Duration.ofSeconds(2);

    private static double lastLoad;
    private static long loadStaleNanos = System.nanoTime();

    private final DoubleSupplier ownLoad;
    private double peerLoad;
    private int ticks;

    Silence(DoubleSupplier ownLoad) {
        this.ownLoad = ownLoad;
    }

    /** The threads that wanted each core of this machine, on average, in the last minute. */
    static synchronized double machineLoad() {
        if (System.nanoTime() - loadStaleNanos >= 0) {
            var system = ManagementFactory.getOperatingSystemMXBean();
            lastLoad = system.getSystemLoadAverage() / system.getAvailableProcessors();
            loadStaleNanos = System.nanoTime() + LOAD_LIFE.toNanos();
        }
        return lastLoad;
    }

    /** @param load as the other node told it, if it did */
    synchronized void heard(@Nullable String load) {
        ticks = 0;
        if (load != null) {
            peerLoad = Double.parseDouble(load);
        }
    }

    /** Counts one tick, and says whether that is one too many. */
    synchronized boolean tick() {
        ticks++;
        return ticks > IDLE_TICKS
                && ticks > Math.min(MAX_TICKS, IDLE_TICKS * Math.max(peerLoad, ownLoad.getAsDouble()));
    }
}
