package dev.forebay.sql.duckdb;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class QueryQueueTest {
    private final AtomicLong nanos = new AtomicLong();
    private final QueryQueue queue = new QueryQueue(1, nanos::get);

    @Test
    void aClientWithManyQueriesTakesTurnsWithOneThatHasFew() {
        List<QueryQueue.Ticket> many =
                Stream.generate(() -> asking("many")).limit(3).toList();
        QueryQueue.Ticket few = asking("few");
        assertThat(many).map(ticket -> ticket.ask().isDone()).containsExactly(true, false, false);

        many.get(0).close();
        assertThat(few.ask()).isDone();
        few.close();
        assertThat(many.get(1).ask()).isDone();
        assertThat(many.get(2).ask()).isNotDone();
    }

    @Test
    void aSlowReaderLosesItsTurnAndThenHasOneOnlyForEachBatch() {
        QueryQueue.Ticket slow = asking("a");
        QueryQueue.Ticket next = asking("a");
        QueryQueue.Ticket last = asking("a");
        slow.handToReader();
        queue.review();
        assertThat(next.ask()).isNotDone();

        pass(QueryQueue.SLOW_READER_AFTER);
        assertThat(next.ask()).isDone();
        assertThat(slow.ask()).isNotDone();
        next.close();
        assertThat(slow.ask()).isDone();
        slow.handToReader();
        assertThat(last.ask()).isDone();
    }

    @Test
    void onlySoManyLongQueriesGoOnBesideTheTurns() {
        List<QueryQueue.Ticket> all =
                Stream.generate(() -> asking("a")).limit(20).toList();
        all.forEach(any -> pass(QueryQueue.LONG_AFTER));
        assertThat(all).filteredOn(ticket -> ticket.ask().isDone()).hasSize(QueryQueue.MAX_LONG + 1);
    }

    @Test
    void stalledReadersHoldUpOnlyTheirOwnClient() {
        for (int i = 0; i < QueryQueue.MAX_STARTED / 4 * 3; i++) {
            asking("stalled").handToReader();
            pass(QueryQueue.SLOW_READER_AFTER);
        }
        assertThat(asking("stalled").ask()).isNotDone();
        assertThat(asking("other").ask()).isDone();
    }

    private QueryQueue.Ticket asking(String client) {
        QueryQueue.Ticket ticket = queue.enter(client);
        var unused = ticket.ask();
        return ticket;
    }

    private void pass(Duration time) {
        nanos.addAndGet(time.toNanos());
        queue.review();
    }
}
