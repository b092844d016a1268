package dev.forebay.node.sources;

import static dev.forebay.node.sources.TestKafka.json;
import static dev.forebay.node.sources.TestKafka.record;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.table.TableName;
import dev.forebay.node.sql.SqlNode;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Which records a source reads, and how it connects. */
abstract class KafkaOffsetsCases {
    @RegisterExtension
    static final SqlNode NODE = new SqlNode();

    private final TestKafka kafka;

    KafkaOffsetsCases(TestKafka kafka) {
        this.kafka = kafka;
    }

    @Test
    void eachRecordIsTakenOnceThroughRestartsInMidStream() {
        kafka.create("once", 3);
        kafka.sendAll(IntStream.range(0, 6000)
                .mapToObj(n -> new ProducerRecord<>(
                        "once", n % 3, (byte[]) null, json(n % 1000 == 999 ? "bad" : "{'n':" + n + "}")))
                .toList());
        try (KafkaSource source = KafkaSource.of(NODE, kafka, "once", "'rate' = '500'", "'on-error' = 'dead-letter'")) {
            Runnable pause = () -> NODE.run("ALTER SOURCE once PAUSE; ALTER SOURCE once RESUME");
            for (Runnable fault : List.<Runnable>of(NODE::restart, pause, NODE::restart, pause)) {
                long before = stored("once");
                await().atMost(Duration.ofMinutes(1))
                        .pollInterval(Duration.ofMillis(10))
                        .until(() -> stored("once") > before);
                fault.run();
            }
            assertThat(stored("once")).isLessThan(6000);
            NODE.run("ALTER SOURCE once RESET ('rate')");

            assertThat(source.synced().rows("count(*), count(DISTINCT n)")).containsExactly("5994|5994");
            assertThat(source.deadLetters()).hasSize(6);
        }
    }

    @Test
    void onlyCommittedTransactionsAreReadAndASyncPassesTheAbortedOnes() {
        kafka.create("txn", 1);
        try (KafkaProducer<byte[], byte[]> producer = kafka.producer(Map.of("transactional.id", "txn"));
                KafkaSource source = KafkaSource.of(NODE, kafka, "txn")) {
            producer.initTransactions();
            for (int n = 0; n < 5; n++) {
                producer.beginTransaction();
                TestKafka.sendAll(producer, List.of(record("txn", null, "{'n':" + n + "}")));
                (n % 2 == 0 ? (Runnable) producer::abortTransaction : (Runnable) producer::commitTransaction).run();
            }

            assertThat(source.synced().rows("n")).containsExactly("1", "3");
        }
    }

    @Test
    void eachTopicStartsWhereItIsToldAndLaterOnesAreReadWhole() {
        List<String> topics = List.of("go.a", "go.b", "go.c", "go.skipped");
        topics.forEach(topic -> kafka.create(topic, 1));
        kafka.sendAll(topics.stream()
                .flatMap(topic -> IntStream.range(0, 3)
                        .mapToObj(
                                n -> new ProducerRecord<>(topic, 0, 1000L * n, (byte[]) null, json("{'n':" + n + "}"))))
                .toList());
        try (KafkaSource source = KafkaSource.of(
                NODE,
                kafka,
                "go",
                "'start' = 'latest'",
                "'table.go.b.start' = '1970-01-01 00:00:00.5'",
                "'table.go.c.start' = '0:2'",
                "'table.go.c.name' = 'third'",
                "'skip-topics' = '*.skipped'")) {
            NODE.run("ALTER SOURCE go PAUSE");
            kafka.grow("go.a", 2);
            kafka.create("go.new", 1);
            try (KafkaProducer<byte[], byte[]> aware = kafka.producer(Map.of())) {
                TestKafka.sendAll(
                        aware,
                        List.of(
                                new ProducerRecord<>("go.a", 1, null, json("{'n':7}")),
                                record("go.new", null, "{'n':8}")));
            }
            NODE.run("ALTER SOURCE go RESUME");
            source.synced();

            assertThat(Stream.of("go_a", "go_b", "third", "go_new")
                            .map(table -> NODE.rows("FROM go." + table + " ORDER BY n")))
                    .containsExactly(List.of("7"), List.of("1", "2"), List.of("2"), List.of("8"));
            NODE.refusal("FROM go.go_skipped", ErrorCode.NOT_FOUND, "go_skipped");
            String complete = "SELECT coalesce(complete_until > TIMESTAMPTZ '%s', false) FROM go.\"third$watermarks\""
                    .formatted(Instant.now().truncatedTo(ChronoUnit.MILLIS));
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> NODE.rows(complete).equals(List.of("true")));
        }
    }

    @Test
    void expiredOffsetsANewTopicOfTheSameNameAndADroppedTableAreNoSilentGaps() {
        kafka.create("gap", 1);
        kafka.send("gap", "{'n':0}");
        try (KafkaSource source = KafkaSource.of(NODE, kafka, "gap").synced()) {
            NODE.refusal("CALL resync('gap')", ErrorCode.UNSUPPORTED, "twice");
            NODE.refusal("CALL verify('gap')", ErrorCode.UNSUPPORTED, "verify", "Kafka");
            NODE.run("ALTER SOURCE gap PAUSE");
            kafka.send("gap", "{'n':1}", "{'n':2}", "{'n':3}");
            kafka.expire("gap", 3);
            NODE.run("ALTER SOURCE gap RESUME");
            assertThat(source.followAdvice(source.stop("partition 0", "offsets 1 to 2 have expired"))
                            .rows("n"))
                    .containsExactly("0", "3");
            NODE.refusal("CALL resync('gap')", ErrorCode.INVALID_DEFINITION, "RESET", "skip-to");

            NODE.run("ALTER SOURCE gap PAUSE");
            kafka.delete("gap");
            NODE.refusal("CALL resync('gap')", ErrorCode.INVALID_DEFINITION, "RESET", "skip-to");
            NODE.run("ALTER SOURCE gap RESET ('table.gap.skip-to')");
            NODE.run("ALTER SOURCE gap RESUME; CALL sync('gap'); ALTER SOURCE gap PAUSE");
            assertThat(NODE.rows("SELECT state, note FROM system.source_tables WHERE table_name = 'gap.gap'"))
                    .singleElement()
                    .asString()
                    .contains("paused", "deleted");
            kafka.create("gap", 1);
            try (KafkaProducer<byte[], byte[]> aware = kafka.producer(Map.of())) {
                TestKafka.sendAll(
                        aware,
                        IntStream.range(4, 9)
                                .mapToObj(n -> record("gap", null, "{'n':" + n + "}"))
                                .toList());
            }
            NODE.run("ALTER SOURCE gap RESUME");
            assertThat(source.followAdvice(source.stop("made again")).rows("n"))
                    .containsExactly("0", "3", "4", "5", "6", "7", "8");

            NODE.run("DROP TABLE gap.gap");
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> NODE.rows("SHOW SOURCES").toString().contains("stopped"));
            assertThat(source.followAdvice(source.stop("was dropped")).rows("n"))
                    .containsExactly("4", "5", "6", "7", "8");
        }
    }

    @Test
    void neitherAWaitingResyncNorANewSourceCountsRecordsTwice() {
        kafka.create("twice", 1);
        kafka.send("twice", "{'n':0}");
        try (KafkaSource source = KafkaSource.of(NODE, kafka, "twice").synced()) {
            NODE.run("ALTER SOURCE twice PAUSE; ALTER SOURCE twice SET ('name' = 'other')");
            NODE.refusal("CALL resync('twice')", ErrorCode.INVALID_ARGUMENT, "paused");
            NODE.run("ALTER SOURCE twice RESET ('name'); ALTER SOURCE twice RESUME");
            kafka.send("twice", "{'n':1}");
            assertThat(source.followAdvice(source.stop("count its records twice"))
                            .rows("n"))
                    .containsExactly("0", "1");
        }
        NODE.run("ALTER TABLE twice.twice SET ('source' = 'twice')");
        kafka.send("twice", "{'n':2}");

        NODE.refusal(KafkaSource.statement(kafka, "twice"), ErrorCode.INVALID_DEFINITION, "table.twice.start");
        try (KafkaSource source = KafkaSource.of(NODE, kafka, "twice", "'table.twice.start' = '0:2'")) {
            assertThat(source.synced().rows("n")).containsExactly("0", "1", "2");
        }
    }

    @Test
    void itLogsInOverTlsAndShowsNoPassword() throws IOException, GeneralSecurityException {
        kafka.create("safe", 1);
        kafka.send("safe", "{'n':1}");
        String create = """
                CREATE SOURCE safe WITH ('connector' = 'kafka', 'bootstrap.servers' = '%s', 'topic' = 'safe',
                  'kafka.ssl.truststore.type' = 'PEM', 'kafka.ssl.truststore.certificates' = '%s', %%s)""".formatted(kafka.guardedAddress(), kafka.certificate());
        String jaas =
                "'kafka.sasl.jaas.config' = 'org.apache.kafka.common.security.plain.PlainLoginModule required username=\"reader\" password=\"guess\";'";
        assertThat(NODE.refusal(create.formatted(jaas), ErrorCode.FORBIDDEN, "refuses the login"))
                .hasMessageNotContaining("guess");
        NODE.refusal(create.formatted("'start' = 'latest'"), ErrorCode.UNAVAILABLE, "kafka.security.protocol");

        NODE.run(create.formatted("'user' = 'reader', 'password' = '" + TestKafka.PASSWORD + "'"));
        try (KafkaSource source = new KafkaSource(NODE, "safe")) {
            assertThat(source.synced().rows("n")).containsExactly("1");
            assertThat(NODE.rows("SHOW CREATE SOURCE safe").toString())
                    .contains("'password'")
                    .doesNotContain("s3cr");
        }
    }

    @Test
    void optionsThatCannotWorkAreRefusedByName() {
        kafka.create("no.x", 1);
        kafka.create("no-x", 1);
        Map.ofEntries(
                        Map.entry("'kafka.isolation.level' = 'read_uncommitted'", "'isolation.level' cannot be set"),
                        Map.entry("'kafka.config.providers' = 'file'", "'config.providers' cannot be set"),
                        Map.entry("'kafka.interceptor.classes' = 'a.B'", "'interceptor.classes' cannot be set"),
                        Map.entry(
                                "'kafka.sasl.jaas.config' = 'com.sun.security.auth.module.JndiLoginModule required;'",
                                "only Kafka's PlainLoginModule"),
                        Map.entry("'kafka.sasl.mechanism' = 'GSSAPI'", "scram-sha-256"),
                        Map.entry("'kafka.request.timeout.ms' = 'soon'", "request.timeout.ms"),
                        Map.entry("'kafka.bootstrap.servers' = 'a:1'", "as 'servers'"),
                        Map.entry(
                                "'kafka.security.protocol' = 'SSL', 'kafka.ssl.truststore.location' = 'absent.p12'",
                                "trust store cannot be read"),
                        Map.entry("'format' = 'avro'", "registry.url"),
                        Map.entry("'start' = 'yesterday'", "a timestamp"),
                        Map.entry("'skip-topics' = 'no-x', 'start' = '0:5'", "runs from 0 to 0"),
                        Map.entry("'skip-to' = '0:5'", "table.TOPIC.skip-to"),
                        Map.entry("'metadata' = 'colour'", "colour"),
                        Map.entry("'columns' = 'price'", "names and types"),
                        Map.entry("'select' = 'SELECT FROM FROM'", "select"),
                        Map.entry("'with.dedup.key' = 'id', 'with.dedup.window' = '1h'", "dedup.key"),
                        Map.entry("'table.other.key' = 'id'", "not one of its topics"),
                        Map.entry("'url' = '%s'".formatted(kafka.address()), "mean the same"),
                        Map.entry("'on-error' = 'stop'", "would both fill table"))
                .forEach((option, words) -> NODE.refusal(
                        KafkaSource.statement(kafka, "\"no\"", option).replace("'\"no\"*'", "'no*'"),
                        ErrorCode.INVALID_DEFINITION,
                        words));
        String create = "CREATE SOURCE s WITH ('connector' = 'kafka', 'tables' = 'missing'%s)";
        NODE.refusal(create.formatted(""), ErrorCode.INVALID_DEFINITION, "'servers'");
        NODE.refusal(
                create.formatted(", 'url' = 'kafka://" + kafka.address() + "'"),
                ErrorCode.INVALID_DEFINITION,
                "no scheme");
        NODE.refusal(
                create.formatted(", 'url' = '" + kafka.address() + "'"),
                ErrorCode.INVALID_DEFINITION,
                "no topic missing");
        assertThat(kafka.topics()).doesNotContain("missing");
    }

    private static long stored(String source) {
        return NODE.backend().catalog().find(new TableName(source, source)).isEmpty()
                ? 0
                : Long.parseLong(NODE.rows("SELECT count(*) FROM %s.%1$s".formatted(source))
                        .get(0));
    }
}
