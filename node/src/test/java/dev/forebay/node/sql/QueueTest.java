package dev.forebay.node.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.service.Metric;
import dev.forebay.sql.duckdb.Runs;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class QueueTest {
    @RegisterExtension
    static final SqlNode NODE = new SqlNode();

    private static final String ENDLESS = "FROM watched, range(1000000000000000)";

    @Test
    void aFullQueueRefusesQueriesAndHoldsUpNoWriteOrLookUp() throws Exception {
        NODE.run("CREATE TABLE watched (id INT PRIMARY KEY, n INT); INSERT INTO watched VALUES (1, 10)");
        int share = Runs.MAX_QUEUED / 4 * 3;
        Cancellation dashboard = new Cancellation().onBehalfOf("client 'dashboard'");
        ExecutorService threads = Executors.newCachedThreadPool();
        // Nobody reads these, so once the client has its share of started queries, the rest wait.
        List<Future<BatchStream>> asked = Stream.generate(
                        () -> threads.submit(() -> NODE.backend().statements().execute(ENDLESS, dashboard)))
                .limit(share)
                .toList();
        try {
            await().atMost(Duration.ofMinutes(1))
                    .until(() ->
                            metric("waiting") + metric("running") + metric("paused") == share && metric("paused") > 0);

            assertThatThrownBy(() -> NODE.backend().statements().execute(ENDLESS, dashboard))
                    .hasMessageContaining("queries in its queue")
                    .hasFieldOrPropertyWithValue("code", ErrorCode.OVERLOADED);
            assertThat(metric("refused_total")).isOne();
            assertThat(ask("UPDATE watched SET n = n + 1", dashboard)).isEmpty();
            assertThat(ask("SELECT n FROM watched WHERE id = 1", dashboard)).containsExactly("11");
            assertThat(NODE.rows("SELECT sum(n) FROM watched")).containsExactly("11");
            assertThat(metric("waiting")).isPositive();
        } finally {
            dashboard.cancel();
            threads.shutdown();
        }
        for (Future<BatchStream> query : asked) {
            assertThatThrownBy(() -> SqlNode.drain(query.get())).hasMessageContaining("The statement was cancelled");
        }
        await().atMost(Duration.ofMinutes(1))
                .until(() -> metric("waiting") + metric("running") + metric("paused") == 0);
    }

    private static List<String> ask(String statement, Cancellation cancellation) {
        return SqlNode.drain(NODE.backend().statements().execute(statement, cancellation));
    }

    private static double metric(String name) {
        return NODE.backend().metrics().stream()
                .filter(metric -> metric.name().equals("forebay_queries_" + name))
                .mapToDouble(Metric::value)
                .sum();
    }
}
