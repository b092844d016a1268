package dev.forebay.master;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * A few threads for tasks that are usually short, and one more for each task that turns out long, up to a limit. So a
 * thousand quick tasks share two threads, and none of them waits behind a table whose storage hangs.
 */
final class GrowingPool implements Executor {
    private static final long LONG_TASK_NANOS = Duration.ofMillis(100).toNanos();
    private static final Duration IDLE_THREAD_LIFE = Duration.ofSeconds(30);

    private final int least;
    private final int most;
    private final ThreadPoolExecutor threads;
    private final Map<Thread, Long> startedNanos = new ConcurrentHashMap<>();

    /** Its queue has no bound of its own: a table has at most one task of each kind. */
    GrowingPool(String name, int least, int most) {
        this.least = least;
        this.most = most;
        threads = new ThreadPoolExecutor(
                least, most, IDLE_THREAD_LIFE.toSeconds(), TimeUnit.SECONDS, new LinkedBlockingQueue<>(), task -> {
                    Thread thread = new Thread(task, name);
                    thread.setDaemon(true);
                    return thread;
                });
        threads.allowCoreThreadTimeOut(true);
    }

    @Override
    public void execute(Runnable task) {
        threads.execute(() -> {
            startedNanos.put(Thread.currentThread(), System.nanoTime());
            try {
                task.run();
            } finally {
                startedNanos.remove(Thread.currentThread());
            }
        });
    }

    /** Call it often, from one thread. */
    void resize() {
        long now = System.nanoTime();
        long held = startedNanos.values().stream()
                .filter(started -> now - started > LONG_TASK_NANOS)
                .count();
        int size = (int) Math.min(most, least + held);
        if (size != threads.getCorePoolSize()) {
            threads.setCorePoolSize(size);
        }
    }

    /** False if a task is still running after that time. */
    boolean shutDown(Duration maxWait) throws InterruptedException {
        threads.shutdown();
        return threads.awaitTermination(maxWait.toNanos(), TimeUnit.NANOSECONDS);
    }
}
