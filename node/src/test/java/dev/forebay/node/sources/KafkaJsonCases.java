package dev.forebay.node.sources;

import static dev.forebay.node.sources.TestKafka.json;
import static dev.forebay.node.sources.TestKafka.record;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.node.sql.SqlNode;
import dev.forebay.sql.Scripts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

abstract class KafkaJsonCases {
    @RegisterExtension
    static final SqlNode NODE = new SqlNode();

    private static final String DEAD_LETTER = "'on-error' = 'dead-letter'";

    private final TestKafka kafka;

    KafkaJsonCases(TestKafka kafka) {
        this.kafka = kafka;
    }

    @Test
    void columnsAreDetectedAddedAndWidenedButNotByABadRecord() {
        kafka.create("grow", 1);
        kafka.send(
                "grow", "{'id':1,'n':5,'at':'2026-01-02T03:04:05Z','tags':['a',1.50],'later':null,'pin':1,'price':2}");
        try (KafkaSource source = KafkaSource.of(
                        NODE, kafka, "grow", DEAD_LETTER, "'exclude' = 'pin'", "'columns' = 'price DECIMAL(6,2)'")
                .synced()) {
            kafka.send(
                    "grow",
                    "{'ID':2,'n':0.25,'later':true}",
                    "{'junk':1,'at':'soon'}",
                    "{'id':3,'n':123456789012345678901}",
                    "{'price':0.001}");

            assertThat(source.synced().columns())
                    .containsExactly(
                            "id BIGINT",
                            "n DECIMAL(23,2)",
                            "at TIMESTAMPTZ",
                            "tags JSON",
                            "price DECIMAL(6,2)",
                            "later BOOLEAN");
            assertThat(source.rows("*"))
                    .containsExactly(
                            "1|5.00|2026-01-02T03:04:05Z|[\"a\",1.50]|2.00|NULL",
                            "2|0.25|NULL|NULL|NULL|true",
                            "3|123456789012345678901.00|NULL|NULL|NULL|NULL");
            assertThat(source.deadLetters())
                    .satisfiesExactly(
                            first -> assertThat(first).startsWith("2|column 'at': 'soon' does not fit"),
                            second -> assertThat(second).startsWith("4|column 'price': '0.001' does not fit"));
            NODE.refusal("INSERT INTO grow.grow (id) VALUES (9)", ErrorCode.UNSUPPORTED, "mirror");
        }
    }

    @Test
    void aFieldNamedAsAChangeColumnIsKeptOnceItIsDeclared() {
        kafka.create("stamped", 1);
        kafka.send("stamped", "{'n':1,'_time':10}");
        try (KafkaSource source = KafkaSource.of(NODE, kafka, "stamped").synced()) {
            NODE.run("ALTER SOURCE stamped SET ('columns' = '_time BIGINT')");
            kafka.send("stamped", "{'n':2,'_time':20}");

            assertThat(source.synced().rows("*")).containsExactly("1|NULL", "2|20");
        }
    }

    @Test
    void keysTombstonesAndMetadataAreTheSameOnTheFastPathAndTheSlowOne() {
        kafka.create("keyed", 1);
        ProducerRecord<byte[], byte[]> first = new ProducerRecord<>("keyed", 0, 1000L, json("a"), json("{'v':1}"));
        first.headers().add("trace", json("7"));
        kafka.sendAll(List.of(first, record("keyed", "b", "{'v':2}")));
        try (KafkaSource source = KafkaSource.of(
                        NODE,
                        kafka,
                        "keyed",
                        "'key' = '_kafka_key'",
                        "'metadata' = 'topic, partition, offset, timestamp, key, headers'")
                .synced()) {
            String columns = "_kafka_topic, _kafka_partition, epoch_ms(_kafka_timestamp), _kafka_headers::VARCHAR, v";
            assertThat(source.rows(columns).get(0)).isEqualTo("keyed|0|1000|[{'key': trace, 'value': 7}]|1");
            kafka.sendAll(List.of(first, record("keyed", "c", "{'v':3,'_kafka_offset':99}")));
            assertThat(source.synced().rows(columns).get(0)).isEqualTo("keyed|0|1000|[{'key': trace, 'value': 7}]|1");
            kafka.sendAll(List.of(
                    record("keyed", "b", null),
                    record("keyed", "d", "{'v':4}"),
                    record("keyed", "d", "{'_op':'delete'}")));

            assertThat(source.synced().rows("_kafka_key, _kafka_offset, v")).containsExactly("a|2|1", "c|3|3");
        }
    }

    @Test
    void aTombstoneAmongTheFirstRecordsLeavesTheKeyANumber() {
        kafka.create("compacted", 1);
        kafka.sendAll(List.of(
                record("compacted", "3", null),
                record("compacted", "2", "{'id':2}"),
                record("compacted", "10", "{'id':10}"),
                record("compacted", "2", null)));
        try (KafkaSource source = KafkaSource.of(NODE, kafka, "compacted", "'key' = 'id'")) {
            assertThat(source.synced().columns()).containsExactly("id BIGINT");
            assertThat(source.rows("id")).containsExactly("10");
        }
    }

    @Test
    void eachBadRecordIsOneDeadLetterAlsoIfOnlyTheTableCanTell() {
        NODE.run("""
                CREATE DATABASE own; CREATE TABLE own.own (id INT PRIMARY KEY, seq INT, code VARCHAR, number AS CAST(code AS INT))
                WITH ('source' = 'own', 'ordering' = 'seq', 'shards' = '1')""");
        kafka.create("own", 1);
        ProducerRecord<byte[], byte[]> broken = new ProducerRecord<>("own", 0, 5000L, json("k"), json("{'id':"));
        broken.headers().add("from", json("till"));
        kafka.sendAll(List.of(record("own", null, "{'id':1,'seq':5,'code':'1'}"), broken));
        kafka.send(
                "own",
                "{'id':2,'seq':1,'code':'two'}",
                "{'id':1,'seq':4,'code':'4'}",
                "{'seq':1}",
                "{'id':3,'seq':1,'other':1}",
                "[1]",
                "{'id':4,'seq':1,'code':'%s'}".formatted("0".repeat(5 << 20)),
                "{'id':5,'seq':7}",
                "{'id':6,'seq':1}");
        try (KafkaSource source =
                KafkaSource.of(NODE, kafka, "own", DEAD_LETTER).synced()) {
            kafka.sendAll(List.of(
                    record("own", "5", null),
                    record("own", null, "{'id':5,'seq':6}"),
                    record("own", "{'id':6}", null),
                    record("own", "9", null)));

            assertThat(source.synced().rows("*")).containsExactly("1|5|1|1");
            assertThat(source.deadLetters())
                    .satisfiesExactly(
                            each -> assertThat(each).startsWith("1|it is not valid JSON"),
                            each -> assertThat(each)
                                    .startsWith("2|Table own.own, column 'number'")
                                    .contains("two"),
                            each -> assertThat(each).startsWith("4|column 'id'").contains("part of the key"),
                            each -> assertThat(each).startsWith("5|").contains("no column 'other'"),
                            each -> assertThat(each).isEqualTo("6|'[1]' is not an object"),
                            each -> assertThat(each).startsWith("7|").contains("the limit", "cut to 1 MiB"));
            assertThat(NODE.rows("""
                    SELECT topic, partition, epoch_ms(time), decode(key), decode(value), headers[1].key FROM own.dead_letters WHERE "offset" = 1""")).containsExactly("own|0|5000|k|{\"id\":|from");
        }
    }

    @Test
    void aWideTableKeepsTheColumnsThatARecordLacksAndCountsEachOnce() {
        NODE.run("""
                CREATE DATABASE sums; CREATE TABLE sums.sums (id INT PRIMARY KEY, total BIGINT, name VARCHAR)
                WITH ('source' = 'sums', 'aggregate.total' = 'sum', 'stream.names.columns' = 'name', 'shards' = '1')""");
        kafka.create("sums", 1);
        kafka.send("sums", "{'id':1,'total':1,'name':'a'}", "{'id':1,'total':2}");
        try (KafkaSource source =
                KafkaSource.of(NODE, kafka, "sums", DEAD_LETTER).synced()) {
            kafka.send("sums", "{'id':1,'total':4}", "{'id':1,'total':'many'}", "{'id':1,'total':8}");

            assertThat(source.synced().rows("*")).containsExactly("1|15|a");
            assertThat(source.deadLetters()).singleElement().asString().startsWith("3|column 'total'");
        }
    }

    @Test
    void aStoppedSourceHasAllBeforeItsBadRecordAndItsAdviceWorks() {
        kafka.create("halt", 1);
        kafka.send("halt", "{'n':1}", "{'n':2}", "oops", "{'n':3}", null, "{'n':4}");
        try (KafkaSource source = KafkaSource.of(NODE, kafka, "halt")) {
            String reason =
                    source.stop("Topic halt, partition 0, offset 2", "not valid JSON", "'table.halt.skip-to' = '0:3'");
            assertThat(source.rows("n")).containsExactly("1", "2");

            assertThatThrownBy(() -> source.followAdvice(reason)).hasMessageContainingAll("offset 4", "a tombstone");
            NODE.run("ALTER SOURCE halt SET (%s); ALTER SOURCE halt RESUME".formatted(DEAD_LETTER));
            assertThat(source.synced().rows("n")).containsExactly("1", "2", "3", "4");
            assertThat(source.deadLetters()).singleElement().asString().startsWith("4|");
        }
    }

    @Test
    void aSelectJoinsKeepsEachKeysOrderAndKeepsItsFieldsAcrossRuns() {
        NODE.run(
                "CREATE TABLE towns (zip INT PRIMARY KEY, town VARCHAR); INSERT INTO towns VALUES (1, 'Bern'), (2, 'Oslo')");
        kafka.create("pass", 1);
        kafka.send(
                "pass",
                IntStream.range(0, 300)
                        .mapToObj(n -> "{'id':%d,'n':%d,'zip':%d,'code':'%s','tags':[%2$d]}"
                                .formatted(n % 2, n, 3 - n % 3, n == 7 ? "x" : "1"))
                        .toArray(String[]::new));
        try (KafkaSource source = KafkaSource.of(NODE, kafka, "pass", DEAD_LETTER, "'key' = 'id'", """
                'select' = 'SELECT id, n * code::INT AS n, town, tags FROM incoming LEFT JOIN towns USING (zip) WHERE n <> 299 -- all but one'""")
                .synced()) {
            assertThat(source.rows("*")).containsExactly("0|298|Oslo|[298]", "1|297|NULL|[297]");
            assertThat(source.deadLetters())
                    .singleElement()
                    .asString()
                    .startsWith("7|")
                    .contains("'select' fails");

            NODE.run("ALTER SOURCE pass PAUSE; ALTER SOURCE pass RESUME");
            kafka.sendAll(List.of(record("pass", null, "{'id':2,'n':1}"), record("pass", "0", null)));
            assertThat(source.synced().rows("*")).containsExactly("1|297|NULL|[297]", "2|NULL|NULL|NULL");

            NODE.run("DROP TABLE towns");
            kafka.send("pass", "{'id':3,'n':1}");
            source.stop("Topic pass", "towns");
            assertThat(source.deadLetters()).hasSize(1);
        }
    }

    @Test
    void theExamplesOfTheDocsGiveRows() throws IOException {
        kafka.create("page-views", 1);
        kafka.send("page-views", "{'page':'/'}", "?");
        kafka.create("payments", 1);
        kafka.send("payments", "{'id':1,'amount':2.5,'paid':'2026-03-01 10:00:00','note':'x'}");
        String page = Files.readString(Path.of(System.getProperty("forebay.root"), "docs/kafka-source.md"));

        List<String> rows = Pattern.compile("(?s)```kafka\n(.*?)```")
                .matcher(page)
                .results()
                .flatMap(block -> Scripts.split(block.group(1).replace("kafka-1:9092", kafka.address())).stream())
                .flatMap(statement -> NODE.rows(statement).stream())
                .toList();
        NODE.run("DROP SOURCE web; DROP SOURCE till; DROP SOURCE visits");

        assertThat(rows)
                .satisfiesExactly(
                        each -> assertThat(each).isEqualTo("/|0"),
                        each -> assertThat(each).startsWith("page-views|1|?|it is not valid JSON"),
                        each -> assertThat(each).isEqualTo("1|2.50|2026-03-01"),
                        each -> assertThat(each).isEqualTo("/|home"));
    }
}
