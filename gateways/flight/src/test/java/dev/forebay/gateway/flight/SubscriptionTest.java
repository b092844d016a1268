package dev.forebay.gateway.flight;

import static dev.forebay.gateway.flight.TestServer.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.client.ForebayClient;
import dev.forebay.client.Row;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.service.Start;
import dev.forebay.model.service.Subscription;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SubscriptionTest {
    @RegisterExtension
    static final TestServer SERVER = new TestServer();

    private static final Selection N = Selection.of("n");

    private final ForebayClient client = SERVER.client();

    @BeforeEach
    void createTable() {
        client.execute("DROP TABLE IF EXISTS t");
        client.execute("CREATE TABLE t (n BIGINT, padding VARCHAR, PRIMARY KEY (n))");
    }

    @Test
    void restartsLeaveNoGapAndNoRepeat() {
        insert(-5, 0);
        List<Object> seen = new ArrayList<>();
        try (Subscription changes = client.subscribe("t", Start.Named.LATEST, N)) {
            SERVER.restart();
            insert(0, 1000);
            seen.addAll(take(changes, 1));
            SERVER.restart();
            insert(1000, 2000);
            seen.addAll(take(changes, 2000 - seen.size()));
            assertThat(changes.poll(Duration.ZERO)).isEqualTo(Subscription.Poll.IDLE);
        }
        assertThat(seen)
                .containsExactlyInAnyOrderElementsOf(
                        LongStream.range(0, 2000).boxed().toList());
    }

    @Test
    void aSnapshotRunsIntoItsChangesAcrossARestart() {
        insert(0, 3);
        try (Subscription changes = client.subscribe("t", Start.Named.SNAPSHOT, N)) {
            assertThat(changes.position()).isEmpty();
            assertThat(take(changes, 3)).containsExactlyInAnyOrder(0L, 1L, 2L);
            while (changes.position().isEmpty()) {
                assertThat(changes.poll(Duration.ofMillis(50))).isEqualTo(Subscription.Poll.IDLE);
            }
            SERVER.restart();
            insert(3, 4);
            assertThat(take(changes, 1)).containsExactly(3L);
        }
    }

    @Test
    void aSnapshotThatBreaksOffSaysSoRatherThanRepeat() {
        client.execute("INSERT INTO t SELECT range, repeat('x', 1000) FROM range(60000)");
        try (Subscription changes = client.subscribe("t", Start.Named.SNAPSHOT, Selection.ALL)) {
            take(changes, 1);
            SERVER.restart();
            assertFails(ErrorCode.UNAVAILABLE, () -> take(changes, 60_000)).hasMessageContaining("cannot be resumed");
        }
    }

    @Test
    void thePositionMovesPastFilteredRows() {
        insert(0, 10);
        try (Subscription changes = client.changes("t", Start.Named.EARLIEST, N.where(Filter.equal("n", 99)))) {
            assertThat(changes.poll(TestServer.PATIENCE)).isEqualTo(Subscription.Poll.END);
            assertThat(changes.position().orElseThrow().total()).isEqualTo(10);
        }
        try (Subscription changes = client.changes("t", new Start.Since(Instant.EPOCH), N)) {
            assertThat(take(changes, 10)).hasSize(10);
        }
    }

    @Test
    void aTableThatTookTheNameIsNotFollowed() {
        try (Subscription changes = client.subscribe("t", Start.Named.LATEST, N)) {
            SERVER.restart();
            createTable();
            assertFails(ErrorCode.NOT_FOUND, () -> take(changes, 1)).hasMessageContaining("was dropped");
        }
    }

    @Test
    void aServerThatStaysAwayEndsItAtTheRetryLimit() {
        try (ForebayClient impatient = ForebayClient.connect(SERVER.url(), Duration.ofMillis(200));
                Subscription changes = impatient.subscribe("t", Start.Named.LATEST, N)) {
            SERVER.stop();
            assertFails(ErrorCode.UNAVAILABLE, () -> take(changes, 1)).hasMessageContaining("Cannot reach Forebay");
        }
    }

    /** The first column of at least {@code count} changes. */
    static List<Object> take(Subscription changes, int count) {
        List<Object> values = new ArrayList<>();
        while (values.size() < count) {
            assertThat(changes.poll(TestServer.PATIENCE)).isEqualTo(Subscription.Poll.BATCH);
            Row.listOf(changes.batch()).forEach(row -> values.add(row.values().get(0)));
        }
        return values;
    }

    private void insert(int from, int to) {
        client.execute("INSERT INTO t SELECT range, '' FROM range(%d, %d)".formatted(from, to));
    }
}
