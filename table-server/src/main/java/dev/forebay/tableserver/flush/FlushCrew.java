package dev.forebay.tableserver.flush;

import dev.forebay.model.error.ForebayException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Lends a large flush the cores that no other is using, each for a shard at a time. */
final class FlushCrew {
    private final int mostThreads;

    /** Flushes and their helpers. */
    private final AtomicInteger working = new AtomicInteger();

    FlushCrew(int mostThreads) {
        this.mostThreads = mostThreads;
    }

    /** After a failure no further shard is begun. It throws only when nothing runs, so that the files can be removed. */
    void forEachShard(int shards, boolean takesHelp, IntConsumer write) {
        AtomicInteger next = new AtomicInteger();
        AtomicReference<@Nullable Throwable> failed = new AtomicReference<>();
        Runnable work = () -> {
            try {
                for (int shard = next.getAndIncrement(); shard < shards; shard = next.getAndIncrement()) {
                    write.accept(shard);
                }
            } catch (RuntimeException | Error failure) {
                failed.compareAndSet(null, failure);
                next.set(shards);
            } finally {
                working.decrementAndGet();
            }
        };
        working.incrementAndGet();
        List<CompletableFuture<Void>> helpers = new ArrayList<>();
        try {
            while (takesHelp && helpers.size() < shards - 1 && tryToHire()) {
                helpers.add(CompletableFuture.runAsync(work, FlushCrew::startThread));
            }
        } catch (OutOfMemoryError noThread) {
            working.decrementAndGet();
        }
        work.run();
        helpers.forEach(CompletableFuture::join);
        Throwable failure = failed.get();
        if (failure instanceof Error error) {
            throw error;
        }
        if (failure != null) {
            throw ForebayException.from(failure);
        }
    }

    private boolean tryToHire() {
        return working.getAndUpdate(count -> count < mostThreads ? count + 1 : count) < mostThreads;
    }

    private static void startThread(Runnable work) {
        Thread thread = new Thread(work, "forebay-flush-helper");
        thread.setDaemon(true);
        thread.start();
    }
}
