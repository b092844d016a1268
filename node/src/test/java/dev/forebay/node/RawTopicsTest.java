package dev.forebay.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.forebay.model.filter.Selection;
import dev.forebay.model.producer.BatchOrigin;
import dev.forebay.model.service.Start;
import dev.forebay.model.service.Subscription;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.RawTopic;
import dev.forebay.model.table.TableDefinition;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RawTopicsTest {
    private static SimulatedNode node;

    @BeforeAll
    static void start(@TempDir Path folder) {
        node = new SimulatedNode(folder, 1, SimulatedNode.ROOMY);
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    @Test
    void aTopicGainsShardsUnderAReaderAndKeepsThemThroughFlushesAndCrashes() {
        TableDefinition before = Records.createTopic(node.node(), "growing", 1, Map.of());
        produce(before, 0, "a", "gone");
        node.sql("DELETE FROM growing WHERE key = 'gone'");
        node.node().checkpoint();
        Position early = Position.of(before.id(), 3);
        Selection places = new Selection(List.of("_shard", "_offset"), List.of());

        TableDefinition after;
        try (Subscription reader = node.subscribe(before, new Start.At(early), places, true)) {
            after = node.node().catalog().alterTable(before.name(), RawTopic.growTo(3));
            assertThat(produce(after, 2, "b")).isZero();
            assertThat(reader.poll(TestCluster.PATIENCE)).isEqualTo(Subscription.Poll.BATCH);
            assertThat(SimulatedNode.rowsOf(reader.batch())).containsExactly(SimulatedNode.row(2, 0L));
        }
        assertThat(produce(before, 0, "c")).isEqualTo(3);

        for (Runnable step : List.<Runnable>of(
                node::crashAndRestart,
                () -> node.sql("CALL flush('growing')"),
                () -> node.node().checkpoint(),
                node::crashAndRestart,
                () -> node.sql("CALL cluster('growing')"))) {
            step.run();
            assertThat(keys("growing")).isEqualTo("a,b,c");
            assertThat(node.changes(after, new Start.At(early), places))
                    .containsExactlyInAnyOrder(SimulatedNode.row(0, 3L), SimulatedNode.row(2, 0L));
        }
        assertThat(produce(after, 1, "d")).isZero();
    }

    @Test
    void itsShapeIsFixed() {
        Records.createTopic(node.node(), "fixed", 2, Map.of());
        Map.of(
                        "ALTER TABLE fixed SET ('shards' = '1')", "can gain some but lose none",
                        "ALTER TABLE fixed SET ('topic' = 'typed')", "is fixed",
                        "ALTER TABLE fixed SET ('cleanup.policy' = 'never')", "must be delete, compact",
                        "ALTER TABLE fixed ADD COLUMN more INT", "has exactly the columns",
                        "CREATE TABLE odd (key BLOB) WITH ('topic' = 'raw')", "has exactly the columns",
                        "CREATE TABLE odd (n INT) WITH ('cleanup.policy' = 'compact')", "needs 'topic' = 'raw'")
                .forEach((statement, message) ->
                        assertThatThrownBy(() -> node.sql(statement)).hasMessageContaining(message));
    }

    @Test
    void pastItsRetentionACompactedTopicKeepsEachKeysLatestRecordAtItsOffset() {
        Map<String, String> options = Map.of("cleanup.policy", "compact", "changelog.retention", "1h");
        TableDefinition topic = Records.createTopic(node.node(), "compacted", 2, options);
        produce(topic, 1, "a=other shard");
        seal(topic, "a=1", "b=1");
        seal(topic, "a=2");
        Instant early = node.now();
        seal(topic, "cold=1", "b=2", "c=1");
        seal(topic, "a=3", "b=3", "c");
        List<String> compacted = List.of("0/3 cold=1", "0/6 a=3", "0/7 b=3", "0/8 c", "1/0 a=other shard");
        assertThat(Records.of(node.node(), "compacted")).hasSize(10);

        node.advanceClock(Duration.ofHours(2));
        await().atMost(TestCluster.PATIENCE).until(() -> Records.of(node.node(), "compacted"), compacted::equals);
        node.node().checkpoint();
        node.advanceClock(Duration.ofDays(400));
        node.crashAndRestart();
        node.node().checkpoint();

        assertThat(Records.of(node.node(), "compacted")).isEqualTo(compacted);
        Selection offsets = new Selection(List.of("_offset"), List.of());
        for (Start start : List.of(new Start.At(Position.of(topic.id(), 1, 1)), new Start.Since(early))) {
            assertThat(node.changes(topic, start, offsets))
                    .extracting(row -> row.get(0))
                    .containsExactly(3L, 6L, 7L, 8L);
        }
        assertThat(node.count("compacted")).isEqualTo(10);
        assertThatThrownBy(() -> node.sql("SELECT * FROM compacted AT (TIMESTAMP => '" + early + "')"))
                .hasMessageContaining("changelog.retention");
        assertThat(produce(topic, 0, "d=1")).isEqualTo(9);
    }

    @Test
    void aPurgeErasesARecordThatWasDeletedBeforeItsTopicWasCompacted() {
        Map<String, String> options = Map.of("cleanup.policy", "compact", "changelog.retention", "1h");
        TableDefinition topic = Records.createTopic(node.node(), "secrets", 1, options);
        seal(topic, "a=1", "k=secret");
        node.sql("DELETE FROM secrets WHERE key = 'k'");
        seal(topic, "a=2");
        node.advanceClock(Duration.ofHours(2));
        await().atMost(TestCluster.PATIENCE)
                .until(() -> !Records.of(node.node(), "secrets").contains("0/0 a=1"));

        node.sql("CALL purge('secrets')");

        assertThat(Records.of(node.node(), "secrets")).containsExactly("0/3 a=2");
    }

    @Test
    void aRetentionWithNoEndDoesNotPutOffCompaction() {
        Map<String, String> options = Map.of("cleanup.policy", "compact", "changelog.retention", "36500d");
        seal(Records.createTopic(node.node(), "endless", 1, options), "a=1", "a=2");

        node.advanceClock(Duration.ofDays(8));

        await().atMost(TestCluster.PATIENCE)
                .until(() -> Records.of(node.node(), "endless"), List.of("0/1 a=2")::equals);
    }

    /** As one segment of the first shard. */
    private static void seal(TableDefinition topic, String... records) {
        produce(topic, 0, records);
        node.sql("CALL flush('" + topic.name().table() + "')");
        node.node().checkpoint();
    }

    private static long produce(TableDefinition topic, int shard, String... records) {
        return Records.produce(node.node(), topic, BatchOrigin.unnumbered(shard), records);
    }

    private static Object keys(String topic) {
        return node.sql("SELECT string_agg(decode(key), ',' ORDER BY key) FROM " + topic)
                .get(0)
                .get(0);
    }
}
