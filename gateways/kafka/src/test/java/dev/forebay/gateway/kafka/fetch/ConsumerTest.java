package dev.forebay.gateway.kafka.fetch;

import static dev.forebay.gateway.kafka.Clients.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.gateway.kafka.Clients;
import dev.forebay.gateway.kafka.TestBroker;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.record.TimestampType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the stock consumer sees of rows that were written with SQL. */
class ConsumerTest {
    @RegisterExtension
    static final TestBroker BROKER = new TestBroker();

    @Test
    void aRawTopicGivesItsBytesWithNullApartFromEmpty() {
        BROKER.createTopic("exact", 1);
        BROKER.sql("""
                INSERT INTO exact VALUES
                  ('k'::BLOB, 'v'::BLOB, [{key: 'h', value: '1'::BLOB}, {key: 'h', value: NULL}, {key: 'é', value: ''::BLOB}],
                    '1970-01-01 00:00:05.0019Z'),
                  (''::BLOB, NULL, NULL, NULL),
                  (NULL, ''::BLOB, [NULL, {key: NULL, value: 'x'::BLOB}], '1970-01-01 00:00:01Z')""");
        assertThat(BROKER.clients().readAll("exact"))
                .extracting(record -> line(record) + " " + record.timestamp() + " "
                        + Arrays.stream(record.headers().toArray())
                                .map(header -> header.key() + "=" + text(header.value()))
                                .toList())
                .containsExactly("0 k v 5001 [h=1, h=null, é=]", "1  null -1 []", "2 null  1000 [=null, =x]");
    }

    @Test
    void aKeyedTableGivesItsKeyAsTextItsRowAsJsonAndADeleteAsNull() {
        BROKER.sql("CREATE DATABASE shop");
        BROKER.sql("CREATE TABLE shop.one (k VARCHAR PRIMARY KEY, n DECIMAL(5,2), tags INT[]) WITH ('shards' = '1')");
        BROKER.sql("CREATE TABLE two (d DATE, k INT, v VARCHAR, PRIMARY KEY (k, d)) WITH ('shards' = '1')");
        BROKER.sql("INSERT INTO shop.one VALUES ('a\"b', 1.5, [1, NULL])");
        BROKER.sql("DELETE FROM shop.one");
        BROKER.sql("INSERT INTO two VALUES ('2024-02-29', 7, NULL)");
        List<ConsumerRecord<byte[], byte[]>> records = BROKER.clients().readAll("shop.one");
        assertThat(records)
                .extracting(ConsumerTest::line)
                .containsExactly("0 a\"b {\"k\":\"a\\\"b\",\"n\":1.50,\"tags\":[1,null]}", "1 a\"b null");
        assertThat(records).extracting(ConsumerRecord::timestampType).containsOnly(TimestampType.LOG_APPEND_TIME);
        assertThat(records)
                .extracting(record -> "" + record.timestamp())
                .isEqualTo(BROKER.sql("SELECT epoch_us(_time) // 1000 FROM shop.one$changes ORDER BY _offset"));
        assertThat(BROKER.clients().readAll("default.two"))
                .extracting(ConsumerTest::line)
                .containsExactly("0 [7,\"2024-02-29\"] {\"d\":\"2024-02-29\",\"k\":7,\"v\":null}");
    }

    @Test
    void aRunningConsumerFollowsAnAppendTableThroughNewColumnsAndRemovals() {
        BROKER.sql("CREATE TABLE log (n INT, old INT) WITH ('shards' = '1')");
        BROKER.sql("INSERT INTO log VALUES (1, 1)");
        try (Consumer<byte[], byte[]> consumer = BROKER.clients().reader("log", Map.of())) {
            assertThat(Clients.poll(consumer, 1))
                    .extracting(ConsumerTest::line)
                    .containsExactly("0 null {\"n\":1,\"old\":1}");
            BROKER.sql("ALTER TABLE log DROP COLUMN old");
            BROKER.sql("ALTER TABLE log ADD COLUMN s VARCHAR");
            BROKER.sql("INSERT INTO log VALUES (2, 'x')");
            BROKER.sql("DELETE FROM log WHERE n = 1");
            assertThat(Clients.poll(consumer, 2))
                    .extracting(ConsumerTest::line)
                    .containsExactly("1 null {\"n\":2,\"s\":\"x\"}", "2 null {\"n\":1,\"s\":null,\"_op\":\"delete\"}");
        }
    }

    @Test
    void everyOffsetComesOnceFromSegmentsAndMemoryInSmallFetchesAndAcrossARestart() {
        BROKER.sql("CREATE TABLE many (k INT PRIMARY KEY, v VARCHAR) WITH ('shards' = '3')");
        BROKER.sql("INSERT INTO many SELECT range, repeat('x', (range % 200)::INT) FROM range(20000)");
        BROKER.sql("CALL flush('many')");
        BROKER.node().checkpoint();
        BROKER.sql("INSERT INTO many SELECT range, repeat('y', 100000) FROM range(20000, 20003)");
        List<String> expected = BROKER.sql("SELECT _shard, _offset, k FROM many$changes");
        try (Consumer<byte[], byte[]> consumer =
                BROKER.clients().reader("many", Map.of("max.partition.fetch.bytes", 20_000))) {
            List<ConsumerRecord<byte[], byte[]>> records = Clients.poll(consumer, 5000);
            BROKER.restart();
            records.addAll(Clients.readToEnd(consumer));
            assertThat(records.stream()
                            .map(record -> record.partition() + "|" + record.offset() + "|" + text(record.key()))
                            .sorted()
                            .toList())
                    .isEqualTo(expected.stream().sorted().toList());
        }
    }

    @Test
    void aReplayFromSegmentsBringsNoBlockIntoMemoryAndPushesNoneOut() {
        BROKER.createTopic("history", 1);
        BROKER.sql("INSERT INTO history (value) SELECT encode(repeat('x', 1000)) FROM range(5000)");
        BROKER.sql("CALL flush('history')");
        BROKER.node().checkpoint();
        BROKER.restart();
        BROKER.sql("INSERT INTO history (value) VALUES ('fresh'::BLOB)");
        String resident = "SELECT memory_bytes FROM history$shards";
        List<String> before = BROKER.sql(resident);
        assertThat(Long.parseLong(before.get(0))).isBetween(1L, 5000L);

        assertThat(BROKER.clients().readAll("history")).hasSize(5001);

        assertThat(BROKER.sql(resident)).isEqualTo(before);
    }

    @Test
    void aConsumerPassesOverRemovedAndPurgedRecords() {
        BROKER.createTopic("gaps", 1);
        BROKER.sql("INSERT INTO gaps (value) SELECT encode(range::VARCHAR) FROM range(4)");
        BROKER.sql("DELETE FROM gaps WHERE value <> '1'::BLOB");
        BROKER.sql("CALL purge('gaps')");
        try (Consumer<byte[], byte[]> consumer = BROKER.clients().reader("gaps", Map.of())) {
            assertThat(Clients.readToEnd(consumer))
                    .extracting(ConsumerTest::line)
                    .containsExactly("1 null 1");
            consumer.seek(new TopicPartition("gaps", 0), 2);
            assertThat(Clients.readToEnd(consumer)).isEmpty();
            assertThat(consumer.position(new TopicPartition("gaps", 0))).isEqualTo(7);
        }
    }

    @Test
    void anExpiredOffsetIsAnErrorOrResetsAsTheConsumerChose() {
        TopicPartition partition = new TopicPartition("brief", 0);
        BROKER.createTopic("brief", 1, Map.of("retention.ms", "1"));
        BROKER.sql("INSERT INTO brief (value) SELECT 'old'::BLOB FROM range(3)");
        BROKER.sql("CALL flush('brief')");
        try (Consumer<byte[], byte[]> strict = BROKER.clients().reader("brief", Map.of("auto.offset.reset", "none"));
                Consumer<byte[], byte[]> lenient =
                        BROKER.clients().reader("brief", Map.of("auto.offset.reset", "earliest"))) {
            TestBroker.awaitTrue(() -> {
                BROKER.node().checkpoint();
                return strict.beginningOffsets(List.of(partition)).get(partition) == 3;
            });
            BROKER.sql("INSERT INTO brief (value) VALUES ('new'::BLOB)");
            strict.seek(partition, 1);
            assertThatThrownBy(() -> Clients.poll(strict, 1))
                    .isInstanceOf(OffsetOutOfRangeException.class)
                    .hasMessageContaining("offset=1");
            lenient.seek(partition, 1);
            assertThat(Clients.poll(lenient, 1)).extracting(ConsumerTest::line).containsExactly("3 null new");
        }
    }

    @Test
    void offsetsByTimeFollowTheRecordsOwnTimestampsInAnyOrderAndPlace() throws Exception {
        TopicPartition partition = new TopicPartition("times", 0);
        BROKER.createTopic("times", 1);
        for (String seconds : List.of("[10, NULL, 30]", "[20, 70, 40]", "[70, 60]")) {
            BROKER.node().checkpoint();
            BROKER.sql("INSERT INTO times (timestamp) SELECT to_timestamp(unnest(" + seconds + "))");
        }
        BROKER.restart();
        try (Consumer<byte[], byte[]> consumer = BROKER.clients().reader("times", Map.of())) {
            assertThat(LongStream.of(0, 10_001, 30_000, 35_000, 70_001, Long.MAX_VALUE)
                            .mapToObj(millis -> at(consumer, partition, millis)))
                    .containsExactly("0 10000", "2 30000", "2 30000", "4 70000", "none", "none");
        }
        assertThat(BROKER.admin()
                        .listOffsets(Map.of(partition, OffsetSpec.maxTimestamp()))
                        .partitionResult(partition)
                        .get()
                        .offset())
                .isEqualTo(4);
    }

    @Test
    void offsetsByTimeOfATypedTableFollowItsCommits() {
        TopicPartition partition = new TopicPartition("commits", 0);
        BROKER.sql("CREATE TABLE commits (n INT) WITH ('shards' = '1')");
        BROKER.sql("INSERT INTO commits VALUES (0), (1)");
        long first = BROKER.clients().readAll("commits").get(0).timestamp();
        TestBroker.awaitTrue(() -> System.currentTimeMillis() > first);
        BROKER.sql("INSERT INTO commits VALUES (2)");
        long second = BROKER.clients().readAll("commits").get(2).timestamp();
        try (Consumer<byte[], byte[]> consumer = BROKER.clients().reader("commits", Map.of())) {
            assertThat(LongStream.of(0, first + 1, second + 1).mapToObj(millis -> at(consumer, partition, millis)))
                    .containsExactly("0 " + first, "2 " + second, "none");
        }
    }

    private static String at(Consumer<?, ?> consumer, TopicPartition partition, long millis) {
        OffsetAndTimestamp found =
                consumer.offsetsForTimes(Map.of(partition, millis)).get(partition);
        return found == null ? "none" : found.offset() + " " + found.timestamp();
    }

    private static String line(ConsumerRecord<byte[], byte[]> record) {
        return record.offset() + " " + text(record.key()) + " " + text(record.value());
    }
}
