package dev.forebay.lake.storage;

import dev.forebay.model.error.ForebayException;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Runs several requests to remote storage at a time, since each mostly waits. */
public final class Fetches {
    private static final int THREADS = 8;

    private Fetches() {}

    /** Brings one thing. */
    public interface Fetch<T> {
        void run(T item) throws IOException;
    }

    /** The first failure ends the call, and interrupts the fetches that still run. */
    public static <T> void each(Collection<T> items, Fetch<T> fetch) throws IOException {
        if (items.size() <= 1) {
            for (T item : items) {
                fetch.run(item);
            }
            return;
        }
        ExecutorService threads = Executors.newFixedThreadPool(THREADS, task -> {
            Thread thread = new Thread(task, "forebay-fetch");
            thread.setDaemon(true);
            return thread;
        });
        try {
            CompletionService<T> ended = new ExecutorCompletionService<>(threads);
            List<Future<T>> started = items.stream()
                    .map(item -> ended.submit(() -> {
                        fetch.run(item);
                        return item;
                    }))
                    .toList();
            for (int i = 0; i < started.size(); i++) {
                ended.take().get();
            }
        } catch (InterruptedException interrupt) {
            throw ForebayException.interrupted(interrupt);
        } catch (ExecutionException failure) {
            if (failure.getCause() instanceof IOException cause) {
                throw cause;
            }
            throw ForebayException.from(Objects.requireNonNullElse(failure.getCause(), failure));
        } finally {
            threads.shutdownNow();
        }
    }
}
