package dev.forebay.sql.duckdb;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ForebayException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Supplier;

/**
 * Threads with room for DuckDB's recursion. It binds and optimizes a query on the calling thread, with limits that
 * assume a native stack of megabytes; a few hundred joins overflow a Java thread's, and that ends the process.
 */
public final class DeepStacks implements AutoCloseable {
    /** Only the part that is used becomes resident. */
    private static final long STACK_BYTES = 64L << 20;

    private final ExecutorService threads = newThreads("forebay-sql");

    public static ExecutorService newThreads(String name) {
        return Executors.newCachedThreadPool(task -> {
            Thread thread = new Thread(null, task, name, STACK_BYTES);
            thread.setDaemon(true);
            return thread;
        });
    }

    /** Waits for the work of one run, so that there are no more threads than runs. */
    public <T> T call(Supplier<T> work) {
        return join(start(work));
    }

    /**
     * For work that changes nothing. DuckDB cannot be interrupted while it binds, so a stopped run is answered at once,
     * and whatever its work gives later is closed.
     */
    public BatchStream callUnlessStopped(Run run, Supplier<BatchStream> work) {
        CompletableFuture<BatchStream> result = start(work);
        join(CompletableFuture.anyOf(result, run.stopped()));
        if (!result.isDone()) {
            var unused = result.thenAccept(BatchStream::close);
            run.check();
        }
        return join(result);
    }

    @Override
    public void close() {
        threads.shutdown();
    }

    private <T> CompletableFuture<T> start(Supplier<T> work) {
        try {
            return CompletableFuture.supplyAsync(work, threads);
        } catch (RejectedExecutionException closed) {
            throw new Runs.ShuttingDown();
        }
    }

    private static <T> T join(CompletableFuture<T> result) {
        try {
            return result.join();
        } catch (CompletionException failure) {
            throw ForebayException.from(failure);
        }
    }
}
