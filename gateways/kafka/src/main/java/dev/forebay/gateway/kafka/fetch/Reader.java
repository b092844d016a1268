package dev.forebay.gateway.kafka.fetch;

import dev.forebay.gateway.kafka.api.Threads;
import dev.forebay.model.session.Session;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What a connection that fetches keeps between requests. Its monitor guards that, and the one fetch that may be waiting. */
final class Reader implements AutoCloseable {
    final FetchMemory memory;
    final Cursors cursors;
    final Session session;

    private final Threads threads;
    private @Nullable Fetch current;
    private @Nullable Future<?> sweep;

    Reader(FetchMemory memory, Threads threads, Session session) {
        this.session = session;
        this.memory = memory;
        this.threads = threads;
        cursors = new Cursors(memory);
    }

    /** Runs a step on a worker after a delay. The caller only queues it, so it may be a thread that must not block. */
    Future<?> later(Runnable step, long delayNanos) {
        return threads.timer().schedule(() -> threads.workers().execute(step), delayNanos, TimeUnit.NANOSECONDS);
    }

    synchronized void began(Fetch fetch) {
        current = fetch;
    }

    synchronized void ended() {
        current = null;
        scheduleSweep();
    }

    @Override
    public synchronized void close() {
        if (current != null) {
            current.abandon();
        }
        if (sweep != null) {
            sweep.cancel(false);
        }
        cursors.dropUnusedFor(Duration.ZERO);
    }

    private void scheduleSweep() {
        if (sweep == null && !cursors.isEmpty()) {
            sweep = later(this::dropIdleCursors, Cursors.KEPT_FOR.toNanos());
        }
    }

    private synchronized void dropIdleCursors() {
        sweep = null;
        cursors.dropUnusedFor(Cursors.KEPT_FOR);
        scheduleSweep();
    }
}
