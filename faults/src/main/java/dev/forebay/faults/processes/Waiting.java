package dev.forebay.faults.processes;

import dev.forebay.model.error.ForebayException;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Bounded waits on conditions. */
public final class Waiting {
    /** Far more than anything takes on an idle machine, so that only what is stuck reaches it. */
    public static final Duration LIMIT = Duration.ofMinutes(2);

    private Waiting() {}

    /** Throws {@link IllegalStateException} at the limit. {@code what} completes "Gave up waiting for ...". */
    public static void until(String what, BooleanSupplier condition) {
        long began = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - began > LIMIT.toNanos()) {
                throw new IllegalStateException("Gave up waiting for " + what);
            }
            pause(100);
        }
    }

    /** Asks again for as long as the cluster refuses. */
    public static <T> T forAnswer(String what, Supplier<T> question) {
        long began = System.nanoTime();
        while (true) {
            try {
                return question.get();
            } catch (ForebayException refusal) {
                if (System.nanoTime() - began > LIMIT.toNanos()) {
                    throw new IllegalStateException(
                            "Gave up waiting for " + what + ": " + refusal.getMessage(), refusal);
                }
                pause(200);
            }
        }
    }

    public static void pause(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted", interrupted);
        }
    }

    /** Starts a thread that does not keep the process alive. */
    public static Thread inBackground(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}
