package dev.forebay.master;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Spaces out the attempts at work that keeps failing, and reports them ever more rarely. */
final class Backoff {
    private static final Logger LOG = LoggerFactory.getLogger(Backoff.class);
    private static final long FIRST_DELAY_NANOS = Duration.ofMillis(250).toNanos();
    private static final Duration USUAL_LONGEST_DELAY = Duration.ofSeconds(15);

    private final String action;
    private final Duration longestDelay;
    private int failures;
    private long delayNanos;
    private long failedAtNanos;

    /** @param action completes "Could not ..." */
    Backoff(String action) {
        this(action, USUAL_LONGEST_DELAY);
    }

    Backoff(String action, Duration longestDelay) {
        this.action = action;
        this.longestDelay = longestDelay;
    }

    synchronized boolean isReady() {
        return failures == 0 || System.nanoTime() - failedAtNanos >= delayNanos;
    }

    synchronized boolean isFailing() {
        return failures > 0;
    }

    synchronized void failed(Throwable failure) {
        delayNanos = failures++ == 0 ? FIRST_DELAY_NANOS : Math.min(2 * delayNanos, longestDelay.toNanos());
        failedAtNanos = System.nanoTime();
        // The 1st, 4th, 16th and so on.
        if (Integer.bitCount(failures) == 1 && Integer.numberOfTrailingZeros(failures) % 2 == 0) {
            ForebayException cause = ForebayException.from(failure);
            LOG.warn(
                    "Could not {} (attempt {}). Nothing is lost, and it will be tried again. If this goes on, see to the cause: {}",
                    action,
                    failures,
                    cause.getMessage(),
                    failures == 1 && cause.code() == ErrorCode.INTERNAL ? failure : null);
        }
    }

    synchronized void succeeded() {
        if (failures > 0) {
            LOG.info("Able to {} again, after {} failed attempts", action, failures);
        }
        failures = 0;
    }
}
