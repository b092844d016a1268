package dev.forebay.lake;

import static dev.forebay.lake.Change.delete;
import static dev.forebay.lake.Change.row;
import static dev.forebay.lake.Samples.assertSameRows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.filter.Filter;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableSpec;
import dev.forebay.model.value.Values;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class TypesTest {
    private TestLake test;

    @BeforeEach
    void open(@TempDir Path folder) {
        test = new TestLake(folder);
    }

    @AfterEach
    void close() throws Exception {
        test.close();
    }

    static List<ColumnType> flatTypes() {
        return Samples.flatTypes();
    }

    static List<ColumnType> orderedTypes() {
        Set<String> unordered = Set.of("BOOLEAN", "JSON", "BLOB", "UUID");
        return flatTypes().stream()
                .filter(type -> !unordered.contains(type.toString()))
                .toList();
    }

    @Test
    void everyTypeComesBackFromFreshRowsLogsAndBaseFiles() {
        TableDefinition table =
                test.create(Samples.tableOf("t", Samples.allTypes()).key("id").option("buckets", "1"));
        List<Change> rows = Samples.rowsOf(Samples.allTypes());
        assertSameRows(test.rows(table, table.columns(), List.of(), rows), rows);

        test.flush(table, rows);
        assertSameRows(test.rows(table), rows);
        assertSameRows(test.find(table, rows), rows);

        test.compact(table);
        assertSameRows(test.rows(table, rows.get(0)), rows);
        assertSameRows(test.find(table, rows), rows);
    }

    @Test
    void negativeZeroKeepsItsSignAsAValueAndEqualsZeroAsAKey() {
        TableDefinition table = test.create(Tables.named("t")
                .column("k", ColumnType.Scalar.DOUBLE)
                .column("v", ColumnType.Scalar.FLOAT)
                .key("k")
                .partitionedBy("k"));
        test.flush(table, row(0.0, 1f));
        test.flush(table, row(-0.0, -0f));
        test.compact(table);

        assertThat(test.rows(table)).containsExactly(List.of(-0.0, -0f));
    }

    @ParameterizedTest
    @MethodSource("flatTypes")
    void everyFlatTypeServesAsKeyAndPartition(ColumnType type) {
        TableDefinition table = test.create(Tables.named("t")
                .column("k", type)
                .column("p", type)
                .key("k", "p")
                .partitionedBy("p"));
        List<Change> rows =
                Samples.of(type).stream().map(value -> row(value, value)).toList();
        test.flush(table, rows);

        assertSameRows(test.rows(table, table.columns(), List.of(), rows), rows);
        assertSameRows(test.find(table, rows), rows);
        for (Change row : rows) {
            Object value = row.values().get(0);
            List<Filter> filters = List.of(Filter.equal("k", value), Filter.equal("p", value));
            assertSameRows(test.rows(table, table.columns(), filters, List.of()), List.of(row));
        }
    }

    @ParameterizedTest
    @MethodSource("orderedTypes")
    void storedValuesOrderAsTheirTypeDoes(ColumnType type) {
        TableDefinition table = test.create(Tables.named("t")
                .column("id", ColumnType.Scalar.INTEGER)
                .column("ts", type)
                .key("id")
                .option("ordering", "ts")
                .option("buckets", "1"));
        List<Object> rising = Samples.of(type).stream().sorted(Values::compare).toList();
        List<Change> winners = new ArrayList<>();
        List<Change> late = new ArrayList<>();
        for (int i = 1; i < rising.size(); i++) {
            winners.add(row(i, rising.get(i)));
            late.add(delete(i, rising.get(i - 1)));
        }
        test.flush(table, winners);
        test.compact(table);
        test.flush(table, late);

        assertSameRows(test.rows(table), winners);
    }

    @Test
    void theWidestTableAndLargeValuesFitTheLakesMemory() {
        List<ColumnType> types = Collections.nCopies(TableSpec.MAX_COLUMNS - 1, ColumnType.Scalar.VARCHAR);
        TableDefinition table =
                test.create(Samples.tableOf("t", types).key("id").option("buckets", "1"));
        List<Change> rows = new ArrayList<>(Samples.rowsOf(types));
        List<Object> large = new ArrayList<>(rows.get(0).values());
        large.set(1, "x".repeat(8 << 20));
        rows.set(0, new Change(large, false));
        test.flush(table, rows);
        test.compact(table);

        assertThat(test.rows(table).stream().map(List::hashCode))
                .containsExactlyInAnyOrderElementsOf(
                        rows.stream().map(row -> row.values().hashCode()).toList());
    }
}
