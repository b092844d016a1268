package dev.forebay.cluster.consumers;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * Tells a coordinator that time passes. While this process is paused or starved it cannot hear members either, so such
 * time hardly counts against their sessions.
 */
public final class GroupTimer implements AutoCloseable {
    private static final long STEP_MILLIS = 100;
    private static final long LONGEST_STEP_MILLIS = 300;

    private final CountDownLatch closed = new CountDownLatch(1);

    public GroupTimer(GroupCoordinator coordinator) {
        Thread thread = new Thread(() -> run(coordinator), "forebay-consumer-groups");
        thread.setDaemon(true);
        thread.start();
    }

    private void run(GroupCoordinator coordinator) {
        try {
            long lastNanos = System.nanoTime();
            while (!closed.await(STEP_MILLIS, TimeUnit.MILLISECONDS)) {
                long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - lastNanos);
                lastNanos += TimeUnit.MILLISECONDS.toNanos(millis);
                coordinator.advance(Duration.ofMillis(Math.min(millis, LONGEST_STEP_MILLIS)));
            }
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void close() {
        closed.countDown();
    }
}
