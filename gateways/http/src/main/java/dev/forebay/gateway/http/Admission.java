package dev.forebay.gateway.http;

import dev.forebay.model.service.Metric;
import dev.forebay.model.session.FairPlaces;
import dev.forebay.model.session.Session;
import dev.forebay.model.table.TableName;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * Bounds the work that the port takes on at once. A write counts towards its table's share, and all else towards its
 * client's. Status and metrics are outside it, so they always answer.
 */
final class Admission {
    static final int MAX_REQUESTS = 256;

    /** More than the queue of queries holds, so that a full queue leaves places for other statements. */
    static final int MAX_STATEMENTS = 384;

    static final int MAX_FOLLOWERS = 128;
    static final int MAX_LARGE_WRITES = 16;
    private static final Duration LARGE_WRITE_WAIT = Duration.ofSeconds(30);

    private final FairPlaces requests = new FairPlaces(MAX_REQUESTS, "requests");
    private final FairPlaces statements = new FairPlaces(MAX_STATEMENTS, "statements");
    private final FairPlaces followers = new FairPlaces(MAX_FOLLOWERS, "followers");
    private final FairPlaces largeWrites = new FairPlaces(MAX_LARGE_WRITES, "large writes");

    interface Work {
        void run() throws IOException;
    }

    void request(Session session, Work work) throws IOException {
        run(work, requests.take(session.holder(), Duration.ZERO));
    }

    /** Apart from the requests, so that waiting queries take no place of a write or a look-up. */
    void statement(Session session, Work work) throws IOException {
        run(work, statements.take(session.holder(), Duration.ZERO));
    }

    void follower(Session session, Work work) throws IOException {
        run(work, followers.take(session.holder(), Duration.ZERO));
    }

    void write(TableName table, Work work) throws IOException {
        run(work, requests.take(FairPlaces.holderOf(table), Duration.ZERO));
    }

    /** Each holds a few batches in memory, so they take turns. */
    void largeWrite(TableName table, Work work) throws IOException {
        run(work, largeWrites.take(FairPlaces.holderOf(table), LARGE_WRITE_WAIT));
    }

    List<Metric> metrics() {
        return List.of(
                new Metric(
                        "forebay_http_requests",
                        "Queries, writes and reads in progress.",
                        Map.of(),
                        requests.taken() + statements.taken()),
                new Metric("forebay_http_followers", "Clients that follow changes.", Map.of(), followers.taken()));
    }

    private static void run(Work work, Runnable free) throws IOException {
        try {
            work.run();
        } finally {
            free.run();
        }
    }
}
