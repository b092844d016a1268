package dev.forebay.lake.rewrite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.lake.Change;
import dev.forebay.lake.DataFile;
import dev.forebay.lake.Fold;
import dev.forebay.lake.LakeTable;
import dev.forebay.lake.Rewrite;
import dev.forebay.lake.Samples;
import dev.forebay.lake.Tables;
import dev.forebay.lake.TestLake;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableAlterations;
import dev.forebay.model.table.TableChange;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableSpec;
import dev.forebay.model.value.Values;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Flushes, schema changes and rewrites in any order leave the fold of the changes. */
class RewritePropertyTest {
    private static final int KEYS = 40;

    private TestLake test;
    private Random random;
    private TableDefinition table;
    private Fold fold;

    @BeforeEach
    void open(@TempDir Path folder) {
        test = new TestLake(folder);
    }

    @AfterEach
    void close() throws Exception {
        test.close();
    }

    @ParameterizedTest
    @CsvSource({"1, ordered", "2, ordered", "3, keyed", "4, append"})
    void everyReadEqualsTheFold(long seed, String kind) {
        create(seed, kind);
        int buckets = 1;
        for (int step = 0; step < 9; step++) {
            if (step % 3 != 2) {
                alter(step);
            }
            flush();
            boolean rescales = table.isKeyed() && step % 4 == 3;
            buckets *= rescales ? (buckets == 1 ? 2 : 12) : 1;
            Optional<Rewrite> rewrite = rescales
                    ? lake().planRescale(buckets, Optional.of("p=a"))
                    : step % 3 == 2 ? lake().planRewrite(Rewrite.Scope.ALL) : Optional.empty();
            if (rewrite.isPresent()) {
                List<DataFile> staged = run(rewrite.get());
                flush();
                flush();
                assertThat(lake().completeRewrite(rewrite.get(), staged)).isTrue();
            }
            if (random.nextInt(5) == 0) {
                test.restart();
            }
            check();
        }
    }

    @Test
    void rewrittenFilesAreSortedAndKeepTheirKeysAndCommitTimes() throws Exception {
        table = test.create(
                Tables.named("t").column("n", ColumnType.Scalar.INTEGER).option("sort", "n"));
        test.flush(table, Change.row(5), Change.row(1), Change.row(5));
        test.advance(Duration.ofSeconds(1));
        test.flush(table, Change.row(3), Change.row((Object) null), Change.row(0));
        String meta = "concat_ws(' ', _hoodie_commit_time, _hoodie_record_key, n)";
        List<String> before = inFiles(meta);

        Rewrite rewrite = lake().planRewrite(Rewrite.Scope.ALL).orElseThrow();
        assertThat(lake().completeRewrite(rewrite, run(rewrite))).isTrue();

        assertThat(inFiles("n")).containsExactly("0", "1", "3", "5", "5", null);
        assertThat(inFiles(meta)).containsExactlyInAnyOrderElementsOf(before);
        assertThat(inFiles("split_part(_hoodie_file_name, '_', 1)"))
                .containsOnly(test.files(table).get(0).fileId());
        assertThat(lake().planRewrite(Rewrite.Scope.ALL)).isEmpty();
    }

    @Test
    void aRescaleKeepsEveryTypeAndEveryKeyFindable() {
        List<ColumnType> types = Samples.allTypes();
        table = test.create(Samples.tableOf("t", types).key("id").option("buckets", "1"));
        test.flush(table, Samples.rowsOf(types));
        String before = inOrderOfIds(test.rows(table));

        Rewrite rewrite = lake().planRescale(3, Optional.empty()).orElseThrow();
        assertThat(lake().completeRewrite(rewrite, run(rewrite))).isTrue();

        assertThat(inOrderOfIds(test.rows(table))).isEqualTo(before);
        assertThat(test.find(table, Samples.rowsOf(types))).hasSameSizeAs(Samples.rowsOf(types));
    }

    @Test
    void aCancelledTaskSaysSo() {
        create(1, "keyed");
        flush();
        Rewrite.Task task =
                lake().planRewrite(Rewrite.Scope.ALL).orElseThrow().tasks().get(0);
        Cancellation cancellation = new Cancellation();
        cancellation.cancel();
        assertThatThrownBy(() -> lake().runTask(task, cancellation)).hasMessageContaining("was cancelled");
    }

    private void create(long seed, String kind) {
        random = new Random(seed);
        Tables spec = Tables.named("t")
                .column("id", ColumnType.Scalar.INTEGER)
                .column("p", ColumnType.Scalar.VARCHAR)
                .column("ts", ColumnType.Scalar.INTEGER)
                .column("a", ColumnType.Scalar.INTEGER)
                .column("b", ColumnType.Scalar.INTEGER)
                .partitionedBy("p")
                .option("sort", "ts");
        if (!kind.equals("append")) {
            spec.key("id", "p").option("buckets", "1");
        }
        table = test.create(kind.equals("ordered") ? spec.option("ordering", "ts") : spec);
        fold = new Fold(table);
    }

    /** Names pass from one column to another, and some are those that DuckDB gives a row's place. */
    private void alter(int step) {
        List<TableChange> changes = switch (step) {
            case 1 -> List.of(new TableChange.DropColumn("b"), new TableChange.RenameColumn("a", "b"));
            case 3 -> List.of(added("a"), new TableChange.WidenColumn("ts", ColumnType.Scalar.BIGINT));
            case 4 -> List.of(new TableChange.WidenColumn("id", ColumnType.Scalar.BIGINT), added("file_index"));
            case 6 -> List.of(new TableChange.DropColumn("a"), added("a"));
            case 7 -> List.of(new TableChange.RenameColumn("file_index", "file_row_number"));
            default -> List.of();
        };
        for (TableChange change : changes) {
            table = TableAlterations.apply(table, change);
            fold.alter(table);
        }
        check();
    }

    private static TableChange added(String name) {
        return new TableChange.AddColumn(new TableSpec.ColumnSpec(name, ColumnType.Scalar.INTEGER, true));
    }

    private void flush() {
        test.flush(table, fold.apply(changes()));
    }

    private List<Change> changes() {
        Map<Integer, Change> byKey = new TreeMap<>();
        for (int i = 0; i < KEYS / 2; i++) {
            int key = random.nextInt(KEYS);
            List<Object> values = table.columns().stream()
                    .map(column -> Values.coerce(
                            column.type(),
                            switch (column.name()) {
                                case "id" -> key;
                                case "p" -> key % 5 == 0 ? "b" : "a";
                                case "ts" -> random.nextInt(5) - 2;
                                default -> random.nextInt();
                            }))
                    .toList();
            byKey.put(key, new Change(values, table.isKeyed() && random.nextInt(3) == 0));
        }
        return List.copyOf(byKey.values());
    }

    private void check() {
        assertThat(test.rows(table)).containsExactlyInAnyOrderElementsOf(fold.rows());
        if (table.isKeyed() && !fold.rows().isEmpty()) {
            assertThat(Fold.rowsOf(test.find(table, fold.changes()))).containsExactlyInAnyOrderElementsOf(fold.rows());
            List<Object> row = fold.rows().get(random.nextInt(fold.rows().size()));
            assertThat(test.rows(table, table.columns(), List.of(Filter.equal("id", row.get(0))), List.of()))
                    .contains(row);
        }
    }

    /** All at once, as a worker's threads would. */
    private List<DataFile> run(Rewrite rewrite) {
        return rewrite.tasks().parallelStream()
                .flatMap(task -> lake().runTask(task, new Cancellation()).stream())
                .toList();
    }

    private List<String> inFiles(String value) throws Exception {
        Path root = Path.of(lake().location());
        List<Path> paths = test.files(table).stream()
                .map(file -> root.resolve(file.path()))
                .toList();
        return test.ask("SELECT " + value + " FROM " + SqlText.readParquet(paths, ""));
    }

    private static String inOrderOfIds(List<List<Object>> rows) {
        return rows.stream()
                .sorted(Comparator.comparingInt(row -> (Integer) row.get(0)))
                .map(RewritePropertyTest::textOf)
                .collect(Collectors.joining("\n"));
    }

    private static String textOf(Object value) {
        if (value instanceof Map<?, ?> map) {
            return textOf(map.keySet()) + textOf(map.values());
        }
        if (value instanceof Collection<?> items) {
            return items.stream().map(RewritePropertyTest::textOf).toList().toString();
        }
        return value instanceof byte[] bytes ? Arrays.toString(bytes) : String.valueOf(value);
    }

    private LakeTable lake() {
        return test.lake.table(table);
    }
}
