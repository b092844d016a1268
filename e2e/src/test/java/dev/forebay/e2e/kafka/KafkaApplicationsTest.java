package dev.forebay.e2e.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.forebay.client.ConsumerSettings;
import dev.forebay.client.ForebayClient;
import dev.forebay.client.GroupConsumer;
import dev.forebay.client.Row;
import dev.forebay.e2e.harness.ServerExtension;
import dev.forebay.e2e.harness.ServerProcess;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.RangeAssignor;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Produced;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Unchanged programs of Kafka's, at a real server. */
@Tag("slow")
@ExtendWith(ServerExtension.class)
class KafkaApplicationsTest {
    private static final int PAGES = 5;

    private static ServerProcess server;

    @BeforeAll
    static void keep(ServerProcess started) {
        server = started;
    }

    @Test
    void aStreamsJobCountsExactlyOnceThroughAKillOfTheServerAndTheLossOfItsState(@TempDir Path folder) {
        server.http().sql("CREATE TABLE visits (id INT PRIMARY KEY, page VARCHAR) WITH ('shards' = '2')");
        server.http().sql("CREATE TABLE counts (page VARCHAR, visits BIGINT) WITH ('shards' = '2')");
        AtomicInteger counted = new AtomicInteger();
        CompletableFuture<Void> halfWay = new CompletableFuture<>();
        CompletableFuture<Void> killed = new CompletableFuture<>();
        Runnable holdInTheSecondThousand = () -> {
            if (counted.incrementAndGet() == 1500) {
                halfWay.complete(null);
                killed.join();
            }
        };

        try (KafkaStreams job = countingJob(folder.resolve("first"), holdInTheSecondThousand)) {
            try {
                job.start();
                visit(0, 1000);
                awaitCounts(1000);
                visit(1000, 2000);
                until(halfWay::isDone);
                server.kill();
            } finally {
                killed.complete(null);
            }
            server.start();
            awaitCounts(2000);
        }
        try (KafkaStreams job = countingJob(folder.resolve("second"), () -> {})) {
            job.start();
            visit(2000, 2500);
            awaitCounts(2500);
        }

        assertThat(server.http().sql("SELECT count(*), count(DISTINCT visits), max(visits) FROM counts GROUP BY page"))
                .hasSize(PAGES)
                .containsOnly("500|500|500");
        assertThat(server.http()
                        .sql("SELECT count(*), sum(lag)::INT FROM system.consumers WHERE group_name = 'counter'"))
                .containsExactly("4|0");
    }

    @ParameterizedTest
    @CsvSource({"true, false", "true, true", "false, false", "false, true"})
    void aKafkaAndAJavaConsumerShareAGroupWhicheverLeads(boolean javaLeads, boolean cooperative) {
        String table = "shared_%s_%s".formatted(javaLeads, cooperative);
        server.http().sql("CREATE TABLE " + table + " (id INT PRIMARY KEY)");
        Map<String, Object> settings = settings(Map.of(
                "group.id",
                table,
                "auto.offset.reset",
                "earliest",
                "heartbeat.interval.ms",
                100,
                "fetch.max.wait.ms",
                50,
                "partition.assignment.strategy",
                (cooperative ? CooperativeStickyAssignor.class : RangeAssignor.class).getName()));
        List<Integer> seen = new ArrayList<>();
        try (ForebayClient client = ForebayClient.connect(server.url());
                GroupConsumer ours = client.consume(ConsumerSettings.of(table, table))) {
            try (var theirs = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
                theirs.subscribe(List.of(table));
                until(() -> (javaLeads ? poll(ours, seen) : poll(theirs, seen)) == 4);
                until(() -> List.of(poll(ours, seen), poll(theirs, seen)).equals(List.of(2, 2)));
                assertThat(client.groups()
                                .describe(table)
                                .orElseThrow()
                                .leader()
                                .startsWith("forebay-java"))
                        .isEqualTo(javaLeads);
                server.http().sql("INSERT INTO " + table + " FROM range(40)");
                until(() -> poll(ours, seen) + poll(theirs, seen) == 4 && seen.size() >= 40);
            }
            server.http().sql("INSERT INTO " + table + " FROM range(40, 80)");
            until(() -> poll(ours, seen) == 4 && seen.size() >= 80);
        }
        assertThat(seen)
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(0, 80).boxed().toList());
    }

    /** It has a repartition topic and a store with a changelog. With no cache, it gives every count that it reaches. */
    private static KafkaStreams countingJob(Path state, Runnable onEachCount) {
        StreamsBuilder builder = new StreamsBuilder();
        builder.stream("visits", Consumed.with(Serdes.String(), Serdes.String()))
                .groupBy(
                        (id, row) -> row.replaceAll(".*\"page\":\"(.*?)\".*", "$1"),
                        Grouped.with(Serdes.String(), Serdes.String()))
                .count()
                .toStream()
                .peek((page, count) -> onEachCount.run())
                .mapValues((page, count) -> "{\"page\":\"%s\",\"visits\":%d}".formatted(page, count))
                .to("counts", Produced.with(Serdes.String(), Serdes.String()));
        return new KafkaStreams(
                builder.build(),
                new StreamsConfig(settings(Map.of(
                        "application.id",
                        "counter",
                        "processing.guarantee",
                        "exactly_once_v2",
                        "statestore.cache.max.bytes",
                        0,
                        "state.dir",
                        state.toString(),
                        // So that the second job need not wait for the session of the first to end.
                        "group.instance.id",
                        "only",
                        "heartbeat.interval.ms",
                        200))));
    }

    private static void visit(int from, int to) {
        server.http()
                .sql("INSERT INTO visits SELECT range, '/' || range %% %d FROM range(%d, %d)"
                        .formatted(PAGES, from, to));
    }

    private static void awaitCounts(int rows) {
        until(() -> Integer.parseInt(
                        server.http().sql("SELECT count(*) FROM counts").get(0))
                >= rows);
    }

    /** Commits what it reads, and gives the number of its shards. */
    private static int poll(GroupConsumer consumer, List<Integer> seen) {
        if (consumer.poll(Duration.ofMillis(10)) == GroupConsumer.Poll.BATCH) {
            Row.listOf(consumer.batch()).forEach(row -> seen.add(row.get("id", Integer.class)));
            consumer.commit();
        }
        return consumer.shards().size();
    }

    /** It commits when it gives its partitions up. */
    private static int poll(KafkaConsumer<String, String> consumer, List<Integer> seen) {
        consumer.poll(Duration.ofMillis(10)).forEach(record -> seen.add(Integer.valueOf(record.key())));
        return consumer.assignment().size();
    }

    private static Map<String, Object> settings(Map<String, ?> more) {
        Map<String, Object> all = new HashMap<>(more);
        all.put("bootstrap.servers", "127.0.0.1:" + (server.port() + 2));
        all.put("enable.metrics.push", false);
        return all;
    }

    private static void until(Callable<Boolean> condition) {
        await().atMost(Duration.ofMinutes(2))
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(50))
                .until(condition);
    }
}
