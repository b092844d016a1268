package dev.forebay.lake.rewrite;

import static dev.forebay.lake.Rewrite.Scope.ALL;
import static dev.forebay.lake.Rewrite.Scope.DUE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.Rewrite;
import dev.forebay.lake.Tables;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.InstantTimes;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableAlterations;
import dev.forebay.model.table.TableChange;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableSpec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the policies over lists of files that no disk holds. */
class PolicyTest {
    private static final long MEGABYTE = 1 << 20;

    private final Map<FileGroup.Id, FileGroup> groups = new LinkedHashMap<>();
    private final TableDefinition keyed = Tables.ordered("keyed").define();
    private final TableDefinition append = Tables.named("append")
            .column("n", ColumnType.Scalar.INTEGER)
            .column("v", ColumnType.Scalar.VARCHAR)
            .define();
    private Instant now = Instant.parse("2025-01-01T00:00:00Z");
    private long rewrittenBytes;

    @ParameterizedTest
    @CsvSource({"4, 1000", "4, 100000", "16, 1000", "64, 20000"})
    void aKeyedTableHasNoMoreFilesLateThanTwiceItsFewestEarly(int buckets, long logBytes) {
        List<Integer> counts = new ArrayList<>();
        for (int flush = 0; flush < 2000; flush++) {
            now = now.plusSeconds(1);
            IntStream.range(0, buckets).forEach(bucket -> addLog("", bucket, logBytes));
            compact(CompactionPolicy.choose(keyed, groups.values(), DUE, now));
            counts.add(files().size());
        }
        assertLevel(counts);
    }

    @ParameterizedTest
    @CsvSource({"1, 1000", "4, 1000", "4, 100000", "64, 2000"})
    void anAppendTableStaysLevelAndRewritesEachRowAFewTimes(int shards, long fileBytes) {
        Random random = new Random(shards);
        List<Integer> counts = new ArrayList<>();
        for (int flush = 0; flush < 2000; flush++) {
            now = now.plusSeconds(1);
            IntStream.range(0, shards).forEach(shard -> addFile(append, fileBytes / 2 + random.nextLong(fileBytes)));
            cluster(append, DUE);
            counts.add(files().size());
        }
        assertLevel(counts);
        assertThat(rewrittenBytes).isLessThan(6 * Backlog.bytes(files()));
    }

    @Test
    void aBacklogGoesInStepsFromTheNewestPartition() {
        for (int day = 1; day <= 9; day++) {
            addLog("day=2025-01-0" + day, 0, 300 * MEGABYTE);
            addLog("day=2025-01-0" + day, 1, 400 * MEGABYTE);
        }
        assertThat(CompactionPolicy.choose(keyed, groups.values(), ALL, now)).hasSize(18);
        assertThat(CompactionPolicy.choose(keyed, groups.values(), DUE, now))
                .extracting(group -> group.id().partitionPath().substring(13) + "/"
                        + group.id().bucket())
                .containsExactly("9/1", "9/0", "8/1", "8/0", "7/1", "7/0");
    }

    @Test
    void aFewSmallLogsWaitUntilTheirGroupIsIdle() {
        addLog("", 0, 1000);
        assertThat(CompactionPolicy.choose(keyed, groups.values(), DUE, now)).isEmpty();
        assertThat(CompactionPolicy.choose(keyed, groups.values(), DUE, now.plusSeconds(301)))
                .hasSize(1);
    }

    @Test
    void onlyAnAddedColumnLetsOldFilesWait() {
        addLog("", 0, 1000);
        compact(List.copyOf(groups.values()));
        TableDefinition added = TableAlterations.apply(
                keyed, new TableChange.AddColumn(new TableSpec.ColumnSpec("more", ColumnType.Scalar.DATE, true)));
        assertThat(CompactionPolicy.choose(keyed, groups.values(), ALL, now)).isEmpty();
        assertThat(CompactionPolicy.choose(added, groups.values(), DUE, now)).isEmpty();
        assertThat(CompactionPolicy.choose(added, groups.values(), ALL, now)).hasSize(1);
        for (TableChange change : List.of(
                new TableChange.DropColumn("v"),
                new TableChange.RenameColumn("v", "w"),
                new TableChange.WidenColumn("ts", ColumnType.Scalar.BIGINT))) {
            assertThat(CompactionPolicy.choose(TableAlterations.apply(keyed, change), groups.values(), DUE, now))
                    .hasSize(1);
        }
    }

    @Test
    void clusteringEverythingLeavesNothingToDo() {
        Random random = new Random(1);
        IntStream.range(0, 300)
                .forEach(i -> addFile(append, 1 + random.nextLong(i % 10 == 0 ? 200 * MEGABYTE : MEGABYTE)));
        TableDefinition sorted = TableAlterations.apply(append, new TableChange.SetOptions(Map.of("sort", "v")));
        for (TableDefinition table :
                List.of(append, sorted, TableAlterations.apply(sorted, new TableChange.DropColumn("n")))) {
            assertThat(cluster(table, ALL)).isPositive();
            assertThat(cluster(table, ALL)).isZero();
            assertThat(cluster(table, DUE)).isZero();
        }
    }

    @Test
    void theFilesOfAFastStreamAreLeftAsTheyAre() {
        IntStream.range(0, 100).forEach(i -> addFile(append, 50 * MEGABYTE));
        assertThat(cluster(append, DUE)).isZero();
    }

    @Test
    void aTrickleOfLateRowsDoesNotRewriteAQuietPartition() {
        IntStream.range(0, 20).forEach(i -> addFile(append, 2 * MEGABYTE));
        now = now.plusSeconds(600);
        cluster(append, DUE);
        assertThat(files()).hasSize(1);
        rewrittenBytes = 0;
        for (int late = 0; late < 100; late++) {
            addFile(append, 1000);
            now = now.plusSeconds(600);
            cluster(append, DUE);
        }
        assertThat(files()).hasSizeLessThan(8);
        assertThat(rewrittenBytes).isLessThan(MEGABYTE);
    }

    private static void assertLevel(List<Integer> counts) {
        assertThat(Collections.max(counts.subList(1800, 2000)))
                .isLessThanOrEqualTo(2 * Collections.min(counts.subList(180, 220)));
    }

    private List<DataFile> files() {
        return groups.values().stream().flatMap(group -> group.files().stream()).toList();
    }

    private void addLog(String partition, int bucket, long bytes) {
        FileGroup.Id id = FileGroup.Id.ofBucket(partition, bucket);
        DataFile log =
                new DataFile(partition, id.fileId(), id.logPath(InstantTimes.format(now), 1), true, 9, 0, bytes, 1);
        groups.put(id, groups.getOrDefault(id, FileGroup.empty(id)).plusLog(log));
    }

    private void addFile(TableDefinition table, long bytes) {
        setBase(table, SortMarks.newSortedId(table, ""), bytes);
    }

    private void setBase(TableDefinition table, FileGroup.Id id, long bytes) {
        String path = id.basePath(InstantTimes.format(now));
        DataFile base = new DataFile(id.partitionPath(), id.fileId(), path, false, 9, 0, bytes, table.schemaVersion());
        groups.put(id, new FileGroup(id, base, List.of()));
    }

    private void compact(List<FileGroup> chosen) {
        chosen.forEach(group -> setBase(keyed, group.id(), Backlog.bytes(group.files())));
    }

    private int cluster(TableDefinition table, Rewrite.Scope scope) {
        List<List<DataFile>> joins = ClusteringPolicy.choose(table, groups.values(), scope, now);
        for (List<DataFile> join : joins) {
            join.forEach(
                    file -> assertThat(groups.remove(FileGroup.Id.of(file))).isNotNull());
            addFile(table, Backlog.bytes(join));
            rewrittenBytes += Backlog.bytes(join);
        }
        return joins.size();
    }
}
