package dev.forebay.lake.read;

import static dev.forebay.lake.Change.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.LakeEdit;
import dev.forebay.lake.LakeScan;
import dev.forebay.lake.LakeSnapshot;
import dev.forebay.lake.Samples;
import dev.forebay.lake.Tables;
import dev.forebay.lake.TestLake;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableAlterations;
import dev.forebay.model.table.TableChange;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableSpec;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Reading and pruning base files of earlier schemas and of other writers. */
class BaseFilesTest {
    private TestLake test;

    @BeforeEach
    void open(@TempDir Path folder) {
        test = new TestLake(folder);
    }

    @AfterEach
    void close() throws Exception {
        test.close();
    }

    static Stream<ColumnType> flatTypes() {
        return Samples.flatTypes().stream();
    }

    @ParameterizedTest
    @MethodSource("flatTypes")
    void pruningNeverLosesARowThatPasses(ColumnType type) {
        TableDefinition table = test.create(Tables.named("t").column("v", type));
        List<Object> values = new ArrayList<>(Samples.of(type));
        if (type == ColumnType.Scalar.VARCHAR) {
            values.addAll(
                    List.of("é".repeat(300), "z".repeat(255) + "😀x", "\uDBFF\uDFFF".repeat(99), "\\xFF", "a\0b"));
        }
        values.forEach(value -> test.flush(table, row(value)));
        for (Object value : values) {
            for (Filter.Operator operator :
                    List.of(Filter.Operator.IN, Filter.Operator.LESS, Filter.Operator.GREATER)) {
                Filter filter = Filter.of("v", operator, value).typed(type);
                try (LakeSnapshot snapshot = test.lake.table(table).pin();
                        LakeScan scan = snapshot.scan(List.of(filter))) {
                    assertThat(test.rows(table, scan, table.columns(), List.of()))
                            .filteredOn(row -> filter.matches(row.get(0)))
                            .hasSize((int)
                                    values.stream().filter(filter::matches).count());
                }
            }
        }
    }

    @Test
    void textAndDecimalsPruneAcrossSchemaChanges() {
        TableDefinition first = test.create(Tables.named("t")
                .column("a", ColumnType.Scalar.VARCHAR)
                .column("b", ColumnType.Scalar.VARCHAR)
                .column("d", new ColumnType.Decimal(4, 1)));
        test.flush(first, row("ant", "yak", new BigDecimal("9.5")));
        test.flush(first, row("yak", "ant", new BigDecimal("10.5")));
        TableDefinition table = first;
        for (TableChange change : List.of(
                new TableChange.DropColumn("b"),
                new TableChange.RenameColumn("a", "b"),
                new TableChange.WidenColumn("d", new ColumnType.Decimal(30, 2)),
                new TableChange.AddColumn(new TableSpec.ColumnSpec("a", ColumnType.Scalar.VARCHAR, true)))) {
            table = TableAlterations.apply(table, change);
        }
        List<Object> ant = Arrays.asList("ant", new BigDecimal("9.50"), null);
        assertThat(kept(table, Filter.of("b", Filter.Operator.LESS, "bee"))).containsExactly(ant);
        assertThat(kept(table, Filter.of("d", Filter.Operator.LESS, new BigDecimal("10.00"))))
                .containsExactly(ant);
        assertThat(kept(table, Filter.equal("a", "ant"))).isEmpty();
        assertThat(kept(table, Filter.of("a", Filter.Operator.IS_NULL))).hasSize(2);
    }

    @Test
    void anotherWritersFileIsReadByNameWhateverItsTypes() throws Exception {
        TableDefinition first = test.create(Tables.named("t")
                .column("n", ColumnType.Scalar.BIGINT)
                .column("at", ColumnType.Scalar.TIMESTAMPTZ)
                .column("absent", new ColumnType.ListOf(ColumnType.Scalar.DATE)));
        test.flush(first, row(1L, null, null));
        String name = "other-0_0-12-34_20250101000000500.parquet";
        Path file = Path.of(test.lake.table(first).location()).resolve(name);
        try (Connection writer = DriverManager.getConnection("jdbc:duckdb:");
                Statement copy = writer.createStatement()) {
            // DuckDB takes Spark's INT96 for such a timestamp, with no zone.
            copy.execute("COPY (SELECT TIMESTAMP '1970-01-02 00:00:00.000001' AS \"at\", 7 AS n) TO "
                    + SqlText.literal(file.toString()));
        }
        DataFile foreign = new DataFile("", "other-0", name, false, 1, 0, Files.size(file), 1);
        TableDefinition table = TableAlterations.apply(first, new TableChange.RenameColumn("n", "m"));
        Instant at = Instant.parse("1970-01-02T00:00:00.000001Z");

        try (LakeSnapshot pinned = test.lake.table(table).pin();
                LakeSnapshot snapshot = pinned.with(
                        List.of(new LakeEdit(1, Set.of(), List.of(), List.of(foreign), "20250101000000500")));
                LakeScan all = snapshot.scan(List.of());
                LakeScan some = snapshot.scan(List.of(Filter.equal("at", at), Filter.equal("m", 7L)))) {
            assertThat(test.rows(table, all, table.columns(), List.of()))
                    .containsExactlyInAnyOrder(Arrays.asList(1L, null, null), Arrays.asList(7L, at, null));
            assertThat(test.rows(table, some, table.columns(), List.of())).containsExactly(Arrays.asList(7L, at, null));
        }
    }

    private List<List<Object>> kept(TableDefinition table, Filter filter) {
        return test.rows(table, table.columns(), List.of(filter), List.of());
    }
}
