package dev.forebay.node;

import static dev.forebay.node.SimulatedNode.Change.delete;
import static dev.forebay.node.SimulatedNode.Change.upsert;
import static dev.forebay.node.SimulatedNode.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.service.Start;
import dev.forebay.model.service.Subscription;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SubscriptionsTest {
    private static final Selection IDS = Selection.of("id");
    private static final Duration PATIENT = Duration.ofMinutes(1);

    @TempDir
    Path folder;

    private SimulatedNode node;
    private TableDefinition table;

    @BeforeEach
    void start() {
        node = new SimulatedNode(folder, 1, SimulatedNode.ROOMY);
        table = node.create("t", "(id INT PRIMARY KEY, v VARCHAR) WITH ('shards' = '2', 'changelog.retention' = '1h')");
    }

    @AfterEach
    void nothingLeaks() {
        node.close();
    }

    @Test
    void aSavedPositionResumesAcrossSealingAndARestartWithNoGapOrRepeat() {
        node.write(table, upsert(1, "a"), upsert(2, "b"));
        Position saved;
        try (Subscription changes = node.subscribe(table, Start.Named.EARLIEST, IDS, false)) {
            assertThat(SimulatedNode.drain(changes)).hasSize(2);
            saved = changes.position().orElseThrow();
        }
        node.write(table, upsert(3, "c"), upsert(4, "d"));
        node.node().checkpoint();
        node.write(table, upsert(5, "e"));
        node.crashAndRestart();

        assertThat(node.changes(table, Start.parse(saved.toString()), IDS))
                .containsExactlyInAnyOrder(row(3), row(4), row(5));
    }

    @Test
    void aWaitingReaderIsWokenByACommitAndByADrop() {
        try (Subscription changes = node.subscribe(table, Start.Named.LATEST, IDS, true)) {
            CompletableFuture<Subscription.Poll> first = CompletableFuture.supplyAsync(() -> changes.poll(PATIENT));
            node.write(table, upsert(1, "a"));
            assertThat(first.join()).isEqualTo(Subscription.Poll.BATCH);

            CompletableFuture<Subscription.Poll> second = CompletableFuture.supplyAsync(() -> changes.poll(PATIENT));
            node.sql("DROP TABLE t");
            assertThatThrownBy(second::join).hasMessageContaining("Table t was dropped");
        }
    }

    @Test
    void aTimeFindsItsChangeInMemoryAndInsideASegmentsBlock() {
        List<Instant> times = new ArrayList<>();
        for (int id = 0; id < 9; id++) {
            node.advanceClock(Duration.ofSeconds(10));
            times.add(node.now());
            node.write(table, upsert(id, "v"));
            if (id == 2 || id == 6) {
                node.sql("CALL flush('t')");
                node.node().checkpoint();
            }
        }

        for (int first = 0; first < 9; first++) {
            assertThat(node.changes(table, new Start.Since(times.get(first)), IDS))
                    .containsExactlyInAnyOrderElementsOf(
                            IntStream.range(first, 9).mapToObj(id -> row(id)).toList());
        }
    }

    @Test
    void aTimeInTheFutureWaitsForIt() {
        Start later = new Start.Since(node.now().plusSeconds(60));
        try (Subscription changes = node.subscribe(table, later, IDS, true)) {
            node.write(table, upsert(1, "early"));
            assertThat(changes.poll(PATIENT)).isEqualTo(Subscription.Poll.IDLE);
            assertThat(changes.position())
                    .as("resuming by position would give earlier changes")
                    .isEmpty();
            node.write(table, upsert(3, "early"));
            node.advanceClock(Duration.ofSeconds(61));
            node.write(table, upsert(2, "due"));

            assertThat(changes.poll(PATIENT)).isEqualTo(Subscription.Poll.BATCH);
            assertThat(SimulatedNode.rowsOf(changes.batch())).containsExactly(row(2));
        }
    }

    @Test
    void aFilterOnAValueLetsDeletesThroughAndOneOnTheKeyDoesNot() {
        node.write(table, upsert(1, "a"), upsert(2, "b"), delete(1), delete(2));
        Selection selection = Selection.of("_op", "id");

        assertThat(node.changes(table, Start.Named.EARLIEST, selection.where(Filter.equal("v", "a"))))
                .containsExactlyInAnyOrder(row("upsert", 1), row("delete", 1), row("delete", 2));
        assertThat(node.changes(table, Start.Named.EARLIEST, selection.where(Filter.equal("id", 2))))
                .containsExactly(row("upsert", 2), row("delete", 2));
        assertThat(node.changes(table, Start.Named.EARLIEST, selection.where(Filter.equal("_offset", 0))))
                .containsExactlyInAnyOrder(row("upsert", 1), row("upsert", 2));
    }

    @Test
    void retentionKeepsUnflushedChangesAndThenNamesTheEarliestPosition() throws IOException {
        node.write(table, upsert(1, "a"), upsert(2, "b"));
        Instant old = node.now().minusSeconds(60);
        node.node().checkpoint();
        node.disk().setFull(true);
        node.advanceClock(Duration.ofHours(2));
        assertThatThrownBy(() -> node.node().checkpoint()).hasMessageContaining("full");
        assertThat(node.changes(table, Start.Named.EARLIEST, IDS)).hasSize(2);

        node.disk().setFull(false);
        node.sql("CALL flush('t')");
        await().untilAsserted(() -> assertThat(segments()).isEmpty());
        node.write(table, upsert(3, "c"));
        node.crashAndRestart();

        assertThat(node.changes(table, Start.Named.EARLIEST, IDS)).containsExactly(row(3));
        assertThat(node.count("t")).isEqualTo(3);
        for (Start expired : List.of(new Start.At(Position.origin(table)), new Start.Since(old))) {
            assertThatThrownBy(() -> node.changes(table, expired, IDS))
                    .hasMessageContaining(
                            "past its changelog.retention; the earliest position is p" + table.id() + ":1,1");
        }
    }

    @Test
    void anExpiryMakesNoNewSegment() {
        for (int id = 0; id < 2; id++) {
            node.write(table, upsert(id, "a"));
            node.sql("CALL flush('t')");
            node.node().checkpoint();
            node.advanceClock(Duration.ofMinutes(2));
        }
        node.advanceClock(Duration.ofMinutes(55));
        node.write(node.create("other", "(n INT)"), upsert(1));

        for (long left : new long[] {1, 0}) {
            node.advanceClock(Duration.ofMinutes(2));
            await().until(() -> node.count("\"t$changes\"") == left);
        }
        assertThat(node.count("\"other$shards\" WHERE sealed_offset > 0")).isZero();

        node.advanceClock(Duration.ofMinutes(10));
        await().untilAsserted(() -> assertThat(segments()).hasSize(1));
    }

    @Test
    void aPositionOfAnotherTableOrPastTheEndIsRefused() {
        Position foreign = Position.of(new TableId(999), 0, 0);

        assertThatThrownBy(() -> node.changes(table, new Start.At(foreign), IDS))
                .hasMessageContaining("belongs to another table");
        assertThatThrownBy(() -> node.changes(table, new Start.At(Position.of(table.id(), 5, 0)), IDS))
                .hasMessageContaining("is past");
    }

    @Test
    void aDamagedSegmentIsNamedAndNeverRead() throws IOException {
        node.write(table, upsert(1, "a"));
        node.sql("CALL flush('t')");
        node.node().checkpoint();
        Path segment = segments().get(0);
        byte[] bytes = Files.readAllBytes(segment);
        bytes[60] ^= 1;
        Files.write(segment, bytes);

        assertThatThrownBy(() -> node.changes(table, Start.Named.EARLIEST, IDS))
                .hasMessageContaining(segment + " is damaged");
    }

    private List<Path> segments() throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(file -> file.toString().endsWith(".changes")).toList();
        } catch (UncheckedIOException removedMeanwhile) {
            return segments();
        }
    }
}
