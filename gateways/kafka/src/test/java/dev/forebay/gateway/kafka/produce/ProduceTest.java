package dev.forebay.gateway.kafka.produce;

import static dev.forebay.gateway.kafka.Clients.bytes;
import static dev.forebay.gateway.kafka.produce.Batches.ask;
import static dev.forebay.gateway.kafka.produce.Batches.assertRefused;
import static dev.forebay.gateway.kafka.produce.Batches.numbered;
import static dev.forebay.gateway.kafka.produce.Batches.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.gateway.kafka.RawClient;
import dev.forebay.gateway.kafka.TestBroker;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData.AddPartitionsToTxnTopic;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData;
import org.apache.kafka.common.message.EndTxnRequestData;
import org.apache.kafka.common.message.EndTxnResponseData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.xerial.snappy.Snappy;

class ProduceTest {
    @RegisterExtension
    static final TestBroker BROKER = new TestBroker();

    @ParameterizedTest
    @EnumSource(CompressionType.class)
    void aRawTopicGivesBackExactlyWhatItGot(CompressionType codec) throws Exception {
        String topic = "exact_" + codec;
        BROKER.createTopic(topic, 2);
        Random random = new Random(codec.id);
        List<ProducerRecord<byte[], byte[]>> sent = new ArrayList<>();
        List<Future<RecordMetadata>> answers = new ArrayList<>();
        try (KafkaProducer<byte[], byte[]> producer =
                BROKER.clients().producer(Map.of("compression.type", codec.name, "batch.size", 100_000))) {
            for (int nth = 0; nth < 1000; nth++) {
                List<Header> headers = random.ints(random.nextInt(4), 0, 3)
                        .<Header>mapToObj(name -> new RecordHeader("é".repeat(name), someBytes(random)))
                        .toList();
                sent.add(new ProducerRecord<>(
                        topic, 1, random.nextLong(1L << 42), someBytes(random), someBytes(random), headers));
                answers.add(producer.send(sent.get(nth)));
            }
        }

        BROKER.sql("CALL flush('" + topic + "')");
        List<ConsumerRecord<byte[], byte[]>> read = BROKER.clients().readAll(topic);
        assertThat(read).hasSameSizeAs(sent);
        for (int nth = 0; nth < sent.size(); nth++) {
            assertThat(answers.get(nth).get().offset()).isEqualTo(nth);
            assertThat(read.get(nth).key()).isEqualTo(sent.get(nth).key());
            assertThat(read.get(nth).value()).isEqualTo(sent.get(nth).value());
            assertThat(read.get(nth).timestamp()).isEqualTo(sent.get(nth).timestamp());
            assertThat(read.get(nth).headers().toArray())
                    .isEqualTo(sent.get(nth).headers().toArray());
        }
        assertThat(BROKER.sql("""
                        SELECT count(*) FROM (SELECT * FROM %1$s INTERSECT ALL
                        SELECT key, value, headers, timestamp FROM "%1$s$changes")""".formatted(topic))).containsExactly("1000");
    }

    @Test
    void requestsInFlightAreStoredInOrderAndNonePassesOneThatWasRefused() {
        BROKER.createTopic("ordered", 1);
        try (RawClient client = new RawClient(BROKER.port())) {
            MemoryRecords damaged = numbered(1, 1, "1");
            damaged.buffer().put(damaged.sizeInBytes() - 2, (byte) 'x');
            for (int sequence = 0; sequence < 5; sequence++) {
                MemoryRecords batch = sequence == 1 ? damaged : numbered(1, sequence, "" + sequence);
                client.send(request("ordered", 0, batch), Batches.VERSION);
            }
            assertThat(Batches.receive(client).baseOffset()).isZero();
            assertRefused(Batches.receive(client), Errors.CORRUPT_MESSAGE, "checksum");
            for (int sequence = 2; sequence < 5; sequence++) {
                assertRefused(Batches.receive(client), Errors.OUT_OF_ORDER_SEQUENCE_NUMBER, "its next must be 1");
            }
            assertRefused(
                    ask(client, request("ordered", 0, numbered(2, 1, "x"))), Errors.UNKNOWN_PRODUCER_ID, "not know");

            for (int version = 3; version <= 12; version++) {
                for (int sequence = 0; sequence < 5; sequence++) {
                    client.send(request("ordered", 0, numbered(1, sequence, "" + sequence)), version);
                }
                for (long offset = 0; offset < 5; offset++) {
                    assertThat(Batches.receive(client).baseOffset()).isEqualTo(offset);
                }
            }
        }
        assertThat(values("ordered")).containsExactly("0", "1", "2", "3", "4");
    }

    @Test
    void aProducerWhoseFirstBatchWasRefusedIsOutOfOrderAndNotUnknown() {
        BROKER.createTopic("stumbling", 1);
        try (RawClient client = new RawClient(BROKER.port())) {
            MemoryRecords damaged = numbered(1, 0, "0");
            damaged.buffer().put(damaged.sizeInBytes() - 2, (byte) 'x');
            assertRefused(ask(client, request("stumbling", 0, damaged)), Errors.CORRUPT_MESSAGE, "checksum");

            assertRefused(
                    ask(client, request("stumbling", 0, numbered(1, 1, "1"))),
                    Errors.OUT_OF_ORDER_SEQUENCE_NUMBER,
                    "must be 0");
        }
    }

    @Test
    void aStockProducerLosesAndDoublesNothingAcrossARestart() throws Exception {
        BROKER.createTopic("restarted", 1);
        List<Future<RecordMetadata>> answers = new ArrayList<>();
        try (KafkaProducer<byte[], byte[]> producer = BROKER.clients().producer(Map.of("batch.size", 200))) {
            for (int nth = 0; nth < 5000; nth++) {
                answers.add(producer.send(new ProducerRecord<>("restarted", bytes("" + nth))));
            }
            answers.get(100).get();
            BROKER.restart();
        }
        for (int nth = 0; nth < answers.size(); nth++) {
            assertThat(answers.get(nth).get().offset()).isEqualTo(nth);
        }
        assertThat(values("restarted"))
                .isEqualTo(IntStream.range(0, 5000).mapToObj(String::valueOf).toList());
    }

    @Test
    void withoutAcknowledgementsOnlyAFailureIsAnsweredByClosing() throws IOException {
        BROKER.createTopic("unanswered", 1);
        try (RawClient client = new RawClient(BROKER.port())) {
            client.sendBytes(RawClient.frame(
                    request("unanswered", 0, numbered(1, 0, "a")).setAcks((short) 0), 11, 99));
            assertThat(ask(client, request("unanswered", 0, numbered(1, 1, "b")))
                            .baseOffset())
                    .isEqualTo(1);
            client.sendBytes(RawClient.frame(
                    request("unanswered", 7, numbered(1, 2, "c")).setAcks((short) 0), 11, 99));
            assertThat(client.isClosedByServer()).isTrue();
        }
    }

    @Test
    void aBatchThatExpandsTooFarIsRefusedWithEveryCodec() throws IOException {
        BROKER.createTopic("bombs", 1);
        SimpleRecord huge = new SimpleRecord(0, new byte[Expansion.MAX_BATCH_BYTES]);
        try (RawClient client = new RawClient(BROKER.port())) {
            for (CompressionType codec : EnumSet.complementOf(EnumSet.of(CompressionType.NONE))) {
                MemoryRecords batch =
                        MemoryRecords.withRecords(Compression.of(codec).build(), huge);
                assertRefused(ask(client, request("bombs", 0, batch)), Errors.MESSAGE_TOO_LARGE, "16 MiB");
            }
            MemoryRecords claim = Batches.withBody(CompressionType.SNAPPY, new byte[] {-1, -1, -1, -1, 7, 0});
            assertRefused(ask(client, request("bombs", 0, claim)), Errors.MESSAGE_TOO_LARGE, "16 MiB");

            // As librdkafka sends snappy: one block, with no framing.
            ByteBuffer plain = numbered(1, 0, "bare").buffer().position(DefaultRecordBatch.RECORD_BATCH_OVERHEAD);
            byte[] block = Snappy.compress(Utils.toArray(plain));
            ask(client, request("bombs", 0, Batches.withBody(CompressionType.SNAPPY, block)));
        }
        assertThat(values("bombs")).containsExactly("bare");
    }

    @Test
    void aDamagedBatchIsStoredWholeOrRefusedAsTheProducersFault() {
        BROKER.createTopic("fuzzed", 1);
        Random random = new Random(6);
        SimpleRecord record = new SimpleRecord(5, bytes("k"), bytes("v"), new Header[] {new RecordHeader("h", null)});
        int stored = 0;
        try (RawClient client = new RawClient(BROKER.port())) {
            for (int round = 0; round < 2000; round++) {
                Compression codec = Compression.of(CompressionType.forId(Math.max(0, round % 8 - 3)))
                        .build();
                ByteBuffer batch =
                        MemoryRecords.withRecords(codec, record, record, record).buffer();
                batch.put(random.nextInt(batch.limit()), (byte) random.nextInt());
                var answer = ask(client, request("fuzzed", 0, Batches.withChecksum(batch)));
                assertThat(Errors.forCode(answer.errorCode()))
                        .as(answer.errorMessage())
                        .isIn(
                                Errors.NONE,
                                Errors.INVALID_RECORD,
                                Errors.INVALID_TIMESTAMP,
                                Errors.MESSAGE_TOO_LARGE,
                                Errors.UNSUPPORTED_COMPRESSION_TYPE);
                stored += answer.errorCode() == 0 ? 3 : 0;
            }
        }
        assertThat(stored).isBetween(300, 5000);
        BROKER.sql("CALL flush('fuzzed')");
        assertThat(BROKER.sql("SELECT count(*) FROM fuzzed")).containsExactly("" + stored);
    }

    @Test
    void aCompactedTopicNeedsKeys() {
        BROKER.createTopic("latest", 1, Map.of("cleanup.policy", "compact"));
        try (RawClient client = new RawClient(BROKER.port())) {
            assertRefused(ask(client, request("latest", 0, numbered(1, 0, "v"))), Errors.INVALID_RECORD, "needs a key");
        }
    }

    @Test
    void oneKeySentToEveryPartitionIsOneRowAndARetryChangesNothing() {
        BROKER.sql("CREATE TABLE rerouted (id INT PRIMARY KEY, n INT)");
        try (RawClient client = new RawClient(BROKER.port())) {
            List<Long> offsets = new ArrayList<>();
            for (int partition : List.of(0, 1, 2, 3, 0)) {
                MemoryRecords batch = numbered(1, 0, "{\"id\":1,\"n\":" + partition + "}");
                offsets.add(ask(client, request("rerouted", partition, batch)).baseOffset());
            }
            long home = Long.parseLong(
                    BROKER.sql("SELECT max(_shard) FROM rerouted$changes").get(0));
            assertThat(offsets)
                    .isEqualTo(Stream.of(0, 1, 2, 3, 0)
                            .map(partition -> partition == home ? home : -1)
                            .toList());
        }
        assertThat(BROKER.sql("SELECT n FROM rerouted$changes ORDER BY _offset"))
                .containsExactly("0", "1", "2", "3");
        assertThat(BROKER.sql("SELECT * FROM rerouted")).containsExactly("1|3");
    }

    @Test
    void aNullValueDeletesItsKey() {
        BROKER.sql("CREATE TABLE ordered_rows (a INT, b VARCHAR, v INT, PRIMARY KEY (a, b)) WITH ('ordering' = 'v')");
        try (RawClient client = new RawClient(BROKER.port())) {
            MemoryRecords delete = MemoryRecords.withIdempotentRecords(
                    Compression.NONE, 1, (short) 0, 2, new SimpleRecord(0, bytes("[1,\"x\"]"), null));
            String row = "{\"a\":1,\"b\":\"%s\",\"v\":5}";
            client.send(request("ordered_rows", 0, numbered(1, 0, row.formatted("x"), row.formatted("y"))), 11);
            client.send(request("ordered_rows", 0, delete), 11);
            assertThat(List.of(Batches.receive(client), Batches.receive(client)))
                    .allMatch(answer -> answer.errorCode() == 0);
            assertThat(BROKER.sql("SELECT b FROM ordered_rows")).containsExactly("y");

            ask(client, request("ordered_rows", 0, numbered(1, 3, row.formatted("x"))));
            assertThat(ask(client, request("ordered_rows", 0, delete)).errorCode())
                    .isZero();
            assertThat(BROKER.sql("SELECT b FROM ordered_rows ORDER BY b")).containsExactly("x", "y");
        }
    }

    @Test
    void aRowThatDoesNotFitFailsItsBatchWithTheReason() throws Exception {
        BROKER.sql("CREATE TABLE typed (id INT NOT NULL) WITH ('shards' = '1')");
        try (RawClient client = new RawClient(BROKER.port())) {
            Map.of(
                            "{\"id\":\"x\"}", "row 2, column 'id'",
                            "{}", "it is NOT NULL",
                            "{\"other\":1}", "there is no column",
                            "{\"id\":1}{\"id\":2}", "more follows",
                            "{\"id\":", "not valid JSON",
                            "[{\"id\":1}]", "must be a JSON object",
                            "", "this is empty")
                    .forEach((row, reason) -> assertRefused(
                            ask(client, request("typed", 0, numbered(1, 0, "{\"id\":1}", row))),
                            Errors.INVALID_RECORD,
                            reason));
        }
        try (KafkaProducer<byte[], byte[]> producer = BROKER.clients().producer(Map.of())) {
            assertThatThrownBy(() -> producer.send(new ProducerRecord<>("typed", bytes("1"), null))
                            .get())
                    .hasMessageContaining("needs a table with a PRIMARY KEY");
            assertThat(producer.send(new ProducerRecord<>("typed", bytes("\uFEFF{\"id\":7}\r")))
                            .get()
                            .offset())
                    .isZero();
        }
        assertThat(BROKER.sql("SELECT * FROM typed")).containsExactly("7");
    }

    @Test
    void aTransactionShowsInAllItsTopicsAtItsCommitAndAFencedOneNever() throws Exception {
        BROKER.createTopic("left_side", 1);
        BROKER.sql("CREATE TABLE right_side (id INT PRIMARY KEY)");
        Map<String, Object> named = Map.of("transactional.id", "mover");
        try (KafkaProducer<byte[], byte[]> old = BROKER.clients().producer(named);
                KafkaProducer<byte[], byte[]> newer = BROKER.clients().producer(named)) {
            old.initTransactions();
            writeBoth(old, 1);
            assertThat(BROKER.clients().readAll("left_side")).isEmpty();
            old.commitTransaction();
            writeBoth(old, 2);
            old.abortTransaction();
            writeBoth(old, 3);
            newer.initTransactions();
            assertThatThrownBy(() -> old.send(new ProducerRecord<>("left_side", bytes("late")))
                            .get())
                    .hasCauseInstanceOf(InvalidProducerEpochException.class);
            assertThatThrownBy(old::abortTransaction).isInstanceOf(ProducerFencedException.class);
            writeBoth(newer, 4);
            newer.commitTransaction();
        }
        assertThat(values("left_side")).containsExactly("1", "4");
        assertThat(BROKER.sql("SELECT id FROM right_side ORDER BY id")).containsExactly("1", "4");
    }

    @Test
    void anOlderClientAddsItsPartitionsItselfAndKeepsItsEpoch() {
        BROKER.createTopic("classic", 1);
        try (RawClient client = new RawClient(BROKER.port())) {
            InitProducerIdResponseData self = client.ask(
                    new InitProducerIdRequestData().setTransactionalId("old").setTransactionTimeoutMs(600_000),
                    1,
                    InitProducerIdResponseData.class);
            AddPartitionsToTxnRequestData add = new AddPartitionsToTxnRequestData()
                    .setV3AndBelowTransactionalId("old")
                    .setV3AndBelowProducerId(self.producerId());
            add.v3AndBelowTopics()
                    .add(new AddPartitionsToTxnTopic().setName("classic").setPartitions(List.of(0)));
            for (int sequence = 0; sequence < 3; sequence++) {
                ProduceRequestData produce = request(
                                "classic",
                                0,
                                MemoryRecords.withTransactionalRecords(
                                        Compression.NONE,
                                        self.producerId(),
                                        (short) 0,
                                        sequence,
                                        Batches.values("" + sequence)))
                        .setTransactionalId("old");
                assertRefused(ask(client, produce), Errors.INVALID_TXN_STATE, "no open transaction");
                client.ask(add, sequence, AddPartitionsToTxnResponseData.class);
                assertThat(ask(client, produce).baseOffset()).isEqualTo(-1);
                EndTxnRequestData end = new EndTxnRequestData()
                        .setTransactionalId("old")
                        .setProducerId(self.producerId())
                        .setCommitted(sequence != 1);
                for (int version : List.of(0, 4)) {
                    assertThat(client.ask(end, version, EndTxnResponseData.class)
                                    .errorCode())
                            .isZero();
                }
            }
        }
        assertThat(values("classic")).containsExactly("0", "2");
    }

    private static void writeBoth(KafkaProducer<byte[], byte[]> producer, int id) throws Exception {
        producer.beginTransaction();
        assertThat(producer.send(new ProducerRecord<>("left_side", bytes("" + id)))
                        .get()
                        .hasOffset())
                .isFalse();
        producer.send(new ProducerRecord<>("right_side", bytes("{\"id\":" + id + "}")))
                .get();
    }

    private static List<String> values(String topic) {
        return BROKER.sql("SELECT decode(value) FROM " + topic + "$changes ORDER BY _offset");
    }

    private static byte[] someBytes(Random random) {
        int kind = random.nextInt(4);
        byte[] bytes = new byte[kind < 2 ? 0 : random.nextInt(300)];
        random.nextBytes(bytes);
        return kind == 0 ? null : bytes;
    }

    @Test
    void aValuesNewFieldsAddColumnsAndItsGeneratedOnesAreComputed() {
        BROKER.sql("CREATE TABLE growing (n INT, half AS n // 2) WITH ('unknown-fields' = 'add')");
        try (RawClient client = new RawClient(BROKER.port())) {
            assertRefused(
                    ask(client, request("growing", 0, numbered(71, 0, "{\"typo\":1}", "{\"other\":1,"))),
                    Errors.INVALID_RECORD,
                    "row 2: this is not valid JSON");
            assertThat(ask(
                                    client,
                                    request(
                                            "growing",
                                            0,
                                            numbered(
                                                    72, 0, "{\"n\":4,\"a\":null}", "{\"n\":6,\"b\":\"x\",\"half\":9}")))
                            .baseOffset())
                    .isZero();
        }
        assertThat(BROKER.sql("SELECT concat_ws(':', *COLUMNS(*)) FROM growing ORDER BY n"))
                .containsExactly("4:2", "6:3:x");
        assertThat(BROKER.sql("DESCRIBE growing")).hasSize(3);
    }
}
