package dev.forebay.bench.soak;

import static dev.forebay.bench.soak.Load.RETENTIONS;
import static dev.forebay.bench.soak.Load.expect;
import static dev.forebay.bench.soak.Load.rowsOf;

import dev.forebay.bench.process.PostgresProcess;
import dev.forebay.client.ForebayClient;
import java.net.http.HttpRequest;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import redis.clients.jedis.Jedis;

/** What a soak does over HTTP, through Redis's and Kafka's clients, and in PostgreSQL. */
record PortActivities(Load load, Secured servers, ForebayClient client) {
    private static final int KEYS = 1000;
    private static final int RECORDS_PER_STEP = 100;

    void addAll(PostgresProcess postgres) throws SQLException {
        addHttp();
        addRedis();
        addKafka();
        addCapture(postgres);
    }

    /** Each request comes twice, and its sum counts once. */
    private void addHttp() {
        client.execute(
                "CREATE TABLE films (id INT PRIMARY KEY, title VARCHAR, plays BIGINT) WITH ('stream.catalog.columns' = 'title', 'aggregate.plays' = 'sum', %s)"
                        .formatted(RETENTIONS));
        load.add(
                "http",
                Duration.ofMillis(500),
                round -> {
                    for (int again = 0; again < 2; again++) {
                        servers.ask(
                                "/v1/tables/films/rows",
                                request -> request.header("Content-Type", "application/x-ndjson")
                                        .header("Idempotency-Key", "play " + round)
                                        .POST(HttpRequest.BodyPublishers.ofString(
                                                "{\"id\":%d,\"plays\":1}".formatted(round % KEYS))));
                    }
                },
                rounds -> expect("plays", rowsOf(client, "SELECT sum(plays) FROM films"), List.of(List.of(rounds))));
        load.add("scrapes", Duration.ofSeconds(5), round -> servers.ask("/metrics", HttpRequest.Builder::GET));
    }

    private void addRedis() {
        client.execute("CREATE TABLE cached (id INT PRIMARY KEY, n INT) WITH (%s)".formatted(RETENTIONS));
        load.add("redis", Duration.ofSeconds(1), round -> {
            try (Jedis redis = servers.redis()) {
                redis.set("cached:" + round % KEYS, "{\"n\":%d}".formatted(round));
                expect("value", redis.hget("cached:" + round % KEYS, "n"), round);
            }
        });
    }

    private void addKafka() {
        client.execute("CREATE TABLE readings (id INT PRIMARY KEY, n INT) WITH (%s)".formatted(RETENTIONS));
        KafkaProducer<String, String> producer = load.closeLater(new KafkaProducer<>(
                servers.kafka(Map.of("transactional.id", "meter")), new StringSerializer(), new StringSerializer()));
        KafkaConsumer<String, String> consumer = load.closeLater(new KafkaConsumer<>(
                servers.kafka(Map.of("group.id", "readers", "auto.offset.reset", "earliest")),
                new StringDeserializer(),
                new StringDeserializer()));
        producer.initTransactions();
        consumer.subscribe(List.of("readings"));
        AtomicLong consumed = new AtomicLong();
        load.add(
                "kafka",
                Duration.ofMillis(500),
                round -> {
                    producer.beginTransaction();
                    for (int nth = 0; nth < RECORDS_PER_STEP; nth++) {
                        var unused = producer.send(new ProducerRecord<>(
                                "readings",
                                "{\"id\":%d,\"n\":%d}".formatted((round * RECORDS_PER_STEP + nth) % KEYS, round)));
                    }
                    producer.commitTransaction();
                    consumed.addAndGet(consumer.poll(Duration.ofMillis(50)).count());
                },
                rounds -> {
                    for (int count;
                            (count = consumer.poll(Duration.ofSeconds(5)).count()) > 0; ) {
                        consumed.addAndGet(count);
                    }
                    expect("count of records", consumed, (long) rounds * RECORDS_PER_STEP);
                });
    }

    private void addCapture(PostgresProcess postgres) throws SQLException {
        Statement database = postgres.connection().createStatement();
        database.execute(
                "CREATE TABLE stock AS SELECT i AS id, 0 AS n FROM generate_series(1, %d) i; ALTER TABLE stock ADD PRIMARY KEY (id)"
                        .formatted(KEYS));
        client.execute(postgres.createSource("shop", ""));
        client.execute("CALL sync('shop')");
        client.execute("ALTER TABLE stock SET (%s)".formatted(RETENTIONS));
        load.add(
                "capture",
                Duration.ofMillis(200),
                round -> database.execute("UPDATE stock SET n = n + 1 WHERE id % 100 = " + round % 100),
                rounds -> {
                    client.execute("CALL sync('shop')");
                    expect("mirror", rowsOf(client, "SELECT sum(n) FROM stock"), List.of(List.of(rounds * KEYS / 100)));
                });
    }
}
