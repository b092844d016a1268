package dev.forebay.model.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import dev.forebay.model.table.TableSpec;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class SessionsTest {
    private final AtomicLong nanos = new AtomicLong(-5);
    private final Sessions sessions = new Sessions(UnaryOperator.identity(), InstantSource.system(), nanos::get);

    @Test
    void aWriterThatHeedsItsThrottleGetsExactlyItsRate() {
        TableDefinition table = table(Map.of("quota.rows", "1k"));
        long start = nanos.get();
        for (int batch = 0; batch < 100; batch++) {
            sessions.take(table, "a", 300, 1).ifPresent(throttle -> pass(throttle.time()));
        }

        // The first second's rows were saved up.
        assertThat((nanos.get() - start) / 1e9).isBetween(28.999, 29.001);
    }

    @Test
    void anUnusedQuotaSavesUpOnlyOneSecond() {
        TableDefinition table = table(Map.of("quota.bytes", "1k"));
        assertThat(waitMillis(table, "a", 1, 1024)).isZero();
        pass(Duration.ofHours(1));

        assertThat(waitMillis(table, "a", 1, 3072)).isEqualTo(2000);
        assertThat(sessions.take(table, "b", 0, 0).orElseThrow().refusal(table.name()))
                .hasMessage("Table t is past its quota, of 1024 bytes a second; try again in 2000 ms");
    }

    @Test
    void eachClientHasItsOwnQuotaAndANamedOneAnother() {
        TableDefinition table = table(Map.of(
                "quota.client.rows", "10", "quota.client.Big.One.rows", "100", "quota.client.free.rows", "none"));

        assertThat(waitMillis(table, "a", 50, 0)).isEqualTo(4000);
        assertThat(waitMillis(table, "b", 10, 0)).isZero();
        assertThat(waitMillis(table, "big.one", 150, 0)).isEqualTo(500);
        assertThat(waitMillis(table, "free", 1_000_000, 0)).isZero();
        assertThat(sessions.take(table, "a", 0, 0).orElseThrow().refusal(table.name()))
                .hasMessageStartingWith("Client 'a' is past its quota on table t, of 10 rows a second");
    }

    @Test
    void namesPastTheLimitShareOneQuotaUntilOthersAreForgotten() {
        TableDefinition table = table(Map.of("quota.client.rows", "10"));
        for (int client = 0; client < Allowances.MOST_CLIENTS; client++) {
            sessions.take(table, "c" + client, 1, 0);
        }
        assertThat(List.of(waitMillis(table, "x", 10, 0), waitMillis(table, "y", 10, 0)))
                .containsExactly(0L, 1000L);

        pass(Duration.ofSeconds(3));
        assertThat(List.of(waitMillis(table, "x", 10, 0), waitMillis(table, "y", 10, 0)))
                .containsOnly(0L);
    }

    @Test
    void aBadAmountIsRefusedByName() {
        assertThatThrownBy(() -> table(Map.of("quota.rows", "0")))
                .hasMessageContaining("'quota.rows' must be an amount");
        assertThatThrownBy(() -> table(Map.of("quota.row", "1"))).hasMessageContaining("Unknown table option");
    }

    @Test
    void oneHolderNeverTakesTheLastQuarterOfThePlaces() {
        FairPlaces places = new FairPlaces(8, "calls");
        List<Runnable> flood = new ArrayList<>();
        while (flood.size() < 6) {
            flood.add(places.take("table a", Duration.ZERO));
        }
        assertThatThrownBy(() -> places.take("table a", Duration.ZERO))
                .hasMessage(
                        "The server takes at most 8 calls at once, and table a has its share of them, 6; try again");
        Runnable second = places.take("table b", Duration.ZERO);
        places.take("table c", Duration.ZERO);
        assertThatThrownBy(() -> places.take("table d", Duration.ZERO))
                .hasMessage("The server takes at most 8 calls at once; try again");

        CompletableFuture<Runnable> waiter =
                CompletableFuture.supplyAsync(() -> places.take("table d", Duration.ofMinutes(1)));
        second.run();
        waiter.join().run();
        flood.forEach(Runnable::run);
        assertThat(places.taken()).isOne();
    }

    @Test
    void holdersWhoCompeteEndUpWithEqualShares() {
        FairPlaces places = new FairPlaces(70, "calls");
        Deque<Runnable> first = takeAll(places, "a");
        Deque<Runnable> second = takeAll(places, "b");
        assertThat(List.of(first.size(), second.size())).containsExactly(53, 13);
        for (int round = 0; round < 100; round++) {
            first.remove().run();
            first.addAll(takeAll(places, "a"));
            second.addAll(takeAll(places, "b"));
        }
        assertThat(first.size()).isBetween(29, 33);
        assertThat(second.size()).isBetween(27, 31);
    }

    private static Deque<Runnable> takeAll(FairPlaces places, String holder) {
        Deque<Runnable> taken = new ArrayDeque<>();
        assertThatThrownBy(() -> {
                    while (true) {
                        taken.add(places.take(holder, Duration.ZERO));
                    }
                })
                .hasMessageContaining("has its share");
        return taken;
    }

    private long waitMillis(TableDefinition table, String client, long rows, long bytes) {
        return sessions.take(table, client, rows, bytes).map(Throttle::millis).orElse(0L);
    }

    private void pass(Duration time) {
        nanos.addAndGet(time.toNanos());
    }

    private static TableDefinition table(Map<String, String> options) {
        List<TableSpec.ColumnSpec> columns = List.of(new TableSpec.ColumnSpec("n", ColumnType.Scalar.INTEGER, true));
        return new TableSpec(TableName.of("t"), columns, List.of(), List.of(), options).define(new TableId(1));
    }
}
