package dev.forebay.bench;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.client.ForebayClient;
import dev.forebay.client.Result;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.service.NodeAddress;
import dev.forebay.model.service.Start;
import dev.forebay.model.service.Subscription;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * Appends a fixed count of standard rows to four partitions, and then sums one column of them from the start. The
 * figures are under {@code write} and {@code read}. Forebay's clock stops when the last row is in the Hudi table.
 */
final class TopicTrial {
    private static final String TOPIC = "events";
    private static final int ROWS_PER_KEY = 4;
    private static final Duration PATIENCE = Duration.ofMinutes(10);

    private TopicTrial() {}

    static ObjectNode runOnKafkaPort(Settings settings, Path folder) throws Exception {
        try (ServerProcess server = new ServerProcess(settings, folder.resolve("raw"));
                ForebayClient client = server.connect()) {
            String bootstrap =
                    ServerProcess.addressOf(NodeAddress.parse(server.address()).kafkaPort());
            return throughKafkaClients(
                    bootstrap,
                    Map.of(),
                    rowsOf(settings),
                    server.usage(),
                    () -> client.execute("CALL flush('events')"));
        }
    }

    static ObjectNode runOnKafka(Settings settings, Path folder, boolean syncs) throws Exception {
        try (KafkaProcess broker = new KafkaProcess(settings, folder.resolve(syncs ? "syncing" : "unsynced"))) {
            return throughKafkaClients(
                    broker.bootstrap(),
                    syncs ? Map.of("flush.messages", "1") : Map.of(),
                    rowsOf(settings),
                    broker.usage(),
                    () -> {});
        }
    }

    static ObjectNode runOnOwnClient(Settings settings, Path folder) throws Exception {
        long rows = rowsOf(settings);
        try (ServerProcess server = new ServerProcess(settings, folder.resolve("typed"));
                ForebayClient client = server.connect()) {
            client.execute("CREATE TABLE events (%s)".formatted(StandardRows.COLUMNS));
            ObjectNode figures = Figures.create();
            figures.set("write", timed(rows, server.usage(), () -> {
                try (RowFeed feed = new RowFeed(client, TOPIC, StandardRows.DISTINCT)) {
                    feed.sendUpTo(rows);
                }
                client.execute("CALL flush('events')");
            }));
            Selection quantity = new Selection(List.of("quantity"), List.of());
            Sum followed = new Sum();
            figures.set("read", timed(rows, server.usage(), () -> {
                try (Subscription changes = client.changes(TOPIC, Start.Named.EARLIEST, quantity)) {
                    for (Subscription.Poll found; (found = changes.poll(PATIENCE)) != Subscription.Poll.END; ) {
                        if (found == Subscription.Poll.BATCH) {
                            followed.add(changes.batch());
                        }
                    }
                }
            }));
            Sum scanned = new Sum();
            ObjectNode scan = timed(rows, server.usage(), () -> {
                try (Result result = client.scan(TOPIC, quantity)) {
                    while (result.next()) {
                        scanned.add(result.batch());
                    }
                }
            });
            figures.withObjectProperty("read").set("snapshot_rows_per_s", scan.get("rows_per_s"));
            followed.verify(rows);
            scanned.verify(rows);
            return figures;
        }
    }

    private static ObjectNode throughKafkaClients(
            String bootstrap, Map<String, String> configs, long rows, Usage server, Runnable finish) throws Exception {
        Map<String, Object> common = Map.of("bootstrap.servers", bootstrap, "enable.metrics.push", false);
        try (Admin admin = Admin.create(common)) {
            admin.createTopics(List.of(new NewTopic(TOPIC, StandardRows.BUCKETS, (short) 1).configs(configs)))
                    .all()
                    .get();
        }
        ObjectNode figures = Figures.create();
        Map<String, Object> tuned = new HashMap<>(common);
        tuned.putAll(Map.of("batch.size", 256 << 10, "linger.ms", 5));
        try (KafkaProducer<byte[], byte[]> producer =
                new KafkaProducer<>(tuned, new ByteArraySerializer(), new ByteArraySerializer())) {
            producer.partitionsFor(TOPIC);
            figures.set("write", timed(rows, server, () -> {
                produce(producer, rows);
                finish.run();
            }));
        }
        Map<String, Object> reading = new HashMap<>(common);
        reading.put("max.poll.records", 10_000);
        try (KafkaConsumer<byte[], byte[]> consumer =
                new KafkaConsumer<>(reading, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            consumer.assign(IntStream.range(0, StandardRows.BUCKETS)
                    .mapToObj(partition -> new TopicPartition(TOPIC, partition))
                    .toList());
            consumer.seekToBeginning(consumer.assignment());
            long stored = consumer.endOffsets(consumer.assignment()).values().stream()
                    .mapToLong(Long::longValue)
                    .sum();
            Sum sum = new Sum();
            figures.set("read", timed(rows, server, () -> consume(consumer, stored, sum)));
            sum.verify(rows);
        }
        return figures;
    }

    private static void produce(KafkaProducer<byte[], byte[]> producer, long rows) {
        AtomicReference<@Nullable Exception> failed = new AtomicReference<>();
        Callback noteFailure = (stored, failure) -> {
            if (failure != null) {
                failed.set(failure);
            }
        };
        // The producer has copied a value when its call returns.
        ByteBuffer value = ByteBuffer.allocate(StandardRows.PACKED_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        for (long n = 0; n < rows && failed.get() == null; n++) {
            StandardRows.DISTINCT.pack(n, value.clear());
            var unused = producer.send(new ProducerRecord<>(TOPIC, value.array()), noteFailure);
        }
        producer.flush();
        if (failed.get() != null) {
            throw new IllegalStateException("A record was not stored", failed.get());
        }
    }

    private static void consume(KafkaConsumer<byte[], byte[]> consumer, long rows, Sum sum) {
        for (long before = -1; sum.rows < rows && sum.rows > before; ) {
            before = sum.rows;
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(PATIENCE)) {
                sum.add(StandardRows.quantityIn(record.value()));
            }
        }
    }

    private static ObjectNode timed(long rows, Usage server, Runnable work) {
        List<Usage> usages = List.of(Usage.ofClient(), server.fromNow());
        long began = System.nanoTime();
        work.run();
        ObjectNode figures = Figures.ofRate(rows, System.nanoTime() - began);
        usages.forEach(usage -> usage.addTo(figures));
        return figures;
    }

    private static long rowsOf(Settings settings) {
        return (long) ROWS_PER_KEY * settings.keys();
    }

    /** Of the column {@code quantity}. */
    private static final class Sum {
        private long rows;
        private long total;

        void add(int quantity) {
            rows++;
            total += quantity;
        }

        void add(VectorSchemaRoot batch) {
            IntVector quantities = (IntVector) batch.getVector(0);
            for (int row = 0; row < batch.getRowCount(); row++) {
                add(quantities.get(row));
            }
        }

        void verify(long count) {
            new Digest(rows, total).verify(Digest.of(LongStream.range(0, count).map(StandardRows::quantity)));
        }
    }
}
