package dev.forebay.client;

import dev.forebay.model.error.ForebayException;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.Supplier;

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

    /** As {@link #repeat}, for a call that may by itself take longer than the limit. */
    static <T> T afterFirstFailure(Duration limit, Supplier<T> call, Predicate<ForebayException> worthIt) {
        try {
            return call.get();
        } catch (ForebayException failure) {
            if (!worthIt.test(failure)) {
                throw failure;
            }
            return new Backoff(limit).repeat(call, worthIt);
        }
    }

    /** Makes a call again while its failures are worth it, and there is time. */
    <T> T repeat(Supplier<T> call, Predicate<ForebayException> worthIt) {
        while (true) {
            try {
                return call.get();
            } catch (ForebayException failure) {
                failed();
                if (!worthIt.test(failure) || nanosLeft() <= nanosToNextAttempt()) {
                    throw failure;
                }
            }
            try {
                TimeUnit.NANOSECONDS.sleep(nanosToNextAttempt());
            } catch (InterruptedException interrupt) {
                throw ForebayException.interrupted(interrupt);
            }
        }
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
