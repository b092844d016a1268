package dev.forebay.faults.clients;

import dev.forebay.faults.history.Action;
import dev.forebay.faults.history.Change;
import dev.forebay.faults.history.Table;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Follows one table for a while through the Kafka port, from where its own group has committed. */
final class KafkaReader {
    private static final Duration STRETCH = Duration.ofSeconds(4);

    private final Session session;
    private final KafkaConsumer<String, String> consumer;
    private final Table table;
    private final List<TopicPartition> partitions;
    private final List<Long> next = new ArrayList<>();

    private KafkaReader(Session session, KafkaConsumer<String, String> consumer) {
        this.session = session;
        this.consumer = consumer;
        table = session.anyOf(List.of(Table.values()));
        partitions = IntStream.range(0, Table.SHARDS)
                .mapToObj(shard -> new TopicPartition(table.toString(), shard))
                .toList();
    }

    static void follow(Session session) {
        Map<String, ?> settings = Map.of("group.id", "reader-" + session.node(), "auto.offset.reset", "none");
        try (KafkaConsumer<String, String> consumer = Kafka.consumer(session, settings)) {
            KafkaReader reader = new KafkaReader(session, consumer);
            if (session.recorder().read("offsets in " + reader.table, () -> Kafka.ask(reader::resume))) {
                session.recorder().attempt(new Action.Other("fetch " + reader.table), () -> Kafka.run(reader::read));
                reader.commit();
            }
        }
    }

    private Action resume() {
        consumer.assign(partitions);
        Map<TopicPartition, OffsetAndMetadata> committed = consumer.committed(Set.copyOf(partitions));
        for (TopicPartition partition : partitions) {
            OffsetAndMetadata found = committed.get(partition);
            next.add(found == null ? 0 : found.offset());
            consumer.seek(partition, next.get(partition.partition()));
        }
        return new Action.Resume(table, List.copyOf(next));
    }

    private void read() {
        for (long began = System.nanoTime(); System.nanoTime() - began < STRETCH.toNanos(); ) {
            List<Change> changes = new ArrayList<>();
            consumer.poll(Duration.ofMillis(500)).forEach(record -> changes.add(Kafka.changeIn(table, record)));
            if (!changes.isEmpty()) {
                Action batch = new Action.Follow(table, List.copyOf(next), changes);
                session.recorder().read("follow " + table, () -> batch);
                changes.forEach(change -> next.set(change.shard(), change.offset() + 1));
            }
        }
    }

    private void commit() {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        partitions.forEach(partition -> offsets.put(partition, new OffsetAndMetadata(next.get(partition.partition()))));
        session.recorder()
                .attempt(
                        new Action.Commit(table, List.copyOf(next)),
                        () -> Kafka.run(() -> consumer.commitSync(offsets)));
    }
}
