package dev.forebay.faults.clients;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.forebay.faults.history.Change;
import dev.forebay.faults.history.Entry;
import dev.forebay.faults.history.Table;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Kafka's stock clients, and their records and failures in the terms of the history. */
final class Kafka {
    /** How long a call goes on trying. */
    static final Duration PATIENCE = Duration.ofSeconds(15);

    /** Short, so that a paused node collects requests that have since been repeated elsewhere. */
    private static final int REQUEST_MILLIS = 4000;

    private static final ObjectMapper JSON = new ObjectMapper();

    private Kafka() {}

    static KafkaProducer<String, String> producer(Session session, Map<String, ?> more) {
        Map<String, Object> settings = settings(session, more);
        settings.put("delivery.timeout.ms", (int) PATIENCE.toMillis());
        settings.put("max.block.ms", PATIENCE.toMillis());
        return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    }

    static KafkaConsumer<String, String> consumer(Session session, Map<String, ?> more) {
        Map<String, Object> settings = settings(session, more);
        settings.put("default.api.timeout.ms", (int) PATIENCE.toMillis());
        settings.put("enable.auto.commit", false);
        settings.put("allow.auto.create.topics", false);
        settings.put("isolation.level", "read_committed");
        return new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
    }

    /** To any partition, so that the server must reroute half of the keyed rows. */
    static ProducerRecord<String, String> recordOf(Entry entry, Session session) {
        return new ProducerRecord<>(
                entry.table().toString(),
                session.random().nextInt(Table.SHARDS),
                Long.toString(entry.key()),
                entry.isDelete() ? null : "{\"k\":%d,\"v\":%d}".formatted(entry.key(), entry.value()));
    }

    static Change changeIn(Table table, ConsumerRecord<String, String> record) {
        return new Change(entryIn(table, record), record.partition(), record.offset());
    }

    /** A client may have repeated a request before it gave up, so none of its errors promises that nothing was stored. */
    static ForebayException unknown(Exception failure) {
        return new ForebayException(ErrorCode.OUTCOME_UNKNOWN, failure + " " + failure.getCause(), failure);
    }

    static <T> T ask(Supplier<T> call) {
        try {
            return call.get();
        } catch (KafkaException failure) {
            throw unknown(failure);
        }
    }

    static void run(Runnable call) {
        try {
            call.run();
        } catch (KafkaException failure) {
            throw unknown(failure);
        }
    }

    private static Entry entryIn(Table table, ConsumerRecord<String, String> record) {
        if (record.value() == null) {
            return Entry.deleteOf(table, Long.parseLong(record.key()));
        }
        try {
            JsonNode row = JSON.readTree(record.value());
            return new Entry(
                    table, row.required("k").asLong(), row.required("v").asLong());
        } catch (JsonProcessingException malformed) {
            throw new IllegalStateException("A record holds no row: " + record, malformed);
        }
    }

    private static Map<String, Object> settings(Session session, Map<String, ?> more) {
        Map<String, Object> settings = new HashMap<>(more);
        settings.put(
                "bootstrap.servers", "127.0.0.1:" + session.node().address().kafkaPort());
        settings.put("request.timeout.ms", REQUEST_MILLIS);
        settings.put("enable.metrics.push", false);
        settings.put("metric.reporters", "");
        return settings;
    }
}
