package dev.forebay.lake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the SQL form of the merge rule, in scans, look-ups, flushes and compactions, to its Java form. */
class MergePropertyTest {
    private static final int KEYS = 12;

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"1, true, v", "2, true, file_index", "3, true, filename", "4, false, v", "5, false, file_index"})
    void everyReadEqualsTheFoldOfTheChanges(long seed, boolean ordered, String valueName) throws Exception {
        Random random = new Random(seed);
        try (TestLake test = new TestLake(folder, seed, 4000)) {
            Tables spec = Tables.named("t")
                    .column("id", ColumnType.Scalar.INTEGER)
                    .column("p", ColumnType.Scalar.VARCHAR)
                    .column("ts", ColumnType.Scalar.INTEGER)
                    .column(valueName, ColumnType.Scalar.BIGINT)
                    .key("id", "p")
                    .partitionedBy("p")
                    .option("buckets", "2");
            TableDefinition table = test.create(ordered ? spec.option("ordering", "ts") : spec);
            List<Change> flushed = new ArrayList<>();
            Optional<Rewrite> compaction = Optional.empty();
            for (int step = 0; step < 14; step++) {
                List<Change> changes = changes(random, step);
                test.flush(table, changes);
                flushed.addAll(changes);
                if (random.nextInt(3) == 0) {
                    compaction.ifPresent(planned -> test.finish(table, planned));
                    compaction = test.lake.table(table).planRewrite(Rewrite.Scope.ALL);
                }
                if (random.nextInt(6) == 0) {
                    test.restart();
                }
                check(test, table, flushed, changes(random, step));
            }
        }
    }

    private static void check(TestLake test, TableDefinition table, List<Change> flushed, List<Change> fresh) {
        List<Change> winners = fold(table, flushed);
        assertThat(test.rows(table)).containsExactlyInAnyOrderElementsOf(Fold.rowsOf(winners));
        assertThat(test.rows(table, table.columns(), List.of(), fresh))
                .containsExactlyInAnyOrderElementsOf(Fold.rowsOf(fold(
                        table, Stream.concat(flushed.stream(), fresh.stream()).toList())));
        List<Change> found = test.find(table, winners);
        assertThat(Fold.rowsOf(found)).containsExactlyInAnyOrderElementsOf(Fold.rowsOf(winners));
        if (table.orderingColumn().isPresent()) {
            assertThat(found.stream().map(change -> change.values().subList(0, 3)))
                    .containsExactlyInAnyOrderElementsOf(winners.stream()
                            .map(change -> change.values().subList(0, 3))
                            .toList());
        }
    }

    private static List<Change> changes(Random random, int step) {
        return IntStream.range(0, 1 + random.nextInt(KEYS))
                .mapToObj(i -> new Change(
                        List.of(
                                random.nextInt(KEYS / 2),
                                random.nextBoolean() ? "a" : "b",
                                step / 4 + random.nextInt(4) - 2,
                                random.nextLong()),
                        random.nextInt(3) == 0))
                .toList();
    }

    private static List<Change> fold(TableDefinition table, List<Change> changes) {
        Fold fold = new Fold(table);
        fold.apply(changes);
        return fold.changes();
    }
}
