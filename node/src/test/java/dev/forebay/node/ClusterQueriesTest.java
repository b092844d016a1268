package dev.forebay.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.service.Statements;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import dev.forebay.model.value.TypedValue;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Statements whose tables lie on other nodes, or on several. */
@Tag("slow")
class ClusterQueriesTest {
    private static final String ENDLESS = "range(100000000000) r(i)";

    private static TestCluster cluster;
    private static TableDefinition orders;
    private static TableDefinition visits;

    @BeforeAll
    static void startWithTwoTablesApart(@TempDir Path folder) {
        cluster = TestCluster.ofThree(folder);
        orders = cluster.create("orders", "(id BIGINT PRIMARY KEY, \"who \"\"é\" VARCHAR, amount DOUBLE)");
        visits = apartFromOrders(cluster.create("visits", "(id BIGINT, page VARCHAR)"));
        cluster.sql(0, "INSERT INTO orders VALUES (1, 'ada', 1), (2, 'bo', 'NaN'), (3, 'cy', 3)");
        cluster.sql(1, "CALL savepoint('orders', 'three')");
        cluster.sql(2, "UPDATE orders SET amount = 10 WHERE id = 1");
        cluster.sql(0, "DELETE FROM orders WHERE id = 3");
        cluster.sql(1, "INSERT INTO visits VALUES (1, 'a'), (1, 'b'), (2, 'c'), (3, 'd')");
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void everyNodeGivesTheSameJoin() {
        for (int node : cluster.running()) {
            assertThat(cluster.sql(node, """
                    SELECT "who ""é", page FROM orders JOIN visits USING (id) WHERE amount > 5 AND page <> 'b' ORDER BY page""")).containsExactly(List.of("ada", "a"), List.of("bo", "c"));
            assertThat(cluster.sql(node, "SELECT count(*) FROM orders, visits a, visits b"))
                    .containsExactly(List.of(32L));
        }
    }

    @Test
    void aViewFollowsASourceOnAnotherNodeWhileEitherMoves() {
        TableDefinition sales = cluster.create("sales", "(id INT PRIMARY KEY, shop INT) WITH ('shards' = '1')");
        cluster.sql(
                0,
                "CREATE MATERIALIZED VIEW shops WITH ('shards' = '1') AS SELECT shop, count(*) AS n FROM sales GROUP BY 1");
        TableDefinition shops = cluster.any().catalog().table(TableName.of("shops"));

        for (TableDefinition moved : List.of(shops, sales)) {
            cluster.sql(1, "INSERT INTO sales SELECT i, i %% %d FROM range(9) r(i)".formatted(moved.isView() ? 2 : 3));
            cluster.moveOn(moved);
            cluster.sql(2, "DELETE FROM sales WHERE id = 4");
            cluster.sql(0, "CALL sync('shops')");

            assertThat(cluster.sql(1, "FROM shops ORDER BY shop"))
                    .isEqualTo(cluster.sql(2, "SELECT shop, count(*) FROM sales GROUP BY 1 ORDER BY 1"));
        }
        assertThat(cluster.sql(2, "SELECT sum(if(_op IN ('delete', 'update_before'), -n, n))::INT FROM shops$changes"))
                .containsExactly(List.of(8));
    }

    @Test
    void parametersTravelWithTheirStatementToItsOwner() {
        String query = "SELECT count(*) FROM orders WHERE amount = ? AND list_contains(?, id)";
        List<TypedValue> values = List.of(
                new TypedValue(ColumnType.Scalar.DOUBLE, Double.NaN),
                new TypedValue(new ColumnType.ListOf(ColumnType.Scalar.BIGINT), List.of(1, 2)));
        for (int node : cluster.running()) {
            Statements statements = cluster.node(node).statements();
            assertThat(statements.prepare(query, new Cancellation()).parameters())
                    .startsWith(ColumnType.Scalar.DOUBLE);
            assertThat(SimulatedNode.rowsOf(statements.execute(query, values, new Cancellation())))
                    .containsExactly(List.of(1L));
            try (BatchStream result = statements.execute(
                    "UPDATE orders SET amount = ? WHERE id = 2", values.subList(0, 1), new Cancellation())) {
                assertThat(result.batch().getSchema().getCustomMetadata())
                        .containsEntry(Statements.CHANGED_ROWS_KEY, "1");
            }
        }
    }

    @Test
    void thePastAndTheViewsOfARemoteTableAreReadAtItsOwner() {
        for (String relation : List.of(
                "orders AT (SAVEPOINT => 'three')",
                "orders AT (TIMESTAMP => now())",
                "orders$changes",
                "orders$savepoints",
                "(SELECT shard, owner, next_offset FROM orders$shards)",
                "(SELECT DISTINCT partition FROM orders$files)",
                "(SELECT min(instant) FROM orders$timeline)")) {
            assertThat(besideVisits(relation))
                    .as(relation)
                    .isNotEmpty()
                    .containsExactlyInAnyOrderElementsOf(cluster.sql(cluster.ownerOf(orders), "FROM " + relation));
        }
        assertThat(cluster.sql(cluster.ownerOf(visits), "EXPLAIN FROM visits, orders WHERE orders.id = 1"))
                .anyMatch(row -> row.subList(0, 3).equals(List.of("orders", "shards", 1L)));
    }

    @Test
    void anIndexIsBuiltAndExplainedThroughAnyNode() {
        int stranger = cluster.strangerTo(visits);
        cluster.sql(stranger, "CREATE INDEX by_page ON visits (page)");
        cluster.sql(stranger, "CALL flush('visits')");
        cluster.sql(stranger, "CALL index('visits')");

        int elsewhere = cluster.ownerOf(orders);
        String query = "SELECT amount FROM orders JOIN visits USING (id) WHERE page = 'a'";
        assertThat(cluster.sql(elsewhere, query)).containsExactly(List.of(10.0));
        assertThat(cluster.sql(elsewhere, "EXPLAIN " + query))
                .anyMatch(row -> row.subList(0, 2).equals(List.of("visits", "index")));
        assertThat(cluster.sql(stranger, "SELECT state, rows_indexed > 0 FROM visits$indexes"))
                .containsExactly(List.of("built", true));
    }

    @Test
    void valuesOfEveryTypeCrossNodesUnchanged() {
        cluster.sql(0, """
                CREATE TABLE kinds AS SELECT true a, 1::TINYINT b, 1.5::FLOAT c, 1.25::DECIMAL(30,2) d, '{"x":1}'::JSON e,
                  uuid() f, DATE '0001-01-01' g, TIME '23:59:59.999999' h, TIMESTAMP '9999-12-31 00:00:00' i, now() j,
                  [[1, NULL], []] k, MAP {'k': uuid()} l, {'x': 'a' || chr(0), 'y': [1.5]} m, NULL::VARCHAR n""");
        TableDefinition kinds = cluster.any().catalog().table(TableName.of("kinds"));
        cluster.move(kinds, cluster.groupOf(orders));
        List<List<Object>> atOwner = cluster.sql(cluster.ownerOf(kinds), "FROM kinds");

        assertThat(atOwner).hasSize(1);
        assertThat(cluster.sql(cluster.strangerTo(kinds), "FROM kinds")).isEqualTo(atOwner);
        assertThat(besideVisits(
                        "(FROM kinds WHERE b = 1 AND c = 1.5 AND d > 1 AND g < DATE '2000-01-01' AND j <= now())"))
                .isEqualTo(atOwner);
    }

    @Test
    void writesReadOtherOwnersTables() {
        TableDefinition totals = apartFromOrders(cluster.create("totals", "(id BIGINT PRIMARY KEY, amount DOUBLE)"));
        int stranger = cluster.strangerTo(totals);

        cluster.sql(stranger, "INSERT OVERWRITE totals SELECT id, 0 FROM orders AT (SAVEPOINT => 'three')");
        cluster.sql(stranger, "UPDATE totals SET amount = o.amount FROM orders o WHERE o.id = totals.id");
        cluster.sql(stranger, "DELETE FROM totals USING orders o WHERE o.id = totals.id AND isnan(o.amount)");

        assertThat(cluster.sql(stranger, "FROM totals ORDER BY id"))
                .containsExactly(List.of(1L, 10.0), List.of(3L, 0.0));
    }

    @Test
    void errorsAndCancellationPassThrough() {
        int stranger = cluster.strangerTo(visits);
        assertFails(
                () -> cluster.sql(stranger, "SELECT error('no ' || page) FROM visits"), ErrorCode.QUERY_FAILED, "no ");
        assertFails(
                () -> cluster.sql(stranger, "INSERT INTO absent VALUES (1)"),
                ErrorCode.NOT_FOUND,
                "absent does not exist");

        Cancellation cancellation = new Cancellation();
        try (BatchStream rows = execute(stranger, "SELECT i FROM visits, " + ENDLESS, cancellation)) {
            assertThat(rows.next()).isTrue();
            cancellation.cancel();
            assertFails(rows::next, ErrorCode.CANCELLED, "was cancelled");
        }

        Cancellation ofWrite = new Cancellation();
        CompletableFuture.delayedExecutor(500, TimeUnit.MILLISECONDS).execute(ofWrite::cancel);
        assertFails(
                () -> execute(stranger, "INSERT INTO visits SELECT max(i), 'late' FROM " + ENDLESS, ofWrite),
                ErrorCode.CANCELLED,
                "was cancelled");
        assertThat(cluster.sql(stranger, "SELECT count(*) FROM visits")).containsExactly(List.of(4L));
    }

    @Test
    void aQueryWhoseOwnerStopsFailsAfterRowsAndIsAnsweredByTheNextOwner() {
        int owner = cluster.ownerOf(visits);
        int stranger = cluster.strangerTo(visits);
        try (BatchStream rows = execute(stranger, "SELECT i FROM visits, " + ENDLESS, new Cancellation())) {
            assertThat(rows.next()).isTrue();
            cluster.stop(owner);

            assertFails(() -> SimulatedNode.rowsOf(rows), ErrorCode.UNAVAILABLE, "run it again");
            assertThat(cluster.sql(stranger, "SELECT count(*) FROM visits, orders"))
                    .containsExactly(List.of(8L));
        } finally {
            cluster.start(owner);
        }
        await().atMost(TestCluster.PATIENCE).until(() -> cluster.ownerOf(visits) != cluster.ownerOf(orders));
    }

    /** The relation's rows, in a query that runs at the owner of another table. */
    private static List<List<Object>> besideVisits(String relation) {
        return cluster.sql(cluster.ownerOf(visits), "FROM " + relation + " WHERE EXISTS (FROM visits)");
    }

    private static TableDefinition apartFromOrders(TableDefinition table) {
        if (cluster.groupOf(table) == cluster.groupOf(orders)) {
            cluster.moveOn(table);
        }
        return table;
    }

    private static BatchStream execute(int node, String statement, Cancellation cancellation) {
        return cluster.node(node).statements().execute(statement, cancellation);
    }

    private static void assertFails(Runnable step, ErrorCode code, String message) {
        assertThatThrownBy(step::run).hasMessageContaining(message).hasFieldOrPropertyWithValue("code", code);
    }
}
