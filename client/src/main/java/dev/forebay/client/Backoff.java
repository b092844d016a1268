package dev.forebay.client;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** Pauses that grow, between attempts that share one time limit. */
final class Backoff {
    private static final long FIRST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long LONGEST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(400);

    private final long limitNanos;
    private long began;
    private long pauseNanos;
    private long nextAttempt;

    Backoff(Duration limit) {
        limitNanos = TimeUnit.NANOSECONDS.convert(limit);
        reset();
    }

    /** There was progress: the time limit starts again. */
    void reset() {
        began = System.nanoTime();
        nextAttempt = began;
        pauseNanos = FIRST_PAUSE_NANOS;
    }

    void failed() {
        nextAttempt = System.nanoTime() + ThreadLocalRandom.current().nextLong(pauseNanos / 2, pauseNanos);
        pauseNanos = Math.min(2 * pauseNanos, LONGEST_PAUSE_NANOS);
    }

    long nanosToNextAttempt() {
        return nextAttempt - System.nanoTime();
    }

    long nanosSinceProgress() {
        return System.nanoTime() - began;
    }

    long nanosLeft() {
        return limitNanos - nanosSinceProgress();
    }
}
