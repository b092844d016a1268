package dev.forebay.lake.read;

import static dev.forebay.lake.Change.delete;
import static dev.forebay.lake.Change.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.lake.Change;
import dev.forebay.lake.DataFile;
import dev.forebay.lake.Fold;
import dev.forebay.lake.LakeScan;
import dev.forebay.lake.LakeScan.FreshRelation;
import dev.forebay.lake.LakeSnapshot;
import dev.forebay.lake.Samples;
import dev.forebay.lake.Tables;
import dev.forebay.lake.TestLake;
import dev.forebay.lake.duckdb.EmbeddedDuckDb;
import dev.forebay.lake.index.IndexFolder;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.LakeResources;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.layout.TableState;
import dev.forebay.lake.storage.DurableFiles;
import dev.forebay.lake.storage.ParquetCache;
import dev.forebay.lake.storage.TableFolder;
import dev.forebay.lake.storage.TableGate;
import dev.forebay.model.filter.ValueRange;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Scans that lay fresh changes over the files. */
class FreshChangesTest {
    private TestLake test;
    private LakeResources resources;

    @BeforeEach
    void open(@TempDir Path folder) {
        test = new TestLake(folder);
        EmbeddedDuckDb unused = new EmbeddedDuckDb(test.cache.resolve("spill"), 0);
        ParquetCache copies = new ParquetCache(test.cache.resolve("copies"), Long.MAX_VALUE);
        resources = new LakeResources(
                new DurableFiles(test.disk), copies, unused, unused, test.allocator, Clock.systemUTC());
    }

    @AfterEach
    void close() throws Exception {
        test.close();
    }

    static Stream<ColumnType> orderingTypes() {
        return Stream.of(
                ColumnType.Scalar.BIGINT,
                ColumnType.Scalar.DATE,
                ColumnType.Scalar.TIMESTAMP,
                ColumnType.Scalar.TIMESTAMPTZ,
                ColumnType.Scalar.VARCHAR,
                new ColumnType.Decimal(38, 9));
    }

    @ParameterizedTest
    @MethodSource("orderingTypes")
    void aBacklogThatIsMergedInPartsGivesTheFold(ColumnType type) {
        Random random = new Random(type.toString().hashCode());
        TableDefinition table = test.create(Tables.named("t")
                .column("id", ColumnType.Scalar.INTEGER)
                .column("ts", type)
                .column("v", ColumnType.Scalar.BIGINT)
                .key("id")
                .option("ordering", "ts")
                .option("buckets", "3"));
        List<Object> values = Samples.of(type);
        Supplier<List<Change>> changes = () -> IntStream.range(0, 24)
                .filter(id -> random.nextBoolean())
                .mapToObj(id -> new Change(
                        List.of(id, values.get(random.nextInt(values.size())), random.nextLong()),
                        random.nextInt(4) == 0))
                .toList();
        Fold fold = new Fold(table);
        for (int step = 0; step < 5; step++) {
            test.flush(table, fold.apply(changes.get()));
            if (step == 1) {
                test.compact(table);
            }
        }
        try (LakeScan scan = scanOfSeemingBacklog(table)) {
            assertThat(scan.sql(List.of(), Optional.empty()).split("LEFT JOIN|ANTI JOIN"))
                    .hasSize(4);
            assertThat(test.rows(table, scan, table.columns(), List.of()))
                    .containsExactlyInAnyOrderElementsOf(fold.rows());
            List<Change> fresh = new ArrayList<>(fold.apply(changes.get()));
            fresh.addAll(fold.apply(changes.get()));
            assertThat(test.rows(table, scan, table.columns(), fresh)).containsExactlyInAnyOrderElementsOf(fold.rows());
            assertThat(test.rows(table, table.columns(), List.of(), fresh))
                    .containsExactlyInAnyOrderElementsOf(fold.rows());
        }
    }

    @Test
    void aPartitionThatNoFreshChangeReachesSkipsTheMerge() {
        TableDefinition table = test.create(Tables.ordered("t").key("id", "v").partitionedBy("v"));
        test.flush(table, row(1, "a", 5), row(1, "b", 5), row(2, "b", 5), row(1, "c", 5), row(1, "", 5));
        test.compact(table);
        test.flush(table, row(1, "c", 6));
        ValueRange onlyB = new ValueRange("b", "b", false);
        try (LakeScan scan =
                scan(table, fresh -> new FreshRelation(fresh.relation(), 2, false, any -> Optional.of(onlyB)))) {
            assertThat(test.rows(table, scan, table.columns(), List.of(delete(1, "b", 5), row(2, "b", 4))))
                    .containsExactlyInAnyOrder(
                            List.of(1, "", 5), List.of(1, "a", 5), List.of(2, "b", 5), List.of(1, "c", 6));
            // A change outside the range that it was promised would take this row away, if the row met it.
            assertThat(test.rows(table, scan, table.columns(), List.of(delete(1, "a", 9))))
                    .contains(List.of(1, "a", 5));
        }
    }

    @Test
    void aDeleteTakesOneEqualRowOfAnyTypesFromAnAppendTable() {
        List<ColumnType> types = Samples.allTypes();
        TableDefinition table = test.create(Samples.tableOf("t", types));
        List<Change> rows = Samples.rowsOf(types);
        test.flush(table, rows);
        test.flush(table, rows);
        List<Change> fresh = new ArrayList<>(rows.subList(0, 2));
        rows.forEach(row -> fresh.add(new Change(row.values(), true)));
        fresh.add(new Change(rows.get(1).values(), true));
        fresh.add(new Change(rows.get(2).values(), true));
        List<List<Object>> left = IntStream.concat(IntStream.of(0, 0, 1), IntStream.range(3, rows.size()))
                .mapToObj(id -> List.<Object>of(id))
                .toList();
        try (LakeScan scan = scan(table, given -> new FreshRelation(given.relation(), given.rows(), true))) {
            assertThat(test.rows(table, scan, table.columns().subList(0, 1), fresh))
                    .containsExactlyInAnyOrderElementsOf(left);
        }
    }

    @Test
    void aDeleteTellsTheTwoZerosApartAndTakesNothingThatDiffers() {
        TableDefinition table = test.create(
                Tables.named("t").column("d", ColumnType.Scalar.DOUBLE).column("v", ColumnType.Scalar.VARCHAR));
        test.flush(table, row(0.0, "a"), row(0.0, "b"), row(1.0, null), row(1.0, "NULL"));
        test.flush(table, row(-0.0, "a"), row(-0.0, "b"));
        List<Change> fresh = List.of(delete(0.0, "a"), delete(-0.0, "b"), delete(1.0, null), delete(1.0, "other"));
        try (LakeScan scan = scan(table, given -> new FreshRelation(given.relation(), given.rows(), true))) {
            assertThat(test.rows(table, scan, table.columns(), fresh))
                    .containsExactlyInAnyOrder(List.of(-0.0, "a"), List.of(0.0, "b"), List.of(1.0, "NULL"));
            assertThat(test.rows(table, scan, List.of(), fresh)).hasSize(3);
        }
    }

    /** Each log file claims so many rows that every bucket gets a merge of its own. */
    private LakeScan scanOfSeemingBacklog(TableDefinition table) {
        Map<FileGroup.Id, FileGroup> groups = new LinkedHashMap<>();
        for (DataFile file : test.files(table)) {
            FileGroup.Id id = FileGroup.Id.of(file);
            DataFile swollen =
                    new DataFile("", file.fileId(), file.path(), true, 1 << 20, file.deletes(), file.bytes(), 1);
            FileGroup group = groups.getOrDefault(id, FileGroup.empty(id));
            groups.put(id, file.isLog() ? group.plusLog(swollen) : new FileGroup(id, file, group.logs()));
        }
        TableFolder folder = TableFolder.of(test.warehouse, table.name());
        TableContext context = new TableContext(table, folder, new TableGate(table.name(), folder.root()), resources);
        return new HudiScan(
                context, TableState.empty(table), List.copyOf(groups.values()), List.of(), new IndexFolder(), () -> {});
    }

    private LakeScan scan(TableDefinition table, UnaryOperator<FreshRelation> described) {
        try (LakeSnapshot snapshot = test.lake.table(table).pin()) {
            LakeScan scan = snapshot.scan(List.of());
            return new LakeScan() {
                @Override
                public String sql(List<Column> columns, Optional<FreshRelation> fresh) {
                    return scan.sql(columns, fresh.map(described));
                }

                @Override
                public boolean unitesMerges() {
                    return scan.unitesMerges();
                }

                @Override
                public Pruning pruning() {
                    return scan.pruning();
                }

                @Override
                public void close() {
                    scan.close();
                }
            };
        }
    }
}
