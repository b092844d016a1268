package dev.forebay.lake;

import static dev.forebay.lake.Change.delete;
import static dev.forebay.lake.Change.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.model.service.Cancellation;
import dev.forebay.model.table.TableDefinition;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UpkeepTest {
    @TempDir
    Path folder;

    private TestLake test;
    private TableDefinition table;
    private LakeTable hudi;

    @BeforeEach
    void open() {
        test = new TestLake(folder, 1, 0);
        table = test.create(Tables.ordered("t").option("buckets", "1").option("tombstone.retention", "1d"));
        hudi = test.lake.table(table);
    }

    @AfterEach
    void close() throws Exception {
        test.close();
    }

    @Test
    void aTombstoneKeepsLateRowsOutOfTheFilesUntilItExpires() {
        test.flush(table, row(1, "a", 10), delete(1, null, 20));
        Rewrite compaction = hudi.planRewrite(Rewrite.Scope.ALL).orElseThrow();
        test.flush(table, row(1, "while pending", 15));
        test.finish(table, compaction);
        test.flush(table, row(1, "after", 19));
        assertThat(test.files(table))
                .singleElement()
                .extracting(DataFile::isLog, DataFile::rows, DataFile::deletes)
                .containsExactly(false, 0L, 1L);

        test.advance(Duration.ofHours(23));
        test.flush(table, row(2, "b", 1));
        test.compact(table);
        assertThat(test.rows(table, row(1, "late", 15))).containsExactly(List.of(2, "b", 1));

        test.advance(Duration.ofHours(2));
        test.flush(table, delete(2, null, 1));
        test.compact(table);
        assertThat(test.rows(table, row(1, "late", 15), row(2, "late", 0))).containsExactly(List.of(1, "late", 15));
    }

    @Test
    void aGroupWithAnUnfinishedFlushIsNotCompacted() {
        test.flush(table, delete(1, null, 20));
        String instant = hudi.beginFlush(List.of());
        List<DataFile> files = test.write(table, instant, List.of(row(1, "late", 15)));

        assertThatThrownBy(() -> hudi.planRewrite(Rewrite.Scope.ALL)).hasMessageContaining("a flush is unfinished");
        hudi.completeFlush(instant, files, test.flushedPlus(table, 1));
        assertThat(hudi.planRewrite(Rewrite.Scope.ALL)).isPresent();
    }

    @Test
    void aCancelledCompactionStaysPlanned() {
        test.flush(table, row(1, "a", 1));
        Rewrite compaction = hudi.planRewrite(Rewrite.Scope.ALL).orElseThrow();
        Cancellation cancellation = new Cancellation();
        cancellation.cancel();

        assertThatThrownBy(() -> hudi.runTask(compaction.tasks().get(0), cancellation))
                .hasMessageContaining("was cancelled");
        assertThat(hudi.planRewrite(Rewrite.Scope.DUE)).contains(compaction);
    }

    @Test
    void backgroundCompactionWaitsUntilTheLogsAreWorthIt() {
        test.flush(table, row(1, "a", 1));
        assertThat(hudi.planRewrite(Rewrite.Scope.DUE)).isEmpty();
        test.advance(Duration.ofMinutes(6));
        assertThat(hudi.planRewrite(Rewrite.Scope.DUE)).isPresent();
    }

    @Test
    void replacedFilesStayForOutsideReadersAndForScans() {
        test.flush(table, row(1, "old", 1));
        Path log = Path.of(hudi.location(), test.files(table).get(0).path());
        LakeScan scan;
        try (LakeSnapshot snapshot = hudi.pin()) {
            scan = snapshot.scan(List.of());
        }
        test.flush(table, row(1, "new", 2));
        test.compact(table);
        test.advance(Duration.ofHours(2));
        test.flush(table, row(2, "b", 1));
        Path recentLog = Path.of(hudi.location(), test.files(table).get(1).path());
        test.compact(table);

        hudi.clean();
        assertThat(test.rows(table, scan, table.columns(), List.of())).containsExactly(List.of(1, "old", 1));
        assertThat(TestLake.namesUnder(test.cache)).hasSize(1);
        scan.close();
        assertThat(TestLake.namesUnder(test.cache)).isEmpty();
        hudi.clean();
        assertThat(log).doesNotExist();
        assertThat(recentLog).exists();
    }

    @Test
    void theTimelineStaysShortAndRisesWhileTheClockGoesBack() throws Exception {
        test.flush(table, row(1, "a", 1), delete(2, null, 5));
        test.compact(table);
        test.advance(Duration.ofDays(-1));
        List<String> instants = new ArrayList<>();
        for (int i = 0; i < 350; i++) {
            instants.add(hudi.beginFlush(List.of()));
            hudi.completeFlush(instants.get(i), List.of(), test.flushedPlus(table, 1));
            hudi.clean();
        }
        List<DataFile> files = test.files(table);
        test.restart();
        hudi = test.lake.table(table);

        int archived = 352 - hudi.timeline().size();
        assertThat(instants).isSorted().doesNotHaveDuplicates();
        assertThat(archived).isGreaterThan(290);
        assertThat(test.flushed(table).total()).isEqualTo(352);
        assertThat(test.files(table)).isEqualTo(files);
        assertThat(TestLake.namesUnder(Path.of(hudi.location(), ".hoodie/timeline/history")))
                .anyMatch(name -> name.endsWith("_1.parquet"));
        assertThat(hudi.beginFlush(List.of())).isGreaterThan(instants.get(349));
    }

    @Test
    void pinningTouchesNoStorage() {
        test.flush(table, row(1, "a", 1));
        test.disk.crash();

        assertThat(test.files(table)).hasSize(1);
    }
}
