package dev.forebay.lake;

import static dev.forebay.lake.Change.delete;
import static dev.forebay.lake.Change.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.model.service.Savepoint;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Earlier states stay readable for as long as they are promised, and then leave nothing behind. */
class HistoryTest {
    private TestLake test;
    private TestEdits edits;
    private TableDefinition table;

    @BeforeEach
    void open(@TempDir Path folder) {
        test = new TestLake(folder);
        edits = new TestEdits(test);
        table = test.create(
                Tables.ordered("t").key("id", "v").partitionedBy("v").option("buckets", "1"));
    }

    @AfterEach
    void close() throws Exception {
        test.close();
    }

    @Test
    void everyFlushedStateComesBackAfterRewritesArchivingAndARestart() {
        Map<Position, List<List<Object>>> seen = new LinkedHashMap<>();
        List<Runnable> steps = List.of(
                () -> test.flush(table, row(1, "p", 5), row(2, "p", 5), row(3, "q", 1)),
                () -> test.flush(table, delete(1, "p", 6)),
                () -> test.compact(table),
                () -> test.flush(table, row(2, "p", 7), row(5, "p", 7)),
                () -> test.rescale(table, 4),
                () -> test.flush(table, List.of(edits.forgetting(table, "v=p")), List.of(row(1, "p", 0))));
        for (Runnable step : steps) {
            step.run();
            seen.put(test.flushed(table), test.rows(table));
        }
        IntStream.range(0, 61).forEach(i -> test.flush(table));
        hudi().clean();
        test.restart();

        assertThat(test.rows(table)).containsExactlyInAnyOrder(List.of(1, "p", 0), List.of(3, "q", 1));
        seen.forEach((position, rows) -> assertThat(rowsAt(position)).containsExactlyInAnyOrderElementsOf(rows));
    }

    @Test
    void aSavepointOutlivesTheRetentionUntilItIsDropped() {
        test.flush(table, row(1, "p", 1));
        Position saved = hudi().savepoint("a/b").position();
        List<DataFile> files = test.files(table);
        assertThat(hudi().timeline()).anyMatch(entry -> entry.action().equals("savepoint"));
        assertThatThrownBy(() -> hudi().savepoint("a/b")).hasMessageContaining("has a savepoint 'a/b' already");
        test.flush(table, row(1, "p", 2));
        Position unsaved = test.flushed(table);
        test.flush(table, row(1, "p", 3));
        test.compact(table);
        cleanLater();
        test.restart();

        assertThat(hudi().savepoints()).map(Savepoint::name).containsExactly("a/b");
        assertThat(rowsAt(unsaved)).isEqualTo(rowsAt(saved)).containsExactly(List.of(1, "p", 1));
        assertThatThrownBy(() -> hudi().eraseHistory(Duration.ZERO)).hasMessageContaining("its savepoint 'a/b'");

        hudi().dropSavepoint("a/b");
        hudi().clean();
        assertThat(Path.of(hudi().location(), files.get(0).path())).doesNotExist();
        assertThat(rowsAt(saved)).isEmpty();
        assertThatThrownBy(() -> hudi().dropSavepoint("a/b")).hasMessageContaining("has no savepoint 'a/b'");
    }

    @Test
    void filesThatASavepointKeptAreNotLostSightOfWhileTheyAreRead() {
        test.flush(table, row(1, "p", 1));
        hudi().savepoint("first");
        test.flush(table, row(1, "p", 2));
        test.compact(table);
        Position second = hudi().savepoint("second").position();
        test.flush(table, row(1, "p", 3));
        test.compact(table);
        cleanLater();
        try (LakeSnapshot reading = hudi().pinBefore(second).orElseThrow()) {
            hudi().dropSavepoint("first");
            hudi().clean();
            assertThat(reading.files()).allMatch(file -> Files.exists(Path.of(hudi().location(), file.path())));
        }
        hudi().dropSavepoint("second");
        hudi().eraseHistory(Duration.ZERO);
        assertThat(dataFiles()).containsExactly(test.files(table).get(0).path());
    }

    @Test
    void aReplacedGroupStaysHiddenWhileASavepointKeepsOneOfItsFiles() {
        table = test.create(Tables.named("log").column("id", ColumnType.Scalar.INTEGER));
        test.flush(table, row(1));
        hudi().savepoint("kept");
        DataFile ours = test.files(table).get(0);
        DataFile theirs =
                new DataFile("", ours.fileId(), ours.fileId() + "_1-2-3_20250101000000002.parquet", false, 1, 0, 1, 0);
        test.flush(table, List.of(new LakeEdit(1, Set.of(), List.of(ours, theirs), List.of(), null)), List.of());
        IntStream.range(0, 61).forEach(i -> test.flush(table));
        hudi().clean();
        List<String> withLid = dataFiles();
        assertThat(withLid).hasSize(2).contains(ours.path());

        cleanLater();
        assertThat(dataFiles()).hasSameElementsAs(withLid);
        hudi().dropSavepoint("kept");
        hudi().clean();
        assertThat(dataFiles()).isEmpty();
    }

    @Test
    void erasingWaitsForReadsAndLeavesOnlyLiveFiles() {
        test.flush(table, row(1, "p", 1), row(2, "p", 1));
        test.flush(table, delete(1, "p", 2));
        Rewrite compaction = hudi().planRewrite(Rewrite.Scope.ALL).orElseThrow();
        test.stage(table, compaction);
        try (LakeSnapshot reading = hudi().pin()) {
            test.finish(table, compaction);
            assertThatThrownBy(() -> hudi().eraseHistory(Duration.ZERO))
                    .hasMessageContaining("still needs replaced files");
            assertThat(reading.files()).allMatch(file -> Files.exists(Path.of(hudi().location(), file.path())));
        }
        hudi().eraseHistory(Duration.ZERO);

        assertThat(dataFiles()).containsExactly(test.files(table).get(0).path());
        assertThat(TestLake.namesUnder(test.cache)).isEmpty();
    }

    @Test
    void aForgottenPartitionGoesWithItsFolderAndItsBucketCount() {
        test.flush(table, row(1, "p", 9), row(1, "q", 9));
        test.finish(table, hudi().planRescale(2, Optional.of("v=p")).orElseThrow());
        test.flush(table, List.of(edits.forgetting(table, "v=p")), List.of());
        cleanLater();
        test.restart();

        assertThat(Path.of(hudi().location(), "v=p")).doesNotExist();
        assertThat(hudi().buckets(hudi().beginFlush(List.of()), List.of("p"))).isEqualTo(1);
        test.flush(table, row(1, "p", 1));
        assertThat(test.rows(table)).containsExactlyInAnyOrder(List.of(1, "p", 1), List.of(1, "q", 9));
    }

    @Test
    void aStagedFileStaysUntilAFlushIsADayPastIt() {
        table = test.create(Tables.named("log").column("id", ColumnType.Scalar.INTEGER));
        test.flush(table, row(1), row(2));
        LakeEdit unlogged = edits.removing(table, 1);
        test.advance(Duration.ofDays(2));
        hudi().clean();
        try (LakeSnapshot snapshot = hudi().pin()) {
            snapshot.check(unlogged);
            test.flush(table);
            hudi().clean();
            assertThatThrownBy(() -> snapshot.check(unlogged)).hasMessageContaining("was removed");
        }
    }

    @Test
    void aPartitionExpiresOnceAllOfItsDayIsPastTheTtl() {
        table = test.create(Tables.named("days")
                .column("id", ColumnType.Scalar.INTEGER)
                .column("d", ColumnType.Scalar.DATE)
                .partitionedBy("d")
                .option("ttl", "1d"));
        test.flush(table, row(1, LocalDate.of(2025, 1, 1)), row(2, LocalDate.of(2025, 1, 2)), row(3, null));
        try (LakeSnapshot snapshot = hudi().pin()) {
            assertThat(snapshot.expiredPartitions(Instant.parse("2025-01-02T23:59:59Z")))
                    .isEmpty();
            assertThat(snapshot.expiredPartitions(Instant.parse("2025-01-03T00:00:00Z")))
                    .containsExactly("d=2025-01-01");
        }
    }

    private LakeTable hudi() {
        return test.lake.table(table);
    }

    private List<String> dataFiles() {
        return TestLake.namesUnder(Path.of(hudi().location())).stream()
                .filter(name -> (name.endsWith(".parquet") || name.contains(".log.")) && !name.contains("timeline"))
                .toList();
    }

    private void cleanLater() {
        test.advance(Duration.ofHours(2));
        hudi().clean();
    }

    private List<List<Object>> rowsAt(Position position) {
        try (LakeSnapshot snapshot = hudi().pinBefore(position).orElseThrow();
                LakeScan scan = snapshot.scan(List.of())) {
            return test.rows(table, scan, table.columns(), List.of());
        }
    }
}
