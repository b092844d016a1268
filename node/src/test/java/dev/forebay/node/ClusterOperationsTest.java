package dev.forebay.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.forebay.disk.LocalDisk;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.ClusterService;
import dev.forebay.model.service.ClusterStatus;
import dev.forebay.model.service.ClusterStatus.NodeStatus;
import dev.forebay.model.service.ClusterStatus.State;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** One cluster's life, with a writer at work in each step. Node 0 stays up, and is the one that is asked. */
@Tag("slow")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClusterOperationsTest {
    private static final List<String> TABLES = List.of("a", "b", "c");

    @TempDir
    static Path folder;

    private static TestCluster cluster;
    private static List<TableDefinition> tables;
    private static long written;

    private final AtomicBoolean writing = new AtomicBoolean(true);
    private CompletableFuture<Void> writer;

    @BeforeAll
    static void found() {
        cluster = new TestCluster(folder);
        cluster.replaceDeadNodesAfter(Duration.ofSeconds(6));
        cluster.start(0, 1, 2);
        assertThat(service().status().groups())
                .hasSize(3)
                .allMatch(group -> group.replicas().size() == 3 && group.epoch() > 0);
        tables = TABLES.stream()
                .map(name -> cluster.create(
                        name, "(id BIGINT, text VARCHAR) WITH ('shards' = '1', 'flush.interval' = '1h')"))
                .toList();
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @BeforeEach
    void startWriting() {
        writer = CompletableFuture.runAsync(
                () -> {
                    UUID id = UUID.randomUUID();
                    for (long sequence = 0; writing.get(); sequence++, written++) {
                        for (TableDefinition table : tables) {
                            write(table, id, sequence);
                        }
                    }
                },
                task -> new Thread(task).start());
    }

    @AfterEach
    void everyRowIsThereOnce() {
        writing.set(false);
        writer.join();
        for (String table : TABLES) {
            assertThat(patiently(() -> cluster.sql(0, "SELECT count(*), count(DISTINCT id) FROM " + table)))
                    .containsExactly(List.of(written, written));
        }
    }

    @Test
    @Order(1)
    void rebalancingSpreadsBusyTables() {
        TABLES.forEach(table -> service().move(TableName.of(table), cluster.address(1)));
        assertThat(tables).allMatch(table -> cluster.ownerOf(table) == 1);
        awaitThat(() -> {
            service().rebalance();
            return tables.stream().map(cluster::groupOf).distinct().count() > 1;
        });
        assertThatThrownBy(() -> service().move(TableName.of("absent"), cluster.address(1)))
                .hasMessageContaining("Table absent does not exist");
        assertThatThrownBy(() -> service().drain(cluster.address(5), false))
                .hasMessageContaining("The cluster has no node " + cluster.address(5));
    }

    @Test
    @Order(2)
    void aCleanStopHandsOverAndARestartTakesTheGroupBack() {
        service().move(TableName.of("a"), cluster.address(1));
        cluster.node(1).handOver();
        awaitThat(() -> cluster.node(1).owners().all().isEmpty());
        cluster.stop(1);
        cluster.start(1);
        assertThat(cluster.ownerOf(tables.get(0))).isEqualTo(1);
    }

    @Test
    @Order(3)
    void aNewNodeGetsAGroupAndADrainedMasterHoldsNothingUntilThatIsUndone() {
        cluster.start(3);
        assertThat(statusOf(3).replicas()).isPositive();
        service().move(TableName.of("a"), cluster.address(2));
        service().drain(cluster.address(2), false);
        awaitThat(() -> statusOf(2).state() == State.DRAINED);
        awaitThat(() -> cluster.node(2).metrics().stream()
                .noneMatch(metric -> metric.name().equals("forebay_replica_term")));
        assertThat(awaitSettled().warnings()).anyMatch(warning -> warning.startsWith("The masters' log has 2 of 2"));
        assertThatThrownBy(() -> service().move(TableName.of("a"), cluster.address(2)))
                .hasMessageContaining("takes no tables");

        service().drain(cluster.address(2), true);
        awaitThat(() -> awaitSettled().warnings().isEmpty());
        assertThat(awaitSettled().groups()).hasSize(4);
    }

    @Test
    @Order(4)
    void aDeadNodeIsReplaced() {
        service().move(TableName.of("b"), cluster.address(3));
        cluster.stop(3);
        awaitThat(() -> service().status().nodes().size() == 3);
        assertThat(awaitSettled().groups())
                .hasSize(3)
                .allMatch(group -> group.replicas().size() == 3);
    }

    @Test
    @Order(5)
    void aMasterThatLostItsDiskComesBackAsAnotherMember() throws IOException {
        service().move(TableName.of("c"), cluster.address(1));
        String former = statusOf(1).id();
        cluster.stop(1);
        new LocalDisk().delete(cluster.settings(1).data());
        cluster.start(1);
        assertThat(awaitSettled().nodes())
                .hasSize(3)
                .noneMatch(node -> node.id().equals(former));
        awaitThat(() -> service().status().warnings().isEmpty());
        // Its new replicas must now make the majorities.
        cluster.stop(2);
    }

    private static ClusterService service() {
        return cluster.node(0).cluster().orElseThrow();
    }

    private static NodeStatus statusOf(int number) {
        return service().status().nodes().stream()
                .filter(node -> node.address().equals(cluster.address(number).toString()))
                .findFirst()
                .orElseThrow();
    }

    private static ClusterStatus awaitSettled() {
        return await().atMost(TestCluster.PATIENCE)
                .pollInSameThread()
                .until(() -> service().status(), ClusterStatus::settled);
    }

    private static void awaitThat(Callable<Boolean> condition) {
        await().atMost(TestCluster.PATIENCE).pollInSameThread().until(condition);
    }

    private static void write(TableDefinition table, UUID id, long sequence) {
        patiently(() -> {
            cluster.stream(0, table, id, sequence, List.of(SimulatedNode.Change.upsert(written, "x".repeat(200))));
            return true;
        });
    }

    private static <T> T patiently(Callable<T> step) {
        return await().atMost(TestCluster.PATIENCE)
                .pollInSameThread()
                .pollDelay(Duration.ofMillis(10))
                .ignoreExceptionsMatching(
                        failure -> ForebayException.from(failure).isRetriable())
                .until(step, Objects::nonNull);
    }
}
