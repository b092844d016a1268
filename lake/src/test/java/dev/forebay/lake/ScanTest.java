package dev.forebay.lake;

import static dev.forebay.lake.Change.delete;
import static dev.forebay.lake.Change.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.filter.Filter;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScanTest {
    private TestLake test;

    @BeforeEach
    void open(@TempDir Path folder) {
        test = new TestLake(folder);
    }

    @AfterEach
    void close() throws Exception {
        test.close();
    }

    @Test
    void anEmptyTableHasItsColumnsAndOnlyFreshRows() {
        TableDefinition table = test.create(Tables.ordered("t"));

        assertThat(test.rows(table)).isEmpty();
        assertThat(test.find(table, List.of(row(1, "a", 1)))).isEmpty();
        assertThat(test.rows(table, row(1, "a", 2), row(1, "late", 1), delete(2, null, 1)))
                .containsExactly(List.of(1, "a", 2));
        assertThat(test.flushed(table)).isEqualTo(Position.origin(table));
    }

    @Test
    void aMergeUsesOnlyHashJoinsAndACompactedGroupNone() throws Exception {
        TableDefinition table = test.create(Tables.ordered("t").option("buckets", "1"));
        test.flush(table, row(1, "a", 5), row(2, "b", 5));
        test.compact(table);
        assertThat(plan(table)).contains("PARQUET").doesNotContain("JOIN", "FILTER", "UNION");

        test.flush(table, row(1, "late", 4), row(3, "c", 6));
        assertThat(plan(table)).contains("HASH_JOIN").doesNotContain("BLOCKWISE");
        assertThat(test.rows(table, List.of(), List.of(), List.of())).hasSize(3);
    }

    @Test
    void anAppendTableKeepsDuplicatesInOrder() {
        TableDefinition table = test.create(Tables.named("t").column("n", ColumnType.Scalar.INTEGER));
        List<Change> rows = IntStream.range(0, 40).mapToObj(n -> row(n / 2)).toList();
        test.flush(table, rows.subList(0, 21));
        test.flush(table, rows.subList(21, 39));

        assertThat(test.rows(table, rows.get(39)))
                .isEqualTo(rows.stream().map(Change::values).toList());
        assertThat(test.lake.table(table).planRewrite(Rewrite.Scope.ALL))
                .map(Rewrite::kind)
                .contains(Rewrite.Kind.CLUSTER);
    }

    @Test
    void filtersOnTheKeyPrunePartitionsAndBuckets() {
        TableDefinition table = test.create(
                Tables.ordered("t").key("id", "v").partitionedBy("v").option("buckets", "4"));
        test.flush(
                table,
                IntStream.range(0, 60).mapToObj(n -> row(n / 3, "p" + n % 3, 1)).toList());
        List<Filter> oneKey = List.of(Filter.equal("v", "p1"), Filter.equal("ID", 7));

        assertThat(pruning(table, oneKey)).isEqualTo(new LakeScan.Pruning(1, 3, 1, 12, 1, 12));
        assertThat(pruning(table, List.of(Filter.of("v", Filter.Operator.GREATER, "p0"))))
                .isEqualTo(new LakeScan.Pruning(2, 3, 8, 12, 8, 12));
        assertThat(test.rows(table, table.columns(), oneKey, List.of())).containsExactly(List.of(7, "p1", 1));
    }

    @Test
    void aFilterOnAValueNeverUncoversAnOlderRow() {
        TableDefinition table = test.create(Tables.ordered("t"));
        test.flush(table, row(1, "old", 1));
        test.compact(table);
        test.flush(table, row(1, "new", 2));

        assertThat(test.rows(table, table.columns(), List.of(Filter.equal("v", "old")), List.of()))
                .doesNotContain(List.of(1, "old", 1));
    }

    @Test
    void rangesOfValuesPruneBaseFiles() {
        TableDefinition table = test.create(
                Tables.named("t").column("n", ColumnType.Scalar.TINYINT).column("at", ColumnType.Scalar.TIMESTAMPTZ));
        Instant noon = Instant.parse("2024-01-01T12:00:00.000001Z");
        test.flush(table, row((byte) 1, noon), row((byte) 3, null));
        test.flush(table, row((byte) 4, noon.plusNanos(1000)));
        test.flush(table, row(null, null));
        Function<Filter, List<List<Object>>> kept =
                filter -> test.rows(table, table.columns(), List.of(filter), List.of());

        assertThat(kept.apply(Filter.equal("n", (byte) 2))).hasSize(2);
        assertThat(kept.apply(Filter.of("at", Filter.Operator.GREATER, noon))).hasSize(1);
        assertThat(kept.apply(Filter.of("at", Filter.Operator.IS_NULL))).hasSize(3);
        assertThat(pruning(table, List.of(Filter.equal("n", (byte) 9))))
                .isEqualTo(new LakeScan.Pruning(0, 1, 0, 3, 0, 3));
    }

    @Test
    void aBaseFileThatCanBeatALateRowIsNotPrunedByItsValues() {
        TableDefinition table = test.create(Tables.ordered("t"));
        test.flush(table, row(1, "winner", 9));
        test.compact(table);

        assertThat(test.rows(table, table.columns(), List.of(Filter.equal("ts", 1)), List.of(row(1, "late", 1))))
                .doesNotContain(List.of(1, "late", 1));
    }

    private LakeScan.Pruning pruning(TableDefinition table, List<Filter> filters) {
        try (LakeSnapshot snapshot = test.lake.table(table).pin();
                LakeScan scan = snapshot.scan(filters)) {
            return scan.pruning();
        }
    }

    private String plan(TableDefinition table) throws Exception {
        try (LakeSnapshot snapshot = test.lake.table(table).pin();
                LakeScan scan = snapshot.scan(List.of())) {
            return String.join("", test.ask("EXPLAIN " + scan.sql(table.columns(), Optional.empty())));
        }
    }
}
