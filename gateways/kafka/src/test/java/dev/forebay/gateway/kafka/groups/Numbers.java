package dev.forebay.gateway.kafka.groups;

import dev.forebay.gateway.kafka.Clients;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;

/** Records whose values are the numbers from {@code from} up to, but without, {@code to}. */
record Numbers(int from, int to) {
    List<String> values() {
        return IntStream.range(from, to).mapToObj(Integer::toString).toList();
    }

    /** To each partition in turn. */
    void send(Clients clients, String topic, int partitions) throws Exception {
        try (KafkaProducer<byte[], byte[]> producer = clients.producer(Map.of())) {
            List<Future<RecordMetadata>> answers = IntStream.range(from, to)
                    .mapToObj(number -> producer.send(
                            new ProducerRecord<>(topic, number % partitions, null, Clients.bytes("" + number))))
                    .toList();
            for (Future<RecordMetadata> answer : answers) {
                answer.get();
            }
        }
    }
}
