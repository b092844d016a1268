package dev.forebay.sources.kafka;

import static java.util.Objects.requireNonNull;

import dev.forebay.master.sources.Source;
import dev.forebay.model.error.ForebayException;
import dev.forebay.sources.kafka.land.TopicIntake;
import dev.forebay.sources.run.Delivery;
import dev.forebay.sources.run.SourceRun;
import dev.forebay.sources.run.SourceStopped;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Reads topics in rounds. Each commit has some records' rows and the offsets after them, so each record is taken in once. It
 * belongs to one thread.
 */
final class Consumption implements AutoCloseable {
    private static final long ROUND_BYTES = 4 << 20;
    private static final int ROUND_RECORDS = 20_000;

    /** Each commit costs some syncs, however few its rows. */
    private static final Duration ROUND = Duration.ofMillis(100);

    private static final Duration BETWEEN_MARKS = Duration.ofSeconds(1);

    private final SourceRun run;
    private final Brokers brokers;
    private final Topics topics;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final Delivery delivery;
    private final Marks marks = new Marks();

    /** As committed, or as the delivery has them. Between rounds the consumer stands there too. */
    private Map<TopicPartition, Long> next = new HashMap<>();

    private long markedFor = -1;
    private long nextMarkNanos;
    private boolean hasAdvanced;

    /** @param ends past the records, and past what aborted transactions and their markers have left between them */
    private record Round(Map<String, List<ConsumerRecord<byte[], byte[]>>> records, Map<TopicPartition, Long> ends) {}

    Consumption(SourceRun run, ClientSettings settings, Brokers brokers, Topics topics) {
        this.run = run;
        this.brokers = brokers;
        this.topics = topics;
        delivery = run.deliver("topics");
        consumer = new KafkaConsumer<>(settings.ofConsumer(), new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    /** Ends only by throwing. */
    void run() {
        run.closeIfEnded(consumer::wakeup);
        while (true) {
            run.check();
            Source source = run.source();
            if (source.requests().latest() > markedFor || System.nanoTime() - nextMarkNanos > 0) {
                mark(source);
            }
            Round round = new Round(new LinkedHashMap<>(), new HashMap<>());
            try {
                gather(round);
            } catch (OffsetOutOfRangeException missing) {
                land(round);
                throw outOfRange(missing);
            }
            land(round);
        }
    }

    @Override
    public void close() {
        try (delivery) {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }

    private void mark(Source source) {
        long startNanos = System.nanoTime();
        Instant time = Instant.now();
        Map<TopicPartition, Long> before = next;
        next = topics.refresh(source, delivery);
        if (!next.keySet().equals(before.keySet())) {
            consumer.assign(next.keySet());
        }
        next.forEach((partition, offset) -> {
            if (!offset.equals(before.get(partition))) {
                consumer.seek(partition, offset);
            }
        });
        if (source.requests().resyncs().values().stream().anyMatch(request -> request > markedFor)) {
            marks.clear();
        }
        markedFor = source.requests().latest();
        marks.add(new Marks.Mark(time, markedFor, brokers.ends(next.keySet())));
        // A large cluster is asked less often.
        nextMarkNanos = System.nanoTime()
                + Math.max(
                        BETWEEN_MARKS.toNanos(),
                        Math.min(10 * (System.nanoTime() - startNanos), 10 * BETWEEN_MARKS.toNanos()));
    }

    private void gather(Round round) {
        if (next.isEmpty()) {
            run.pause(ROUND);
            return;
        }
        long endNanos = System.nanoTime() + ROUND.toNanos();
        long bytes = 0;
        int count = 0;
        for (long leftNanos = ROUND.toNanos();
                leftNanos > 0 && bytes < ROUND_BYTES && count < ROUND_RECORDS;
                leftNanos = endNanos - System.nanoTime()) {
            ConsumerRecords<byte[], byte[]> polled =
                    consumer.poll(Duration.ofNanos(leftNanos).plusMillis(1));
            for (ConsumerRecord<byte[], byte[]> record : polled) {
                round.records()
                        .computeIfAbsent(record.topic(), any -> new ArrayList<>())
                        .add(record);
                bytes += sizeOf(record);
            }
            polled.nextOffsets().forEach((partition, end) -> round.ends().put(partition, end.offset()));
            count += polled.count();
            run.pace(polled.count());
        }
    }

    private void land(Round round) {
        Map<String, List<ConsumerRecord<byte[], byte[]>>> left = round.records();
        if (!round.ends().isEmpty()) {
            topics.checkUnchanged(
                    round.ends().keySet().stream().map(TopicPartition::topic).collect(Collectors.toSet()));
        }
        do {
            for (Map.Entry<String, List<ConsumerRecord<byte[], byte[]>>> topic : left.entrySet()) {
                topic.setValue(take(topic.getKey(), topic.getValue()));
            }
            left.values().removeIf(List::isEmpty);
            if (left.isEmpty()) {
                round.ends().forEach(this::advance);
            }
            commit();
        } while (!left.isEmpty());
    }

    /** Gives those that must wait for the next commit. */
    private List<ConsumerRecord<byte[], byte[]>> take(String topic, List<ConsumerRecord<byte[], byte[]>> records) {
        TopicIntake.Taken taken =
                topics.intakeOf(topic).take(records, topics.topicOf(topic).partitionCount(), delivery);
        Map<Integer, ConsumerRecord<byte[], byte[]>> lasts = new HashMap<>();
        records.subList(0, taken.count()).forEach(record -> lasts.put(record.partition(), record));
        lasts.forEach((number, last) -> {
            advance(new TopicPartition(topic, number), last.offset() + 1);
            marks.saw(new TopicPartition(topic, number), last.timestamp());
        });
        if (taken.badRecord().isPresent()) {
            commit();
            ConsumerRecord<byte[], byte[]> bad = records.get(taken.count());
            throw new SourceStopped(
                    "Topic %s, partition %d, offset %d: %s. All before it is stored. Mend the cause; or keep such records aside with 'on-error' = 'dead-letter'; or pass over this one with %s. Then: %s"
                            .formatted(
                                    topic,
                                    bad.partition(),
                                    bad.offset(),
                                    taken.badRecord().get(),
                                    topics.skipping(new TopicPartition(topic, bad.partition()), bad.offset() + 1),
                                    topics.resume()));
        }
        return records.subList(taken.count(), records.size());
    }

    private void advance(TopicPartition partition, long offset) {
        if (!Long.valueOf(offset).equals(next.put(partition, offset))) {
            Places.save(partition, offset, delivery);
            hasAdvanced = true;
        }
    }

    private void commit() {
        Optional<Marks.Mark> passed = marks.takePassed(next);
        if (hasAdvanced || passed.isPresent()) {
            delivery.commit(
                    passed.map(Marks.Mark::time).or(() -> marks.estimate(next)),
                    passed.map(Marks.Mark::request).orElse(0L));
            hasAdvanced = false;
            passed.ifPresent(mark -> run.heartbeat(topics.tablesWithNoEventTime(), mark.time()));
        }
    }

    private ForebayException outOfRange(OffsetOutOfRangeException missing) {
        TopicPartition partition = missing.partitions().iterator().next();
        topics.checkUnchanged(Set.of(partition.topic()));
        long wanted = requireNonNull(next.get(partition));
        long first = requireNonNull(brokers.beginnings(List.of(partition)).get(partition));
        String place = "Topic %s, partition %d: ".formatted(partition.topic(), partition.partition());
        return new SourceStopped(place
                + (wanted < first
                        ? "offsets %d to %d have expired before they were read. To go on without them: %s. Then: %s"
                                .formatted(wanted, first - 1, topics.skipping(partition, first), topics.resume())
                        : "Kafka has lost records before offset %d that were read already, as after an unclean election. CALL resync reads the topic again; or hand its table over to a new source with another 'start'"
                                .formatted(wanted)));
    }

    private static long sizeOf(ConsumerRecord<byte[], byte[]> record) {
        long bytes = (long) Math.max(0, record.serializedKeySize()) + Math.max(0, record.serializedValueSize());
        for (Header header : record.headers()) {
            bytes += header.key().length() + (header.value() == null ? 0L : header.value().length);
        }
        return bytes;
    }
}
