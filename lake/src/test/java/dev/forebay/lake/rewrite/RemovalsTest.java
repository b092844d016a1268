package dev.forebay.lake.rewrite;

import static dev.forebay.lake.Change.delete;
import static dev.forebay.lake.Change.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.lake.FileChange;
import dev.forebay.lake.LakeScan;
import dev.forebay.lake.LakeSnapshot;
import dev.forebay.lake.Tables;
import dev.forebay.lake.TestLake;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.VectorValues;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RemovalsTest {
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
    void forgettingAPartitionTellsOfEachKeyOnceBeItLiveOrDeleted() {
        TableDefinition table = test.create(Tables.ordered("t").key("id", "v").partitionedBy("v"));
        test.flush(table, row(1, "a", 1), delete(2, "a", 1), row(1, "b", 1));
        test.compact(table);
        test.flush(table, row(1, "a", 2), row(3, "a", 2), delete(4, "a", 2));
        try (LakeSnapshot snapshot = test.lake.table(table).pin();
                FileChange change = snapshot.removePartitions(Set.of("v=a", "v=absent"))) {
            assertThat(deletesOf(table, change))
                    .containsExactlyInAnyOrderElementsOf(IntStream.rangeClosed(1, 4)
                            .mapToObj(id -> Arrays.<Object>asList(id, "a", null, 0L))
                            .toList());
            assertThat(rowsAfter(table, snapshot, change)).containsExactly(List.of(1, "b", 1));
        }
    }

    @Test
    void removingAnAppendTablesPartitionTellsOfWholeRows() {
        TableDefinition table = test.create(append());
        test.flush(table, row(1, "a"), row(1, "a"), row(2, "b"));
        test.flush(table, row(null, "a"));
        try (LakeSnapshot snapshot = test.lake.table(table).pin();
                FileChange change = snapshot.removePartitions(Set.of("p=a"))) {
            assertThat(deletesOf(table, change))
                    .containsExactlyInAnyOrder(List.of(1, "a", 0L), List.of(1, "a", 0L), Arrays.asList(null, "a", 0L));
            assertThat(rowsAfter(table, snapshot, change)).containsExactly(List.of(2, "b"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"n", "file_row_number"})
    void removingRowsRewritesOnlyTheirFiles(String name) {
        TableDefinition table = test.create(Tables.named("t").column(name, ColumnType.Scalar.INTEGER));
        test.flush(table, row(1), row(2), row(2), row(3));
        test.flush(table, row(4), row(5));
        test.flush(table, row(6));
        try (LakeSnapshot snapshot = test.lake.table(table).pin();
                LakeScan scan = snapshot.scan(List.of())) {
            Map<Object, Object> idByValue = new HashMap<>();
            test.rows(table, scan, List.of(table.column(name), LakeScan.ROW_ID), List.of())
                    .forEach(row -> idByValue.put(row.get(0), row.get(1)));
            try (BatchStream ids =
                            idsOf(Stream.of(5, 2, 4, 2).map(idByValue::get).toList());
                    FileChange change = snapshot.removeRows(ids)) {
                assertThat(deletesOf(table, change))
                        .containsExactlyInAnyOrder(List.of(2, 0L), List.of(4, 0L), List.of(5, 0L));
                assertThat(change.edit().removedFiles()).hasSize(2);
                assertThat(change.edit().addedFiles()).hasSize(1);
                assertThat(rowsAfter(table, snapshot, change))
                        .containsExactlyInAnyOrder(List.of(1), List.of(2), List.of(3), List.of(6));
            }
        }
    }

    @Test
    void largeRowsComeAFewAtATime() {
        TableDefinition table = test.create(Tables.named("t").column("b", ColumnType.Scalar.BLOB));
        Random random = new Random(1);
        test.flush(
                table,
                Stream.generate(() -> new byte[300_000])
                        .peek(random::nextBytes)
                        .limit(20)
                        .map(blob -> row((Object) blob))
                        .toList());
        List<Integer> sizes = new ArrayList<>();
        try (LakeSnapshot snapshot = test.lake.table(table).pin();
                FileChange change = snapshot.removePartitions(Set.of(""));
                BatchStream settled = change.settled(test.allocator)) {
            while (settled.next()) {
                sizes.add(settled.batch().getRowCount());
            }
        }
        assertThat(sizes).containsExactly(6, 6, 6, 2);
    }

    @Test
    void removingNoRowsChangesNothingAndAnUnknownOneIsRefused() {
        TableDefinition table = test.create(append());
        test.flush(table, row(1, "a"));
        try (LakeSnapshot snapshot = test.lake.table(table).pin();
                BatchStream none = idsOf(List.of());
                BatchStream unknown = idsOf(List.of("elsewhere:0"));
                FileChange change = snapshot.removeRows(none)) {
            assertThat(deletesOf(table, change)).isEmpty();
            assertThat(change.edit().removedFiles()).isEmpty();
            assertThatThrownBy(() -> snapshot.removeRows(unknown)).hasMessageContaining("no longer in table");
        }
    }

    private static Tables append() {
        return Tables.named("t")
                .column("n", ColumnType.Scalar.INTEGER)
                .column("p", ColumnType.Scalar.VARCHAR)
                .partitionedBy("p");
    }

    /** The values of each, and then its shard. */
    private List<List<Object>> deletesOf(TableDefinition table, FileChange change) {
        List<List<Object>> deletes = new ArrayList<>();
        int width = table.columns().size();
        try (BatchStream settled = change.settled(test.allocator);
                BatchStream toFlush = change.toFlush(test.allocator)) {
            while (settled.next()) {
                VectorSchemaRoot batch = settled.batch();
                for (int row = 0; row < batch.getRowCount(); row++) {
                    List<Object> values = new ArrayList<>();
                    for (int i = 0; i < width; i++) {
                        values.add(VectorValues.read(
                                batch.getVector(i), table.columns().get(i).type(), row));
                    }
                    assertThat(batch.getVector(width).getObject(row)).isEqualTo(true);
                    values.add(batch.getVector(width + 1).getObject(row));
                    deletes.add(values);
                }
            }
            assertThat(toFlush.next()).isFalse();
        }
        return deletes;
    }

    private List<List<Object>> rowsAfter(TableDefinition table, LakeSnapshot snapshot, FileChange change) {
        try (LakeSnapshot edited = snapshot.with(List.of(change.edit().numbered(1)));
                LakeScan scan = edited.scan(List.of())) {
            return test.rows(table, scan, table.columns(), List.of());
        }
    }

    private BatchStream idsOf(List<Object> ids) {
        Iterator<Object> left = ids.iterator();
        VectorSchemaRoot batch = VectorSchemaRoot.create(ArrowSchemas.of(List.of(LakeScan.ROW_ID)), test.allocator);
        return new BatchStream() {
            @Override
            public VectorSchemaRoot batch() {
                return batch;
            }

            @Override
            public boolean next() {
                if (!left.hasNext()) {
                    return false;
                }
                batch.allocateNew();
                VectorValues.write(batch.getVector(0), ColumnType.Scalar.VARCHAR, 0, left.next());
                batch.setRowCount(1);
                return true;
            }

            @Override
            public void close() {
                batch.close();
            }
        };
    }
}
