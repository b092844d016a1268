package dev.forebay.node;

import static dev.forebay.node.SimulatedNode.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.master.topology.ClusterMap;
import dev.forebay.model.service.TransactionId;
import dev.forebay.model.service.TransactionService;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.node.SimulatedNode.Change;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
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

    private static int groupAtHomeOn(int node) {
        ClusterMap map = cluster.state().cluster();
        return map.groups().values().stream()
                .filter(group -> map.members().get(group.home()).address().equals(cluster.address(node)))
                .findFirst()
                .orElseThrow()
                .id();
    }
}
