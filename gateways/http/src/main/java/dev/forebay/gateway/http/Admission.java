package dev.forebay.gateway.http;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Metric;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Bounds the work that the port takes on at once. Status and metrics are outside it, so they always answer. */
final class Admission {
    static final int MAX_REQUESTS = 256;
    static final int MAX_FOLLOWERS = 128;
    static final int MAX_LARGE_WRITES = 16;

    private static final Duration LARGE_WRITE_WAIT = Duration.ofSeconds(30);

    private final Semaphore requests = new Semaphore(MAX_REQUESTS);
    private final Semaphore followers = new Semaphore(MAX_FOLLOWERS);
    private final Semaphore largeWrites = new Semaphore(MAX_LARGE_WRITES, true);

    interface Work {
        void run() throws IOException;
    }

    void request(Work work) throws IOException {
        run(work, requests, Duration.ZERO, MAX_REQUESTS + " requests");
    }

    void follower(Work work) throws IOException {
        run(work, followers, Duration.ZERO, MAX_FOLLOWERS + " followers");
    }

    /** Each holds a few batches in memory, so they take turns. */
    void largeWrite(Work work) throws IOException {
        run(work, largeWrites, LARGE_WRITE_WAIT, MAX_LARGE_WRITES + " large writes");
    }

    List<Metric> metrics() {
        return List.of(
                new Metric(
                        "forebay_http_requests",
                        "Queries, writes and reads in progress.",
                        Map.of(),
                        MAX_REQUESTS - requests.availablePermits()),
                new Metric(
                        "forebay_http_followers",
                        "Clients that follow changes.",
                        Map.of(),
                        MAX_FOLLOWERS - followers.availablePermits()));
    }

    private static void run(Work work, Semaphore places, Duration wait, String limit) throws IOException {
        try {
            if (!places.tryAcquire(wait.toMillis(), TimeUnit.MILLISECONDS)) {
                throw new ForebayException(
                        ErrorCode.OVERLOADED, "The server takes at most " + limit + " at once; try again");
            }
        } catch (InterruptedException interrupted) {
            throw ForebayException.interrupted(interrupted);
        }
        try {
            work.run();
        } finally {
            places.release();
        }
    }
}
