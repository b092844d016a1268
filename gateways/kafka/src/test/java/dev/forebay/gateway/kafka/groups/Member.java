package dev.forebay.gateway.kafka.groups;

import dev.forebay.gateway.kafka.Clients;
import dev.forebay.gateway.kafka.TestBroker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** A stock consumer in a group, which commits only when it is told to, and notes what happens to it. */
final class Member implements AutoCloseable, ConsumerRebalanceListener {
    final KafkaConsumer<byte[], byte[]> consumer;
    final List<String> values = new ArrayList<>();
    final List<TopicPartition> revoked = new ArrayList<>();
    final List<TopicPartition> lost = new ArrayList<>();

    Member(Clients clients, String group, String topic, Map<String, ?> more) {
        Map<String, Object> settings = new HashMap<>(Map.of(
                "group.id",
                group,
                "auto.offset.reset",
                "earliest",
                "enable.auto.commit",
                false,
                "heartbeat.interval.ms",
                100,
                "fetch.max.wait.ms",
                50));
        settings.putAll(more);
        consumer = clients.consumer(settings);
        consumer.subscribe(List.of(topic), this);
    }

    static void pollUntil(Callable<Boolean> done, Member... members) {
        TestBroker.awaitTrue(() -> {
            for (Member member : members) {
                member.consumer
                        .poll(Duration.ofMillis(10))
                        .forEach(record -> member.values.add(Clients.text(record.value())));
            }
            return done.call();
        });
    }

    int partitions() {
        return consumer.assignment().size();
    }

    int generation() {
        return consumer.groupMetadata().generationId();
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {}

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        revoked.addAll(partitions);
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
        lost.addAll(partitions);
    }

    @Override
    public void close() {
        consumer.close();
    }
}
