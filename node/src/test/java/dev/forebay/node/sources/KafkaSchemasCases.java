package dev.forebay.node.sources;

import static dev.forebay.node.sources.TestKafka.json;
import static dev.forebay.node.sources.TestKafka.record;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.node.sql.SqlNode;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Debezium's events and Avro. */
abstract class KafkaSchemasCases {
    @RegisterExtension
    static final SqlNode NODE = new SqlNode();

    private static final String DEAD_LETTER = "'on-error' = 'dead-letter'";
    private static final String DEBEZIUM = "'format' = 'debezium-json'";
    private static final String UNCHANGED = "'body':'__debezium_unavailable_value'";

    private final TestKafka kafka;

    KafkaSchemasCases(TestKafka kafka) {
        this.kafka = kafka;
    }

    @Test
    void debeziumsSchemaGivesTheTypesAndTheKey() {
        String event = """
                {'schema':{'type':'struct','fields':[{'field':'op','type':'string'},{'field':'after','type':'struct','fields':[
                  {'field':'id','type':'%s'},
                  {'field':'price','type':'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2','connect.decimal.precision':'10'}},
                  {'field':'free','type':'struct','name':'io.debezium.data.VariableScaleDecimal','fields':[]},
                  {'field':'day','type':'int32','name':'io.debezium.time.Date'},
                  {'field':'clock','type':'int64','name':'io.debezium.time.MicroTime'},
                  {'field':'wall','type':'int64','name':'io.debezium.time.NanoTimestamp'},
                  {'field':'zoned','type':'string','name':'io.debezium.time.ZonedTimestamp'},
                  {'field':'doc','type':'string','name':'io.debezium.data.Json'},
                  {'field':'bytes','type':'bytes'},{'field':'ints','type':'array','items':{'type':'int16'}},{'field':'none','type':'double'}]}]},
                 'payload':{'op':'r','after':{'id':%s,'price':'z8c=','free':{'scale':1,'value':'Dw=='},'day':-1,'clock':1500000,'wall':-1,
                  'zoned':'2026-01-01T02:00:00+02:00','doc':'{\\'a\\':1}','bytes':'AP8=','ints':[1,null],'none':null}}}""";
        String key = "{'schema':{'type':'struct','fields':[{'field':'id','type':'int64'}]},'payload':{'id':%s}}";
        kafka.create("typed", 1);
        kafka.sendAll(List.of(record("typed", key.formatted(1), event.formatted("int32", 1))));
        try (KafkaSource source = KafkaSource.of(NODE, kafka, "typed", DEBEZIUM).synced()) {
            assertThat(source.columns())
                    .containsExactly(
                            "id INTEGER",
                            "price DECIMAL(10,2)",
                            "free DECIMAL(38,18)",
                            "day DATE",
                            "clock TIME",
                            "wall TIMESTAMP",
                            "zoned TIMESTAMPTZ",
                            "doc JSON",
                            "bytes BLOB",
                            "ints SMALLINT[]",
                            "none DOUBLE");
            kafka.sendAll(List.of(
                    record("typed", key.formatted(5000000000L), event.formatted("int64", 5000000000L)),
                    record("typed", key.formatted(1), null)));

            assertThat(source.synced().rows("*"))
                    .containsExactly("5000000000|-123.45|1.500000000000000000|1969-12-31|00:00:01.5|"
                            + "1969-12-31T23:59:59.999999|2026-01-01T00:00:00Z|{\"a\":1}|AP8=|[1, null]|NULL");
        }
    }

    @Test
    void deletesUnchangedValuesAndTruncationsTakeEffectInTheirOrder() {
        kafka.create("cdc", 1);
        kafka.sendAll(List.of(
                event("cdc", 1, "c", "'n':0,'body':'one'"), event("cdc", 1, "u", "'n':1," + UNCHANGED),
                event("cdc", 2, "c", "'n':0,'body':'two'"), event("cdc", 3, "c", "'n':0,'body':'three'")));
        try (KafkaSource source =
                KafkaSource.of(NODE, kafka, "cdc", DEBEZIUM, DEAD_LETTER).synced()) {
            kafka.sendAll(List.of(
                    event("cdc", 1, "u", "'n':2," + UNCHANGED), event("cdc", 1, "u", "'n':3," + UNCHANGED),
                    event("cdc", 2, "u", "'n':1,'body':null"), event("cdc", 2, "u", "'n':2," + UNCHANGED),
                    event("cdc", 3, "d", "'n':'junk'"), record("cdc", "{'id':3}", null),
                    event("cdc", 3, "c", UNCHANGED), record("cdc", "{'id':1}", "{'id':1}")));
            assertThat(source.synced().rows("*")).containsExactly("1|3|one", "2|2|NULL");
            assertThat(source.deadLetters())
                    .satisfiesExactly(
                            each -> assertThat(each).startsWith("10|").contains("unchanged value of 'body'"),
                            each -> assertThat(each).startsWith("11|it has no 'op'"));

            kafka.sendAll(List.of(
                    event("cdc", 4, "c", "'n':0"),
                    record("cdc", null, "{'op':'t'}"),
                    event("cdc", 2, "c", "'n':9"),
                    record(
                            "cdc",
                            "{'id':5}",
                            "{'op':'u','before':{'id':2,'body':'old'},'after':{'id':5,'n':9,%s}}"
                                    .formatted(UNCHANGED))));
            assertThat(source.synced().rows("*")).containsExactly("5|9|old");

            kafka.grow("cdc", 2);
            source.synced();
            kafka.send("cdc", "{'op':'t'}");
            assertThat(source.synced().deadLetters()).last().asString().contains("several partitions");
        }
    }

    @Test
    void theTombstoneAfterADeleteDeletesNothingElseAlsoInALaterRun() {
        String insert = "{'op':'c','after':{'id':%d,'code':%d}}";
        String delete = "{'op':'d','before':{'id':%d,'code':%d}}";
        kafka.create("rekeyed", 1);
        kafka.sendAll(List.of(
                record("rekeyed", "1", insert.formatted(1, 2)),
                record("rekeyed", "2", insert.formatted(2, 1)),
                record("rekeyed", null, insert.formatted(3, 3)),
                record("rekeyed", null, delete.formatted(3, 3)),
                record("rekeyed", null, null),
                record("rekeyed", "1", delete.formatted(1, 2))));
        try (KafkaSource source = KafkaSource.of(NODE, kafka, "rekeyed", DEBEZIUM, "'key' = 'code'")
                .synced()) {
            NODE.run("ALTER SOURCE rekeyed PAUSE; ALTER SOURCE rekeyed RESUME");
            kafka.sendAll(List.of(record("rekeyed", "1", null)));

            assertThat(source.synced().rows("id, code")).containsExactly("2|1");
        }
    }

    @Test
    void aChangeThatTheSelectRejectsDeletesItsRow() {
        kafka.create("sieve", 1);
        kafka.sendAll(List.of(
                event("sieve", 1, "c", "'n':1"),
                event("sieve", 2, "c", "'n':2"),
                event("sieve", 1, "u", "'n':-1"),
                event("sieve", 3, "c", "'n':3"),
                event("sieve", 3, "d", "'n':0"),
                event("sieve", 4, "c", "'n':99"),
                event("sieve", 5, "r", "'n':5"),
                event("sieve", 5, "r", "'n':-5")));
        try (KafkaSource source = KafkaSource.of(
                NODE,
                kafka,
                "sieve",
                DEBEZIUM,
                DEAD_LETTER,
                "'select' = 'SELECT if(n = 99, 0, id) AS id, n * 2 AS twice FROM incoming WHERE n > 0'")) {
            assertThat(source.synced().rows("*")).containsExactly("2|4");
            assertThat(source.deadLetters()).containsExactly("5|the 'select' must give the key column 'id' unchanged");
        }
    }

    @Test
    void avrosTypesBecomeColumnsAndFollowItsEvolution() throws IOException {
        kafka.create("avro", 1);
        try (TestRegistry registry = new TestRegistry();
                KafkaSource source =
                        KafkaSource.of(NODE, kafka, "avro", registry.options("sesame"), DEAD_LETTER, "'key' = 'id'")) {
            int first =
                    registry.register("""
                    {'type':'record','name':'Row','fields':[{'name':'id','type':'int'},{'name':'f','type':'float'},
                     {'name':'name','type':['null','string']},{'name':'mood','type':{'type':'enum','name':'Mood','symbols':['SAD','OK']}},
                     {'name':'price','type':{'type':'bytes','logicalType':'decimal','precision':5,'scale':2}},
                     {'name':'at','type':{'type':'long','logicalType':'timestamp-millis'}},{'name':'day','type':{'type':'int','logicalType':'date'}},
                     {'name':'either','type':['int','string']},{'name':'counts','type':{'type':'map','values':{'type':'array','items':'long'}}},
                     {'name':'place','type':'Place'},{'name':'next','type':['null','Row']}]}""", "{'type':'record','name':'Place','fields':[{'name':'x','type':'double'}]}");
            int second = registry.register("""
                    {'type':'record','name':'Row','fields':[{'name':'id','type':'long'},{'name':'f','type':'double'},
                     {'name':'title','type':'string','aliases':['name']},{'name':'uid','type':{'type':'string','logicalType':'uuid'}},
                     {'name':'place','type':{'type':'record','name':'Place','fields':[{'name':'x','type':'double'},{'name':'y','type':['null','int']}]}}]}""");
            String older = """
                    {'id':%d,'f':1.1,'name':{'string':'é'},'mood':'OK','price':'\\u00ff','at':1500,'day':1,'either':{'string':'7'},
                     'counts':{'a':[1,-2]},'place':{'x':0.5},'next':null}""";
            String newer =
                    "{'id':2,'f':2.5,'title':'b','uid':'123e4567-e89b-12d3-a456-426614174000','place':{'x':1,'y':%s}}";
            send("avro", null, registry.framed(first, older.formatted(1)));
            assertThat(source.synced().columns())
                    .containsExactly(
                            "id INTEGER",
                            "f FLOAT",
                            "name VARCHAR",
                            "mood VARCHAR",
                            "price DECIMAL(5,2)",
                            "at TIMESTAMPTZ",
                            "day DATE",
                            "either JSON",
                            "counts MAP(VARCHAR, BIGINT[])",
                            "place STRUCT(\"x\" DOUBLE)",
                            "next JSON");

            // A registry that is down makes no record bad.
            registry.setDown(true);
            send("avro", null, registry.framed(second, newer.formatted("null")));
            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(() ->
                            assertThat(NODE.rows("SHOW SOURCES").toString()).contains("retrying", "503"));
            registry.setDown(false);
            send("avro", null, registry.framed(second, newer.formatted("{'int':1}")));
            send("avro", null, new byte[] {0, 0, 0, 0, 99, 2});
            send("avro", null, new byte[] {0, 0, 0, 0, (byte) first, 2, 0, 0, 0, 0, 2, -2, -1, -1, -1, 7});
            send("avro", null, json("{}"));
            send("avro", null, registry.framed(first, older.formatted(3)));
            send("avro", registry.framed(registry.register("'long'"), "3"), null);

            assertThat(source.synced().rows("*"))
                    .containsExactly(
                            "1|1.1|é|OK|-0.01|1970-01-01T00:00:01.500Z|1970-01-02|\"7\"|{a=[1, -2]}|{x=0.5}|NULL|NULL",
                            "2|2.5|b|NULL|NULL|NULL|NULL|NULL|NULL|{x=1.0}|NULL|123e4567-e89b-12d3-a456-426614174000");
            assertThat(source.columns()).startsWith("id BIGINT", "f DOUBLE").endsWith("uid UUID");
            assertThat(source.deadLetters())
                    .satisfiesExactly(
                            each -> assertThat(each)
                                    .startsWith("2|column 'place'")
                                    .contains("no field 'y'"),
                            each -> assertThat(each).isEqualTo("3|the registry has no schema 99"),
                            each -> assertThat(each).startsWith("4|").contains("claims 1073741823 bytes"),
                            each -> assertThat(each).startsWith("5|it does not begin with a zero byte"));
        }
    }

    @Test
    void aWrongLoginToTheRegistryIsRefusedAndTheRightOneIsNotShown() throws IOException {
        try (TestRegistry registry = new TestRegistry();
                KafkaSource source = KafkaSource.of(NODE, kafka, "hidden", registry.options("sesame"))) {
            assertThat(NODE.rows("SHOW CREATE SOURCE " + source.name()).toString())
                    .contains("registry.password")
                    .doesNotContain("sesame");
            NODE.refusal(
                    KafkaSource.statement(kafka, "locked", registry.options("wrong")),
                    ErrorCode.UNAVAILABLE,
                    "registry.password");
        }
    }

    @Test
    void debeziumsEnvelopeIsRecognizedInAvro() throws IOException {
        kafka.create("wrapped", 1);
        try (TestRegistry registry = new TestRegistry()) {
            int key = registry.register("{'type':'record','name':'Key','fields':[{'name':'id','type':'int'}]}");
            int value = registry.register("""
                    {'type':'record','name':'Envelope','fields':[{'name':'before','type':['null',{'type':'record','name':'Value','fields':[
                      {'name':'id','type':'int'},{'name':'at','type':{'type':'long','connect.name':'io.debezium.time.MicroTimestamp'}}]}]},
                     {'name':'after','type':['null','Value']},{'name':'source','type':'null'},{'name':'op','type':'string'}]}""");
            String event = "{'before':%s,'after':%s,'source':null,'op':'%s'}";
            send(
                    "wrapped",
                    registry.framed(key, "{'id':1}"),
                    registry.framed(value, event.formatted(null, "{'Value':{'id':1,'at':1}}", "c")));
            send(
                    "wrapped",
                    registry.framed(key, "{'id':2}"),
                    registry.framed(value, event.formatted(null, "{'Value':{'id':2,'at':2}}", "c")));
            send(
                    "wrapped",
                    registry.framed(key, "{'id':1}"),
                    registry.framed(value, event.formatted("{'Value':{'id':1,'at':0}}", null, "d")));
            try (KafkaSource source =
                    KafkaSource.of(NODE, kafka, "wrapped", registry.options("sesame"), "'with.ordering' = 'at'")) {
                assertThat(source.synced().rows("*")).containsExactly("2|1970-01-01T00:00:00.000002");
            }
        }
    }

    private void send(String topic, byte[] key, byte[] value) {
        kafka.sendAll(List.of(new ProducerRecord<>(topic, 0, key, value)));
    }

    private static ProducerRecord<byte[], byte[]> event(String topic, int id, String operation, String fields) {
        return record(
                topic,
                "{'id':%d}".formatted(id),
                "{'op':'%s','%s':{'id':%d,%s}}"
                        .formatted(operation, operation.equals("d") ? "before" : "after", id, fields));
    }
}
