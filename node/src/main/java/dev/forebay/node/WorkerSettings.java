package dev.forebay.node;

import dev.forebay.master.SharedWork;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.worker.ThreadBounds;
import java.time.Duration;
import java.util.Optional;

/**
 * How a node has its rewrites run.
 *
 * @param ownThreads of the worker in the node's own process; empty if it leaves all to worker processes
 * @param leaseTerm how long a silent worker keeps a task
 */
public record WorkerSettings(Optional<ThreadBounds> ownThreads, Duration leaseTerm) {
    public static final Duration DEFAULT_LEASE_TERM = SharedWork.DEFAULT_LEASE_TERM;
    private static final long BYTES_PER_THREAD = 512L << 20;

    public WorkerSettings {
        if (leaseTerm.toSeconds() < 1 || leaseTerm.compareTo(Duration.ofMinutes(10)) > 0) {
            throw new ForebayException(ErrorCode.INVALID_ARGUMENT, "A worker's lease must last from 1s to 10m");
        }
    }

    /** Leaves half of the cores to writers, flushes and queries. */
    public static WorkerSettings forServer(long memoryBytes) {
        int cores = Math.max(2, Runtime.getRuntime().availableProcessors() / 2);
        return new WorkerSettings(Optional.of(new ThreadBounds(1, threads(cores, memoryBytes))), DEFAULT_LEASE_TERM);
    }

    /** A worker process has nothing else to do. */
    public static ThreadBounds threadsOfProcess(long memoryBytes) {
        int most = threads(Runtime.getRuntime().availableProcessors(), memoryBytes);
        return new ThreadBounds(most, most);
    }

    private static int threads(int cores, long memoryBytes) {
        return (int) Math.max(1, Math.min(Math.min(cores, ThreadBounds.LIMIT), memoryBytes / BYTES_PER_THREAD));
    }
}
