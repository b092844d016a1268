package dev.forebay.gateway.kafka.produce;

import static dev.forebay.gateway.kafka.Clients.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.gateway.kafka.RawClient;
import dev.forebay.gateway.kafka.TestBroker;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Quotas, repeats and event time, as Kafka's producers meet them. */
class ThrottlingTest {
    @RegisterExtension
    static final TestBroker BROKER = new TestBroker();

    @Test
    void aProducerPastItsQuotaIsToldAndLosesNothing() {
        BROKER.createTopic("metered", 1);
        BROKER.sql("ALTER TABLE metered SET ('quota.client.rows' = '1k', 'quota.client.free.rows' = 'none')");
        for (String name : List.of("held", "free")) {
            Map<String, ?> settings = Map.of("client.id", name, "batch.size", 1 << 20, "linger.ms", 60_000);
            try (KafkaProducer<byte[], byte[]> producer = BROKER.clients().producer(settings)) {
                for (int count : List.of(1500, 10)) {
                    IntStream.range(0, count).forEach(n -> {
                        var unused = producer.send(new ProducerRecord<>("metered", bytes(name)));
                    });
                    producer.flush();
                }
                assertThat(mostThrottleMillis(producer) >= 500).isEqualTo(name.equals("held"));
                assertThat(BROKER.sql(("SELECT protocol, tables[1], rows_written, throttled_ms > 0"
                                        + " FROM system.sessions WHERE client = '%s' AND rows_written > 0")
                                .formatted(name)))
                        .containsExactly("kafka|metered|1510|" + name.equals("held"));
            }
        }
        assertThat(BROKER.sql("SELECT count(*) FROM metered")).containsExactly("3020");
    }

    @Test
    void aClientThatIgnoresItsThrottleGainsNothingByItOrByANewConnection() throws IOException {
        BROKER.createTopic("trickle", 1);
        BROKER.createTopic("open", 1);
        BROKER.sql("ALTER TABLE trickle SET ('quota.bytes' = '1')");
        try (RawClient first = new RawClient(BROKER.port());
                RawClient second = new RawClient(BROKER.port());
                RawClient third = new RawClient(BROKER.port())) {
            first.send(request("trickle", 100), Batches.VERSION);
            first.send(request("open", 1), Batches.VERSION);
            assertThat(first.receive(ProduceResponseData.class).throttleTimeMs())
                    .isEqualTo(30_000);

            Batches.assertRefused(
                    Batches.ask(second, request("trickle", 1)),
                    Errors.REQUEST_TIMED_OUT,
                    "Table trickle is past its quota, of 1 bytes a second");
            assertThat(Batches.ask(third, request("open", 1)).baseOffset()).isZero();
            assertThat(first.hasAnswer()).isFalse();
        }
        assertThat(BROKER.sql("SELECT count(*) FROM trickle")).containsExactly("100");
    }

    @Test
    void aProducersRepeatsAreDroppedAndItsRowsMoveTheWatermark() throws Exception {
        BROKER.sql("CREATE TABLE visits (id INT, seen TIMESTAMP) WITH ('shards' = '2', 'event-time' = 'seen',"
                + " 'event-time.idle' = '1d', 'dedup.key' = 'id', 'dedup.window' = '1h')");
        try (KafkaProducer<byte[], byte[]> producer = BROKER.clients().producer(Map.of())) {
            assertThat(producer.send(visit(0, 1, 9)).get().offset()).isZero();
            assertThat(producer.send(visit(1, 1, 12)).get().hasOffset()).isFalse();
            assertThat(producer.send(visit(1, 2, 10)).get().offset()).isZero();
        }
        assertThat(BROKER.clients().readAll("visits")).hasSize(2);
        assertThat(BROKER.sql("SELECT hour(watermark), held_by FROM \"visits$watermarks\""))
                .containsExactly("9|shard 0");
    }

    private static ProducerRecord<byte[], byte[]> visit(int partition, int id, int hour) {
        String row = "{\"id\":%d,\"seen\":\"2020-01-01 %02d:00:00\"}".formatted(id, hour);
        return new ProducerRecord<>("visits", partition, null, bytes(row));
    }

    private static ProduceRequestData request(String topic, int records) {
        String[] values = Collections.nCopies(records, "ten bytes.").toArray(String[]::new);
        return Batches.request(topic, 0, MemoryRecords.withRecords(Compression.NONE, Batches.values(values)));
    }

    private static double mostThrottleMillis(KafkaProducer<?, ?> producer) {
        return producer.metrics().values().stream()
                .filter(metric -> metric.metricName().name().equals("produce-throttle-time-max"))
                .mapToDouble(metric -> (double) metric.metricValue())
                .findAny()
                .orElseThrow();
    }
}
