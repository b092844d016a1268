package dev.forebay.gateway.flight;

import static dev.forebay.gateway.flight.TestServer.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.forebay.client.ConsumerSettings;
import dev.forebay.client.ForebayClient;
import dev.forebay.client.GroupConsumer;
import dev.forebay.client.Row;
import dev.forebay.client.TableWriter;
import dev.forebay.client.Transaction;
import dev.forebay.client.wire.GroupActions;
import dev.forebay.client.wire.Json;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.service.Start;
import dev.forebay.model.table.RawTopic;
import dev.forebay.model.table.TableName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The Java client's consumer groups, with the examples of docs/consumers.md. */
class GroupConsumerTest {
    @RegisterExtension
    static final TestServer SERVER = new TestServer();

    private final ForebayClient client = SERVER.client();
    private final List<Long> seen = new ArrayList<>();

    @Test
    void aGroupGoesOnFromItsCommitAfterARestartAndShowsItsLag() {
        create("orders", 0, 10);
        List<Row> handled = new ArrayList<>();

        try (GroupConsumer consumer = client.consume(ConsumerSettings.of("billing", "orders"))) {
            while (handled.size() < 10) {
                if (consumer.poll(Duration.ofSeconds(1)) == GroupConsumer.Poll.BATCH) {
                    handled.addAll(Row.listOf(consumer.batch()));
                    consumer.commit();
                }
            }
        }
        insert("orders", 10, 15);
        SERVER.restart();

        assertThat(
                        SERVER.rows(
                                "SELECT state, sum(committed_offset)::INT, sum(lag)::INT, count(member) FROM system.consumers WHERE group_name = 'billing' GROUP BY ALL"))
                .containsExactly(List.of("empty", 10, 5, 0L));
        try (GroupConsumer consumer = client.consume(ConsumerSettings.of("billing", "orders"))) {
            pollUntil(() -> seen.size() >= 5, consumer);
        }
        assertThat(seen).containsExactlyInAnyOrderElementsOf(range(10, 15));
    }

    @Test
    void membersShareTheShardsOutliveARestartAndReadEachRowOnce() {
        create("shared", 0, 100);
        ConsumerSettings settings = ConsumerSettings.of("sharing", "shared");
        try (GroupConsumer first = client.consume(settings)) {
            try (GroupConsumer second = client.consume(settings)) {
                pollUntil(() -> first.shards().size() == 2 && second.shards().size() == 2, first, second);
                int generation = generationOf("sharing");
                SERVER.restart();
                insert("shared", 100, 200);
                pollUntil(() -> seen.size() >= 200, first, second);

                assertThat(generationOf("sharing")).isEqualTo(generation);
                assertThat(
                                SERVER.rows(
                                        "SELECT count(DISTINCT member), sum(lag)::INT FROM system.consumers WHERE group_name = 'sharing'"))
                        .containsExactly(List.of(2L, 0));
            }
            insert("shared", 200, 300);
            pollUntil(() -> seen.size() >= 300, first);
        }
        assertThat(seen).containsExactlyInAnyOrderElementsOf(range(0, 300));
    }

    @Test
    void aMemberReadsOnWhenItsTopicGainsShardsAndSoonReadsThoseToo() {
        SERVER.node().catalog().createTable(RawTopic.spec(TableName.of("growing"), 1, Map.of()), false);
        List<Row> rows = new ArrayList<>();
        try (GroupConsumer consumer = client.consume(ConsumerSettings.of("growers", "growing"))) {
            client.execute("INSERT INTO growing (value) VALUES ('first')");
            awaitBatch(consumer);
            consumer.commit();
            client.execute("ALTER TABLE growing SET ('shards' = '3')");
            for (int nth = 0; nth < 20; nth++) {
                client.execute("INSERT INTO growing (value) VALUES ('later')");
            }
            soon().until(() -> {
                if (consumer.poll(Duration.ofMillis(10)) == GroupConsumer.Poll.BATCH) {
                    rows.addAll(Row.listOf(consumer.batch()));
                    consumer.commit();
                }
                return rows.size() >= 20 && consumer.shards().size() == 3;
            });
        }
        assertThat(rows).hasSize(20);
    }

    @Test
    void aTransactionMovesTheGroupOnWithItsRowsOrNotAtAll() {
        create("clicks", 0, 20);
        client.execute("CREATE TABLE copies (id BIGINT)");
        try (GroupConsumer consumer = client.consume(ConsumerSettings.of("copying", "clicks"))) {
            awaitBatch(consumer);
            try (Transaction abandoned = client.beginTransaction("copier-1")) {
                abandoned.upsert("copies", -1L);
                consumer.commitIn(abandoned);
            }
            consumer.rewind();
            assertThat(client.groups().offsets("copying", "clicks")).isEmpty();

            while (SERVER.count("copies") < 20) {
                if (consumer.poll(Duration.ofSeconds(1)) == GroupConsumer.Poll.BATCH) {
                    try (Transaction step = client.beginTransaction("copier-1")) {
                        Row.listOf(consumer.batch()).forEach(row -> step.upsert("copies", row.get("id")));
                        consumer.commitIn(step);
                        step.commit();
                    } catch (ForebayException failure) {
                        consumer.rewind();
                    }
                }
            }
        }
        assertThat(SERVER.rows("FROM copies ORDER BY id")).isEqualTo(SERVER.rows("FROM clicks ORDER BY id"));
        assertThat(client.groups().offsets("copying", "clicks").values().stream()
                        .mapToLong(next -> next)
                        .sum())
                .isEqualTo(20);
    }

    @Test
    void theNextReaderWaitsForAPreparedTransaction() {
        create("awaited", 0, 1);
        ConsumerSettings settings = ConsumerSettings.of("awaiting", "awaited");
        String prepared;
        try (GroupConsumer consumer = client.consume(settings);
                Transaction step = client.beginTransaction("awaiter")) {
            awaitBatch(consumer);
            consumer.commitIn(step);
            prepared = step.prepare();
        }
        try (GroupConsumer next = client.consume(settings)) {
            pollUntil(() -> !next.shards().isEmpty(), next);
            assertThat(next.poll(Duration.ofMillis(300))).isEqualTo(GroupConsumer.Poll.IDLE);
            client.commitTransaction(prepared);
            insert("awaited", 1, 2);
            pollUntil(() -> !seen.isEmpty(), next);
        }
        assertThat(seen).containsExactly(1L);
    }

    @Test
    void aMemberThatStopsPollingLosesItsShardsAndCannotCommit() {
        create("stalled", 0, 1);
        client.execute("CREATE TABLE made (id BIGINT)");
        ConsumerSettings settings =
                ConsumerSettings.of("stalling", "stalled").withMaxPollInterval(Duration.ofSeconds(1));
        try (GroupConsumer slow = client.consume(settings);
                Transaction spanning = client.beginTransaction("staller")) {
            awaitBatch(slow);
            spanning.upsert("made", 0L);
            TestServer.awaitTrue(() ->
                    client.groups().describe("stalling").orElseThrow().members().isEmpty());

            assertFails(ErrorCode.UNKNOWN_MEMBER, slow::commit).hasMessageContaining("Group 'stalling' has no member");
            assertThat(slow.poll(Duration.ZERO)).isEqualTo(GroupConsumer.Poll.REBALANCE);
            awaitBatch(slow);
            assertFails(ErrorCode.STALE_GENERATION, () -> slow.commitIn(spanning))
                    .hasMessageContaining("will be read again");
            assertFails(ErrorCode.STALE_GENERATION, spanning::commit).hasMessageContaining("was aborted");
        }
    }

    @Test
    void aStaticMemberTakesOverWithNoRebalance() {
        create("pinned", 0, 0);
        ConsumerSettings settings = ConsumerSettings.of("pinning", "pinned").asInstance("box-1");
        try (GroupConsumer old = client.consume(settings);
                GroupConsumer successor = client.consume(settings)) {
            pollUntil(() -> old.shards().size() == 4, old);
            pollUntil(() -> successor.shards().size() == 4, successor);

            assertFails(ErrorCode.MEMBER_REPLACED, () -> old.poll(TestServer.PATIENCE))
                    .hasMessageContaining("'box-1'");
        }
        assertThat(generationOf("pinning")).isEqualTo(1);
        assertThat(SERVER.rows("SELECT DISTINCT instance FROM system.consumers WHERE group_name = 'pinning'"))
                .containsExactly(List.of("box-1"));
    }

    @Test
    void aGroupThatStartsAtTheLatestKeepsThatPlaceAndCanBeResetAndDeleted() {
        create("events", 0, 10);
        ConsumerSettings settings = ConsumerSettings.of("audit", "events")
                .from(Start.Named.LATEST)
                .selecting(Selection.of("id").where(Filter.of("id", Filter.Operator.LESS, 12)));
        try (GroupConsumer consumer = client.consume(settings)) {
            pollUntil(() -> client.groups().offsets("audit", "events").size() == 4, consumer);
            assertFails(ErrorCode.GROUP_IN_USE, () -> client.groups().reset("audit", "events", Start.Named.EARLIEST))
                    .hasMessageContaining("stop them first");
        }
        insert("events", 10, 20);
        try (GroupConsumer consumer = client.consume(settings)) {
            pollUntil(() -> seen.size() >= 2, consumer);
        }
        assertThat(seen).containsExactlyInAnyOrder(10L, 11L);

        client.groups().reset("audit", "events", Start.parse("earliest"));
        Map<Integer, Long> offsets = client.groups().offsets("audit", "events");
        client.groups().delete("audit");

        assertThat(offsets)
                .hasSize(4)
                .allSatisfy((shard, next) -> assertThat(next).isZero());
        assertThat(client.groups().names()).doesNotContain("audit");
    }

    @Test
    void anExpiredOffsetIsAnErrorAndNoGap() {
        create("brief", 0, 10);
        client.groups().reset("sleeper", "brief", Start.Named.EARLIEST);
        client.execute("ALTER TABLE brief SET ('changelog.retention' = '1ms')");
        client.execute("CALL flush('brief')");
        TestServer.awaitTrue(() -> {
            SERVER.node().checkpoint();
            return client.plans()
                            .position(client.table("brief"), Start.Named.EARLIEST)
                            .total()
                    > 0;
        });

        try (GroupConsumer consumer = client.consume(ConsumerSettings.of("sleeper", "brief"))) {
            assertFails(ErrorCode.POSITION_EXPIRED, () -> consumer.poll(TestServer.PATIENCE))
                    .hasMessageContaining("earliest");
        }
    }

    @Test
    void tablesWhoseTopicNamesClashAreKeptApart() {
        client.execute("CREATE DATABASE shop");
        create("\"shop.items\"", 0, 5);
        create("shop.items", 5, 10);
        try (GroupConsumer older = client.consume(ConsumerSettings.of("clash", "\"shop.items\""));
                GroupConsumer younger = client.consume(ConsumerSettings.of("clash", "shop.items"))) {
            pollUntil(() -> seen.size() >= 10, older, younger);
        }
        assertThat(seen).containsExactlyInAnyOrderElementsOf(range(0, 10));
    }

    @Test
    void badSettingsAndBodiesAreRefusedByName() {
        create("picky", 0, 0);
        ConsumerSettings settings = ConsumerSettings.of("picky", "picky");

        assertFails(ErrorCode.UNSUPPORTED, () -> settings.from(Start.Named.SNAPSHOT))
                .hasMessageContaining("snapshot");
        assertFails(ErrorCode.INVALID_ARGUMENT, () -> settings.withSessionTimeout(Duration.ZERO))
                .hasMessageContaining("1 s");
        assertFails(ErrorCode.INVALID_ARGUMENT, () -> client.consume(settings.selecting(Selection.of("x"))))
                .hasMessageContaining("no column 'x'");
        for (String body : List.of("{}", "{\"caller\":null,\"offsets\":[]}", "{\"offsets\":[null]}", "{\"what\":1}")) {
            assertFails(
                            ErrorCode.INVALID_ARGUMENT,
                            () -> GroupActions.COMMIT.run(SERVER.node().groups(), Json.read(body.getBytes(UTF_8))))
                    .hasMessageContaining("'commit-offsets' is malformed");
        }
    }

    private void create(String table, int from, int to) {
        client.execute("CREATE TABLE " + table + " (id BIGINT PRIMARY KEY)");
        insert(table, from, to);
    }

    private void insert(String table, int from, int to) {
        try (TableWriter writer = client.writer(table)) {
            range(from, to).forEach(writer::upsert);
        }
    }

    private int generationOf(String group) {
        return client.groups().describe(group).orElseThrow().generation();
    }

    /** Commits each batch. */
    private void pollUntil(BooleanSupplier done, GroupConsumer... consumers) {
        soon().until(() -> {
            for (GroupConsumer consumer : consumers) {
                if (consumer.poll(Duration.ofMillis(10)) == GroupConsumer.Poll.BATCH) {
                    Row.listOf(consumer.batch()).forEach(row -> seen.add(row.get("id", Long.class)));
                    consumer.commit();
                }
            }
            return done.getAsBoolean();
        });
    }

    private static void awaitBatch(GroupConsumer consumer) {
        soon().until(() -> consumer.poll(Duration.ofMillis(100)) == GroupConsumer.Poll.BATCH);
    }

    private static ConditionFactory soon() {
        return await().atMost(TestServer.PATIENCE).pollInSameThread().pollInterval(Duration.ofMillis(1));
    }

    private static List<Long> range(long from, long to) {
        return LongStream.range(from, to).boxed().toList();
    }
}
