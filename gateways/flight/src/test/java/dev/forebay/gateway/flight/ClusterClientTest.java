package dev.forebay.gateway.flight;

import static dev.forebay.gateway.flight.TestServer.awaitTrue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.client.Delivery;
import dev.forebay.client.DirectWrite;
import dev.forebay.client.FolderAccess;
import dev.forebay.client.ForebayClient;
import dev.forebay.client.Row;
import dev.forebay.client.TableWriter;
import dev.forebay.client.split.FileAccess;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.direct.Effect;
import dev.forebay.model.direct.StagedFile;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.plan.ReadPlan;
import dev.forebay.model.plan.ReadRequest;
import dev.forebay.model.plan.Split;
import dev.forebay.model.service.Start;
import dev.forebay.model.service.Subscription;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.node.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The Java client before three nodes, each of whose Flight ports is a {@link Doorway}. */
class ClusterClientTest {
    private static final String LOG = "(n BIGINT, pad VARCHAR) WITH ('shards' = '1')";
    private static final String PAD = "x".repeat(200_000);

    private static final FlightGateway[] GATEWAYS = new FlightGateway[3];
    private static final Doorway[] DOORWAYS = new Doorway[3];
    private static TestCluster cluster;

    private long written;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        cluster = TestCluster.ofThree(folder);
        for (int node : cluster.running()) {
            GATEWAYS[node] = FlightGateway.start(cluster.node(node), TestServer.HOST, 0);
            openDoorway(node);
        }
    }

    @AfterAll
    static void stop() throws IOException {
        for (int node : cluster.running()) {
            DOORWAYS[node].close();
            GATEWAYS[node].close();
        }
        cluster.close();
    }

    @Test
    void aWriterAndASubscriberFollowTheirTableAwayFromTheOnlyNodeTheyWereGiven() throws IOException {
        TableDefinition table = cluster.create("followed", LOG);
        int first = cluster.ownerOf(table);
        try (ForebayClient client = ForebayClient.connect(urlOf(first));
                TableWriter writer = client.writer("followed");
                Subscription changes = client.subscribe("followed", Start.Named.EARLIEST, Selection.of("n"))) {
            List<Long> seen = new ArrayList<>();
            writeSome(writer);
            cluster.moveOn(table);
            awaitDirect(writer, table);
            follow(changes, seen);

            int paused = cluster.ownerOf(table);
            DOORWAYS[paused].pause();
            writeSome(writer);
            writer.flush();
            follow(changes, seen);
            DOORWAYS[paused].resume();
            awaitDirect(writer, table);

            int stopped = cluster.ownerOf(table);
            writeSome(writer);
            stopNode(stopped);
            writeSome(writer);
            writer.flush();
            follow(changes, seen);

            assertThat(seen).isEqualTo(LongStream.range(0, written).boxed().toList());
            assertThat(client.query("SELECT count(*) FROM followed")
                            .toList()
                            .get(0)
                            .values())
                    .containsExactly(written);
            startNode(stopped);
        }
    }

    @Test
    void aDirectWriteOutlastsAMoveOfItsTable() {
        TableDefinition table = cluster.create("direct", "(n BIGINT, day DATE) PARTITIONED BY (day)");
        LocalDate day = LocalDate.of(2024, 5, 1);
        try (ForebayClient client = ForebayClient.connect(urlOf(cluster.strangerTo(table)))) {
            client.execute("INSERT INTO direct VALUES (0, '2024-05-01'), (1, '2024-05-02')");
            DirectWrite write = client.directWrites().begin(table);
            List<StagedFile> files = new ArrayList<>();
            for (FolderAccess access : List.<FolderAccess>of(location -> Optional.empty(), FolderAccess.LOCAL)) {
                files.addAll(DirectRows.write(
                        client, write, access, List.of(new DirectRows.Change(List.of(files.size() + 2L, day), false))));
            }
            Effect effect = new Effect.ReplaceMatching(List.of(Filter.equal("day", day)), write.position());
            for (int attempt = 0; attempt < 2; attempt++) {
                cluster.moveOn(table);
                client.directWrites().commit(write, files, effect);
            }

            assertThat(client.query("SELECT n FROM direct ORDER BY n").toList())
                    .extracting(row -> row.values().get(0))
                    .containsExactly(1L, 2L, 3L);
        }
    }

    @Test
    void aClientThatCannotReachTheOwnerWorksThroughAnyNodeOnItsList() throws IOException {
        TableDefinition table = cluster.create("walled", "(n BIGINT, pad VARCHAR, PRIMARY KEY (n))");
        int owner = cluster.ownerOf(table);
        DOORWAYS[owner].close();
        try (ForebayClient client = ForebayClient.connect(urlOf(owner) + ", " + urlOf(cluster.strangerTo(table)))) {
            client.execute("INSERT INTO walled VALUES (-1, 'sql')");
            try (TableWriter writer = client.writer("walled", Delivery.AT_LEAST_ONCE)) {
                writeSome(writer);
            }

            assertThat(client.get("walled", -1L).orElseThrow().values()).containsExactly(-1L, "sql");
            assertThat(client.scan("walled", Selection.ALL).toList()).hasSize((int) written + 1);
            assertThat(client.allocator().getAllocatedMemory()).isZero();
        } finally {
            openDoorway(owner);
        }
    }

    @Test
    void aPlanIsMadeAndReadThroughAStrangerAndOutlivesAMove() throws IOException {
        TableDefinition table =
                cluster.create("planned", "(n BIGINT PRIMARY KEY, day DATE, d DOUBLE) WITH ('flush.interval' = '1d')");
        int owner = cluster.ownerOf(table);
        DOORWAYS[owner].close();
        try (ForebayClient client = ForebayClient.connect(urlOf(cluster.strangerTo(table)))) {
            client.execute("INSERT INTO planned SELECT i, DATE '2024-01-01' + i::INT, i FROM range(50) AS r(i)");
            client.execute("CALL flush('planned')");
            client.execute("DELETE FROM planned WHERE n % 3 = 0");
            PlannedRows rows = new PlannedRows(client);
            List<Filter> filters = List.of(
                    Filter.of("day", Filter.Operator.GREATER, "2024-01-10"),
                    Filter.of("d", Filter.Operator.LESS, Double.NaN));
            List<String> expected = rows.of("SELECT * FROM planned WHERE n > 9");
            ReadPlan plan = client.plans()
                    .plan(ReadRequest.snapshot(table).where(filters).at(new ReadRequest.AtTime(Instant.now())));
            assertThat(client.plans().renew(plan.lease())).isTrue();
            assertThat(client.plans().statistics(table, filters).rows()).isEqualTo(67);
            assertThat(rows.of(plan, PlannedRows.NO_STORAGE)).containsExactlyInAnyOrderElementsOf(expected);
            rows.assertSame(
                    ReadRequest.changes(table, Start.Named.EARLIEST, new Start.At(plan.position())),
                    "FROM planned$changes");

            cluster.moveOn(table);
            client.execute("TRUNCATE planned");
            assertThat(client.plans().renew(plan.lease())).isFalse();
            assertThat(rows.of(plan, PlannedRows.NO_STORAGE)).containsExactlyInAnyOrderElementsOf(expected);
        } finally {
            openDoorway(owner);
        }
    }

    @Test
    void aSplitGoesOnWhereItWasWhenItsOwnerFails() throws IOException {
        TableDefinition table =
                cluster.create("resumed", "(n BIGINT, pad VARCHAR) WITH ('shards' = '1', 'flush.interval' = '1d')");
        int owner = cluster.ownerOf(table);
        try (ForebayClient client = ForebayClient.connect(urlOf(owner) + ", " + urlOf(cluster.strangerTo(table)))) {
            // More than a connection's buffers hold.
            for (int from = 0; from < 120; from += 5) {
                client.execute("INSERT INTO resumed SELECT i, repeat('x', 200000) FROM range(%d, %d) AS r(i)"
                        .formatted(from, from + 5));
            }
            Split split =
                    client.plans().plan(ReadRequest.snapshot(table)).splits().get(0);
            List<Object> read = new ArrayList<>();
            try (BatchStream rows = client.plans().read(split, FileAccess.LOCAL)) {
                while (rows.next()) {
                    if (read.isEmpty()) {
                        stopNode(owner);
                    }
                    Row.listOf(rows.batch())
                            .forEach(row -> read.add(row.values().get(0)));
                }
            } finally {
                startNode(owner);
            }

            assertThat(read).isEqualTo(LongStream.range(0, 120).boxed().toList());
            assertThat(client.allocator().getAllocatedMemory()).isZero();
        }
    }

    private static void stopNode(int node) throws IOException {
        DOORWAYS[node].close();
        GATEWAYS[node].close();
        cluster.stop(node);
    }

    private static void startNode(int node) throws IOException {
        cluster.start(node);
        GATEWAYS[node] = FlightGateway.start(cluster.node(node), TestServer.HOST, 0);
        openDoorway(node);
    }

    private void writeSome(TableWriter writer) {
        for (int row = 0; row < 500; row++) {
            writer.upsert(written++, "");
        }
    }

    /** Until a large row enters by the owner's own port. */
    private void awaitDirect(TableWriter writer, TableDefinition table) {
        awaitTrue(() -> {
            AtomicLong bytes = DOORWAYS[cluster.ownerOf(table)].bytesIn;
            long before = bytes.get();
            writer.upsert(written++, PAD).join();
            return bytes.get() - before >= PAD.length();
        });
    }

    private void follow(Subscription changes, List<Long> seen) {
        awaitTrue(() -> {
            while (changes.poll(Duration.ofMillis(50)) == Subscription.Poll.BATCH) {
                Row.listOf(changes.batch())
                        .forEach(row -> seen.add((Long) row.values().get(0)));
            }
            return seen.size() >= written;
        });
    }

    private static void openDoorway(int node) throws IOException {
        DOORWAYS[node] = new Doorway(cluster.address(node).flightPort(), GATEWAYS[node].port());
    }

    private static String urlOf(int node) {
        return "http://" + cluster.address(node);
    }

    @Test
    void writersAtEveryNodeAddTheirFieldsAtOnce() {
        cluster.create("growing", "(n BIGINT, half AS n // 2, text AS 'n' || n) WITH ('unknown-fields' = 'add')");
        IntStream.range(0, 3)
                .mapToObj(node -> CompletableFuture.runAsync(
                        () -> {
                            try (ForebayClient client = ForebayClient.connect(urlOf(node));
                                    TableWriter writer = client.writer("growing")) {
                                writer.upsertNamed(Map.of("n", 4, "shared", 1, "own" + node, true));
                            }
                        },
                        task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
        try (ForebayClient client = ForebayClient.connect(urlOf(0))) {
            assertThat(client.query(
                                    "SELECT concat(sum(half), min(text), sum(shared), count(own0), count(own1), count(own2)) FROM growing")
                            .toList()
                            .get(0)
                            .values())
                    .containsExactly("6n43111");
        }
    }
}
