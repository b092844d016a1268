package dev.forebay.node;

import static dev.forebay.node.SimulatedNode.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.master.topology.ClusterMap;
import dev.forebay.model.producer.BatchOrigin;
import dev.forebay.model.producer.NamedProducer;
import dev.forebay.model.service.TransactionId;
import dev.forebay.model.service.TransactionService;
import dev.forebay.model.table.RawTopic;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.node.SimulatedNode.Change;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Node 0 takes the calls, and is never stopped. */
@Tag("slow")
class ClusterTransactionsTest {
    private static TestCluster cluster;

    @BeforeAll
    static void start(@TempDir Path folder) {
        cluster = TestCluster.ofThree(folder);
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void aPreparedTransactionMovesWithItsTableAndIsCommittedThroughAnotherNode() {
        TableDefinition table = cluster.create("moved", "(id BIGINT) WITH ('shards' = '1')");
        TransactionService first = cluster.node(cluster.strangerTo(table)).transactions();
        TransactionId id = Ledger.patiently(() -> first.begin("sink", UUID.randomUUID(), false, TestCluster.PATIENCE));
        for (int sequence : List.of(0, 1, 1)) {
            try (VectorSchemaRoot batch = cluster.batchOf(table, List.of(Change.upsert((long) sequence)))) {
                Ledger.insist(() -> first.write(id, table, batch, sequence));
            }
            cluster.moveOn(table);
        }
        Ledger.insist(() -> first.prepare(id, Map.of(table.id(), 2)));
        cluster.moveOn(table);
        assertThat(cluster.sql(0, "SELECT id FROM moved")).isEmpty();

        for (int node : cluster.running()) {
            Ledger.insist(() -> cluster.node(node).transactions().commit(id));
            assertThat(cluster.sql(node, "SELECT id, _offset FROM moved$changes ORDER BY id"))
                    .containsExactly(row(0L, 0L), row(1L, 1L));
        }
    }

    @Test
    void aLedgersTotalHoldsAcrossMovesAndAFailover() {
        TableDefinition debits = cluster.create("debits", Ledger.COLUMNS);
        TableDefinition credits = cluster.create("credits", Ledger.COLUMNS);
        try (Ledger ledger = new Ledger(cluster.node(0), debits, credits)) {
            for (int move = 0; move < 4; move++) {
                ledger.awaitProgress();
                cluster.moveOn(move == 0 ? debits : credits);
            }
            cluster.move(debits, groupAtHomeOn(1));
            cluster.move(credits, groupAtHomeOn(0));
            ledger.awaitProgress();
            cluster.stop(1);
            ledger.awaitProgress();
            cluster.start(1);
        }
    }

    @Test
    void aProducersSequencesAndItsTransactionFollowATopicThroughMovesAndAFailover() {
        TableDefinition narrow = Records.createTopic(cluster.any(), "topic", 1, Map.of());
        NamedProducer named =
                Ledger.patiently(() -> cluster.node(0).producers().register("p", TestCluster.PATIENCE, null));
        BatchOrigin second = new BatchOrigin(0, 7, (short) 0, 1);
        atOwner(narrow, node -> Records.produce(node, narrow, new BatchOrigin(0, 7, (short) 0, 0), "a"));
        atOwner(narrow, node -> Records.produce(node, narrow, second, "b"));
        atOwner(narrow, node -> Records.stage(node, narrow, named, 0, "c"));
        TableDefinition topic =
                Ledger.patiently(() -> cluster.any().catalog().alterTable(narrow.name(), RawTopic.growTo(2)));
        assertThatThrownBy(() -> Records.produce(cluster.node(cluster.strangerTo(topic)), topic, second, "b"))
                .hasMessageContaining("is not served here");

        for (int step = 0; step < 4; step++) {
            if (step < 3) {
                cluster.moveOn(topic);
            } else {
                int owner = cluster.ownerOf(topic);
                cluster.stop(owner);
                cluster.ownerOf(topic);
                cluster.start(owner);
            }
            assertThat(atOwner(topic, node -> Records.produce(node, topic, second, "b")))
                    .isEqualTo(1);
            atOwner(topic, node -> Records.stage(node, topic, named, 0, "c"));
        }
        atOwner(topic, node -> Records.produce(node, topic, new BatchOrigin(1, 7, (short) 0, 0), "d"));
        Ledger.patiently(
                () -> cluster.node(cluster.strangerTo(topic)).producers().end(named, true, true));

        assertThat(Ledger.patiently(() -> Records.of(cluster.any(), "topic")))
                .containsExactly("0/0 a", "0/1 b", "0/2 c", "1/0 d");
    }

    private static long atOwner(TableDefinition topic, Function<Node, Long> step) {
        return Ledger.patiently(() -> step.apply(cluster.node(cluster.ownerOf(topic))));
    }

    private static int groupAtHomeOn(int node) {
        ClusterMap map = cluster.state().cluster();
        return map.groups().values().stream()
                .filter(group -> map.members().get(group.home()).address().equals(cluster.address(node)))
                .findFirst()
                .orElseThrow()
                .id();
    }
}
