package dev.forebay.gateway.flight;

import static dev.forebay.gateway.flight.TestServer.assertFails;
import static dev.forebay.gateway.flight.TestServer.awaitTrue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.client.DirectWrite;
import dev.forebay.client.FolderAccess;
import dev.forebay.client.ForebayClient;
import dev.forebay.client.TableWriter;
import dev.forebay.model.direct.Effect;
import dev.forebay.model.direct.StagedFile;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.service.AtomicWrite;
import dev.forebay.model.table.TableDefinition;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Watermarks, repeats, quotas and sessions, as the Java client meets them. */
class StreamsTest {
    private static final Instant START = Instant.parse("2020-01-01T00:00:00Z");

    @RegisterExtension
    static final TestServer SERVER = new TestServer();

    private final ForebayClient client = SERVER.client();

    @Test
    void aWritersHeartbeatFollowsItsRows() {
        client.execute("CREATE TABLE \"it's\" (seen TIMESTAMPTZ) WITH ('event-time' = 'seen')");
        try (TableWriter writer = client.writer("it's")) {
            writer.upsert(Instant.parse("2020-01-01T10:20:00Z"));
            writer.heartbeat(Instant.parse("2020-01-01T11:00:00Z"));

            assertFails(
                            ErrorCode.INVALID_ARGUMENT,
                            () -> writer.heartbeat(Instant.now().plus(Duration.ofDays(1))))
                    .hasMessageContaining("event-time.ahead");
            writer.upsert(Instant.parse("2020-01-01T11:20:00Z"));
        }

        assertThat(SERVER.rows("SELECT hour(watermark), minute(watermark), late_rows FROM \"it's$watermarks\""))
                .containsExactly(List.of(11L, 0L, 0L));
    }

    @Test
    void aDirectWriteMovesTheWatermarkWhetherItsFilesAreKeptOrCopied() {
        TableDefinition table = create("timed", "'event-time' = 'seen'");
        commitDirectly(table, rows(10, 20, 1));
        commitDirectly(table, rows(0, 2000, 10_000));

        assertThat(SERVER.rows("SELECT watermark, late_rows FROM \"timed$watermarks\""))
                .containsExactly(List.of(START.plusSeconds(1999), 19L));
    }

    @Test
    void aDirectWriteLosesItsRepeats() {
        TableDefinition table = create("once", "'dedup.key' = 'id', 'dedup.window' = '1h'");
        commitDirectly(table, rows(0, 10, 1));
        commitDirectly(table, rows(5, 20, 1), rows(15, 30, 1));
        commitDirectly(table, rows(0, 30, 1));

        assertThat(SERVER.rows("SELECT count(*), count(DISTINCT id) FROM once")).containsExactly(List.of(30L, 30L));
    }

    @Test
    void aWriterPastItsQuotaIsHeldBackAndToldWhileOthersGoOn() {
        TableDefinition table = create("limited", "'quota.client.rows' = '100'");
        String sessions = "SELECT tables[1], rows_written FROM system.sessions WHERE client = 'flood'";
        try (ForebayClient flood = ForebayClient.connect(SERVER.url(), TestServer.PATIENCE, "flood");
                TableWriter writer = flood.writer("limited");
                VectorSchemaRoot batch = DirectRows.batch(flood, table, rows(0, 3000, 1))) {
            writer.write(batch).join();
            CompletableFuture<Void> held = writer.write(batch);
            awaitTrue(() -> SERVER.count("system.sessions WHERE throttled_ms > 0") == 1);
            try (TableWriter other = client.writer("limited")) {
                other.upsert(0, START, null).join();
                assertThat(other.throttled()).isZero();
            }
            assertThat(SERVER.rows(sessions)).containsExactly(List.of("limited", 3000L));
            assertThat(held).isNotDone();

            client.execute("ALTER TABLE limited SET ('quota.client.flood.rows' = 'none')");
            held.join();
            assertThat(writer.throttled()).isPositive();
        }
        awaitTrue(() -> SERVER.rows(sessions).isEmpty());
    }

    @Test
    void aLoadThatHasBegunIsSlowedAndTheNextIsRefusedAtOnce() {
        TableDefinition table = create("trickle", "'quota.rows' = '1'");
        try (VectorSchemaRoot batch = DirectRows.batch(client, table, rows(0, 1000, 1));
                ForebayClient loader = ForebayClient.connect(SERVER.url(), TestServer.PATIENCE, "loader");
                AtomicWrite begun = loader.beginWrite("trickle");
                AtomicWrite next = client.beginWrite("trickle")) {
            begun.add(batch);
            begun.add(batch);
            awaitTrue(() -> SERVER.count("system.sessions WHERE client = 'loader' AND throttled_ms > 0") == 1);
            assertFails(ErrorCode.OVERLOADED, () -> {
                        next.add(batch);
                        next.commit();
                    })
                    .hasMessageContaining("Table trickle is past its quota, of 1 rows a second");
            assertFails(ErrorCode.OVERLOADED, () -> client.execute("INSERT INTO trickle (id) VALUES (1)"))
                    .hasMessageContaining("Table trickle is past its quota");
            client.execute("ALTER TABLE trickle RESET ('quota.rows')");
            begun.commit();
        }
        assertThat(SERVER.count("trickle")).isEqualTo(2000);
    }

    @Test
    void aWritersBatchHoldsAtMostASecondOfItsQuota() {
        create("steady", "'quota.rows' = '5k', 'quota.client.rows' = '100'");
        try (TableWriter writer = client.writer("steady")) {
            client.execute("ALTER TABLE steady RESET ('quota.client.rows')");
            IntStream.range(0, 3000).forEach(id -> writer.upsert(id, START, null));
        }
        assertThat(SERVER.rows("SELECT max(n) <= 100, sum(n)::INT"
                        + " FROM (SELECT count(*) n FROM \"steady$changes\" GROUP BY _commit)"))
                .containsExactly(List.of(true, 3000));
    }

    private TableDefinition create(String name, String options) {
        client.execute("CREATE TABLE %s (id INT, seen TIMESTAMPTZ, load BLOB) WITH ('shards' = '1', %s)"
                .formatted(name, options));
        return client.table(name);
    }

    @SafeVarargs
    private void commitDirectly(TableDefinition table, List<DirectRows.Change>... tasks) {
        DirectWrite write = client.directWrites().begin(table);
        List<StagedFile> files = new ArrayList<>();
        for (List<DirectRows.Change> rows : tasks) {
            files.addAll(DirectRows.write(client, write, FolderAccess.LOCAL, rows));
        }
        client.directWrites().commit(write, files, new Effect.Add());
    }

    /** Each has its number as its id and its second, and bytes that do not compress. */
    private static List<DirectRows.Change> rows(int from, int to, int bytes) {
        Random random = new Random(from);
        return IntStream.range(from, to)
                .mapToObj(id -> {
                    byte[] load = new byte[bytes];
                    random.nextBytes(load);
                    return new DirectRows.Change(List.of(id, START.plusSeconds(id), load), false);
                })
                .toList();
    }
}
