package dev.forebay.lake;

import static dev.forebay.lake.Change.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Storage fails a commit while the server goes on, and on HDFS or S3 the failed request may yet take effect. */
class FailedCommitTest {
    private TestLake test;
    private TableDefinition table;
    private LakeTable hudi;
    private Path timeline;
    private Path inTransit;

    @BeforeEach
    void open(@TempDir Path folder) {
        test = new TestLake(folder);
        table = test.create(Tables.ordered("t").option("buckets", "1"));
        hudi = test.lake.table(table);
        timeline = Path.of(hudi.location(), ".hoodie/timeline");
        inTransit = folder.resolve("in-transit");
        test.flush(table, row(1, "a", 1));
    }

    @AfterEach
    void close() throws Exception {
        test.close();
    }

    /** Hudi would count the flush's logs to the slice of those base files, and hide them with it. */
    @Test
    void theNextFlushRemovesTheBaseFilesOfAFailedRescale() {
        Rewrite rescale = hudi.planRescale(2, Optional.empty()).orElseThrow();
        List<DataFile> staged = test.stage(table, rescale);
        test.disk.failNextSync(path -> path.toString().contains(".bucket_index"));
        assertThatThrownBy(() -> hudi.completeRewrite(rescale, staged)).hasMessageContaining("Input/output error");

        test.flush(table, row(2, "b", 1));
        assertThat(hudi.timeline()).allMatch(entry -> entry.state().equals("COMPLETED"));
        assertThat(TestLake.namesUnder(test.warehouse)).noneMatch(name -> name.endsWith(".parquet"));
        assertThat(test.rows(table)).hasSize(2);
    }

    @Test
    void aFlushThatLandsAfterACleaningKeepsItsRows() throws IOException {
        test.compact(table);
        test.advance(Duration.ofHours(2));
        String instant = hudi.beginFlush(List.of());
        List<DataFile> files = test.write(table, instant, List.of(row(2, "b", 1)));
        Position flushed = test.flushedPlus(table, 1);
        Path completion = holdBack(() -> hudi.completeFlush(instant, files, flushed));

        test.advance(Duration.ofSeconds(10));
        hudi.clean();
        Files.move(inTransit, completion);
        hudi.completeFlush(instant, files, flushed);
        assertThat(test.rows(table)).containsExactlyInAnyOrder(List.of(1, "a", 1), List.of(2, "b", 1));
        test.restart();
        assertThat(test.rows(table)).containsExactlyInAnyOrder(List.of(1, "a", 1), List.of(2, "b", 1));
    }

    @Test
    void aCompactionThatLandsAfterAFlushStillReplacesItsInputs() throws IOException {
        Rewrite compaction = hudi.planRewrite(Rewrite.Scope.ALL).orElseThrow();
        List<DataFile> staged = test.stage(table, compaction);
        Path completion = holdBack(() -> hudi.completeRewrite(compaction, staged));

        test.advance(Duration.ofSeconds(10));
        test.flush(table, row(2, "b", 1));
        Files.move(inTransit, completion);
        assertThat(hudi.completeRewrite(compaction, staged)).isTrue();
        assertThat(test.files(table)).map(DataFile::isLog).containsExactly(false, true);
    }

    /** Fails the step once it has written a completed instant, takes that file away, and gives its place. */
    private Path holdBack(Runnable step) throws IOException {
        List<String> before = TestLake.namesUnder(timeline);
        test.disk.failNextSync(
                path -> path.equals(timeline) && completedSince(before).isPresent());
        assertThatThrownBy(step::run).hasMessageContaining("Input/output error");
        Path completion = timeline.resolve(completedSince(before).orElseThrow());
        Files.move(completion, inTransit);
        return completion;
    }

    private Optional<String> completedSince(List<String> before) {
        return TestLake.namesUnder(timeline).stream()
                .filter(name -> name.matches("\\d+_\\d+\\.\\w+") && !before.contains(name))
                .findAny();
    }
}
