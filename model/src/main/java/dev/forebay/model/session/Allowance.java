package dev.forebay.model.session;

import dev.forebay.model.table.Quotas.Rate;
import java.time.Duration;

/**
 * What is left of one quota: a bucket of rows and one of bytes, which fill at its rate. A write of any size is let in
 * while neither is overdrawn, and the next waits until the debt is paid.
 */
public final class Allowance {
    private static final double NANOS_PER_SECOND = 1e9;

    private final double burstSeconds;
    private double usedRows;
    private double usedBytes;
    private long lastNanos;
    private Rate lastRate = Rate.UNLIMITED;

    /** @param burst how much of its rate an unused quota saves up */
    public Allowance(Duration burst) {
        burstSeconds = burst.toNanos() / NANOS_PER_SECOND;
    }

    /** Gives the time until it is no longer overdrawn. */
    public synchronized Duration take(Rate rate, long rows, long bytes, long nowNanos) {
        refill(nowNanos);
        lastRate = rate;
        usedRows = rate.rows() == 0 ? 0 : usedRows + rows;
        usedBytes = rate.bytes() == 0 ? 0 : usedBytes + bytes;
        double seconds = Math.max(usedRows / Math.max(1, rate.rows()), usedBytes / Math.max(1, rate.bytes()));
        return Duration.ofNanos((long) (Math.max(0, seconds - burstSeconds) * NANOS_PER_SECOND));
    }

    /** Whether a new one would do as well. */
    synchronized boolean isFull(long nowNanos) {
        refill(nowNanos);
        return usedRows == 0 && usedBytes == 0;
    }

    private void refill(long nowNanos) {
        // Callers read the clock before they take the lock.
        if (lastRate.isUnlimited() || nowNanos - lastNanos > 0) {
            double seconds = Math.max(0, nowNanos - lastNanos) / NANOS_PER_SECOND;
            usedRows = Math.max(0, usedRows - seconds * lastRate.rows());
            usedBytes = Math.max(0, usedBytes - seconds * lastRate.bytes());
            lastNanos = nowNanos;
        }
    }
}
