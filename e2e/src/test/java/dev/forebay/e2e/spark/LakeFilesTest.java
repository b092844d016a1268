package dev.forebay.e2e.spark;

import static dev.forebay.lake.Change.delete;
import static dev.forebay.lake.Change.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.lake.Change;
import dev.forebay.lake.LakeTable;
import dev.forebay.lake.Rewrite;
import dev.forebay.lake.Samples;
import dev.forebay.lake.Tables;
import dev.forebay.lake.TestLake;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Stock Spark reads every state that the lake's files can be in, and gets Forebay's rows. */
@Tag("slow")
@ExtendWith(StockSpark.Shared.class)
class LakeFilesTest {
    private StockSpark spark;
    private TestLake test;

    @BeforeEach
    void open(StockSpark shared, @TempDir Path folder) {
        spark = shared;
        test = new TestLake(folder);
    }

    @AfterEach
    void close() throws Exception {
        test.close();
    }

    /** Spark does not undo the escapes in the folder of a BLOB. */
    static List<List<ColumnType>> partitionTypes() {
        return List.of(
                Samples.flatTypes().stream()
                        .filter(type -> type != ColumnType.Scalar.BLOB)
                        .toList(),
                List.of(ColumnType.Scalar.VARCHAR),
                List.of(ColumnType.Scalar.TIMESTAMP),
                List.of(ColumnType.Scalar.TIMESTAMPTZ));
    }

    @Test
    void everyTypeInLogsBaseFilesAndBoth() {
        TableDefinition table =
                test.create(Samples.tableOf("t", Samples.allTypes()).key("id").option("buckets", "1"));
        List<Change> rows = Samples.rowsOf(Samples.allTypes());
        test.flush(table, rows);
        assertAgrees(table, rows.size());
        test.compact(table);
        assertAgrees(table, rows.size());
        test.flush(table, rows.subList(0, 3));
        assertAgrees(table, rows.size());
    }

    @Test
    void anAppendTableWithEveryTypeAndDuplicates() {
        TableDefinition table = test.create(Samples.tableOf("t", Samples.allTypes()));
        List<Change> rows = Samples.rowsOf(Samples.allTypes());
        test.flush(table, rows);
        test.flush(table, rows);
        assertAgrees(table, 2 * rows.size());
    }

    /** Spark parses the folders of one partition column in another way than those of several. */
    @ParameterizedTest
    @MethodSource("partitionTypes")
    void everyFlatTypeAsKeyAndPartition(List<ColumnType> types) {
        String[] names =
                IntStream.range(0, types.size()).mapToObj(i -> "column " + i).toArray(String[]::new);
        TableDefinition table = test.create(Samples.tableOf("t", types)
                .key(names)
                .partitionedBy(names)
                .option("ordering", names[names.length - 1]));
        List<Change> rows = IntStream.range(
                        0, Samples.of(ColumnType.Scalar.VARCHAR).size())
                .mapToObj(id -> row(Stream.concat(
                                Stream.of(id),
                                types.stream().map(Samples::of).map(values -> values.get(id % values.size())))
                        .toArray()))
                .toList();
        test.flush(table, rows);
        test.flush(table, rows);
        assertAgrees(table);
    }

    @ParameterizedTest
    @ValueSource(strings = {"VARCHAR", "TIMESTAMP", "DATE", "DOUBLE", "INTEGER"})
    void orderingValuesOfEachKind(ColumnType.Scalar type) {
        TableDefinition table = test.create(Tables.named("t")
                .column("id", ColumnType.Scalar.INTEGER)
                .column("ts", type)
                .key("id")
                .option("ordering", "ts")
                .option("buckets", "1"));
        List<Object> values = Samples.of(type);
        int count = values.size() * values.size();
        test.flush(
                table,
                IntStream.range(0, count)
                        .mapToObj(id -> row(id, values.get(id / values.size())))
                        .toList());
        test.compact(table);
        test.flush(
                table,
                IntStream.range(0, count)
                        .mapToObj(id -> delete(id, values.get(id % values.size())))
                        .toList());
        assertAgrees(table, (count - values.size()) / 2);
    }

    @Test
    void oddNamesAndKeysThatHudiWouldConfuse() {
        TableDefinition table = test.create(Tables.named("größe 100%/..")
                .column("a", ColumnType.Scalar.VARCHAR)
                .column("b", ColumnType.Scalar.VARCHAR)
                .column("_hoodie_record_key", ColumnType.Scalar.INTEGER)
                .column("1 day", ColumnType.Scalar.DATE)
                .column("_p", ColumnType.Scalar.VARCHAR)
                .key("a", "b", "1 day", "_p")
                .partitionedBy("1 day", "_p")
                .option("buckets", "1"));
        LocalDate day = LocalDate.parse("2024-02-29");
        List<Change> rows = List.of(
                row("1,b:2", "3", 1, day, "x"),
                row("1", "2,b:3", 2, day, "x"),
                row("", "", 3, day, "x"),
                row("__empty__", "", 4, day, "x"),
                row("__null__", "", 5, day, "x"),
                row("", "", 6, day, "2018/08/31"));
        test.flush(table, rows);
        assertAgrees(table, 6);
        test.compact(table);
        test.flush(table, rows);
        assertAgrees(table, 6);
    }

    @Test
    void nullPartitionsOfAnAppendTable() {
        TableDefinition table = test.create(Tables.named("t")
                .column("d", ColumnType.Scalar.DATE)
                .column("p", ColumnType.Scalar.VARCHAR)
                .column("id", ColumnType.Scalar.INTEGER)
                .partitionedBy("d", "p"));
        test.flush(table, row(null, null, 1), row(LocalDate.EPOCH, "default", 2), row(LocalDate.EPOCH, null, 3));
        assertAgrees(table, 3);
    }

    @Test
    void tablesWithNoRows() {
        TableDefinition append = test.create(Tables.named("a").column("n", ColumnType.Scalar.INTEGER));
        assertAgrees(append, 0);
        TableDefinition table = test.create(Tables.ordered("t").option("buckets", "1"));
        assertAgrees(table, 0);
        test.flush(table);
        assertAgrees(table, 0);
        test.flush(table, row(1, "a", 1), delete(1, null, 1));
        test.compact(table);
        assertAgrees(table, 0);
        test.flush(table, row(1, "back", 1));
        assertAgrees(table, 1);
    }

    /** The ordering values lie around 0, which Hudi treats apart. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void tiesDeletesAndLateRowsAroundCompactions(boolean ordered) {
        Tables spec = Tables.named("t")
                .column("id", ColumnType.Scalar.INTEGER)
                .column("v", ColumnType.Scalar.BIGINT)
                .column("ts", ColumnType.Scalar.INTEGER)
                .key("id")
                .option("buckets", "2");
        TableDefinition table = test.create(ordered ? spec.option("ordering", "ts") : spec);
        Random random = new Random(1);
        Runnable flush = () -> test.flush(
                table,
                Stream.generate(() -> new Change(
                                List.of(random.nextInt(300), random.nextLong(), random.nextInt(5) - 2),
                                random.nextInt(3) == 0))
                        .limit(200)
                        .toList());
        for (int round = 0; round < 2; round++) {
            flush.run();
            flush.run();
            Rewrite compaction =
                    test.lake.table(table).planRewrite(Rewrite.Scope.ALL).orElseThrow();
            flush.run();
            test.stage(table, compaction);
            assertAgrees(table);
            test.finish(table, compaction);
            flush.run();
            assertAgrees(table);
        }
    }

    @Test
    void afterRollbacksCleaningAndArchiving() {
        TableDefinition table =
                test.create(Tables.ordered("t").option("buckets", "2").option("history.retention", "10m"));
        LakeTable hudi = test.lake.table(table);
        test.write(table, hudi.beginFlush(List.of()), List.of(row(-1, "rolled back", 1)));
        hudi.rollBackPendingFlushes();
        List<String> completions = new ArrayList<>();
        for (int i = 0; i < 66; i++) {
            // Spark takes long over each log file, so most flushes are empty.
            test.flush(table, i % 10 == 5 || i > 62 ? List.of(row(i % 30, "v" + i, 1)) : List.of());
            completions.add(hudi.timeline().get(hudi.timeline().size() - 1).completedAt());
            if (i == 10 || i == 20) {
                test.compact(table);
            }
            test.advance(Duration.ofSeconds(12));
            hudi.clean();
        }
        test.write(table, hudi.beginFlush(List.of()), List.of(row(-2, "pending", 1)));

        assertThat(hudi.timeline())
                .hasSizeLessThan(62)
                .anyMatch(entry -> entry.action().equals("clean"));
        assertAgrees(table, 5);
        assertThat(spark.open(hudi.location(), "'hoodie.datasource.query.type' 'read_optimized'")
                        .sql("SELECT count(*) FROM lake"))
                .containsExactly("2");

        assertThat(spark.sql("SELECT v FROM hudi_table_changes('%s', 'latest_state', '%s')"
                        .formatted(hudi.location(), completions.get(63))))
                .containsExactlyInAnyOrder("v64", "v65");
        // The range starts in the archive.
        assertThat(spark.sql("SELECT count(*) FROM hudi_table_changes('%s', 'latest_state', '%s')"
                        .formatted(hudi.location(), completions.get(24))))
                .containsExactly("5");
    }

    @Test
    void aStockWriterKeepsToTheBucketsAndIsNotCompactedAway() {
        TableDefinition table = test.create(Tables.ordered("t"));
        test.flush(table, row(1, "ours", 1), row(2, "ours", 1));
        String location = test.lake.table(table).location();
        spark.sql("CREATE TABLE written USING hudi LOCATION '" + location + "'");
        spark.sql("INSERT INTO written VALUES (1, 'theirs', 2, false)");

        assertThat(spark.open(location).sql("SELECT id, v FROM lake")).containsExactlyInAnyOrder("1|theirs", "2|ours");
        assertThatThrownBy(() -> test.compact(table)).hasMessageContaining("has not been flushed");
    }

    private void assertAgrees(TableDefinition table, int rows) {
        assertThat(test.rows(table)).hasSize(rows);
        assertAgrees(table);
    }

    /** The rows come back as Parquet, in which every value is exact. */
    private void assertAgrees(TableDefinition table) {
        Path seen = test.cache.resolve(UUID.randomUUID().toString());
        String columns = table.columns().stream().map(Column::lakeName).collect(Collectors.joining(", "));
        spark.open(test.lake.table(table).location())
                .sql("INSERT OVERWRITE DIRECTORY '%s' USING parquet SELECT %s FROM lake".formatted(seen, columns));
        Samples.assertSameRows(test.rowsIn(seen, table), test.rows(table));
    }
}
