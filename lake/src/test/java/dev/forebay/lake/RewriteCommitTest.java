package dev.forebay.lake;

import static dev.forebay.lake.Change.delete;
import static dev.forebay.lake.Change.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.model.key.RecordKeys;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableAlterations;
import dev.forebay.model.table.TableChange;
import dev.forebay.model.table.TableDefinition;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A rewrite changes no row, whatever happens between its plan and its commit. */
class RewriteCommitTest {
    private TestLake test;
    private TestEdits edits;

    @BeforeEach
    void open(@TempDir Path folder) {
        test = new TestLake(folder);
        edits = new TestEdits(test);
    }

    @AfterEach
    void close() throws Exception {
        test.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCompactionIsAbandonedIfItsGroupsWereForgottenOrSplit(boolean forget) {
        TableDefinition table = test.create(Tables.ordered("t").option("buckets", "1"));
        LakeTable hudi = test.lake.table(table);
        test.flush(table, row(1, "old", 9), delete(2, null, 9));
        Rewrite compaction = hudi.planRewrite(Rewrite.Scope.ALL).orElseThrow();
        List<DataFile> staged = test.stage(table, compaction);
        if (forget) {
            test.flush(table, List.of(edits.forgetting(table, "")), List.of(row(2, "new", 1)));
        } else {
            test.rescale(table, 2);
        }

        assertThat(hudi.completeRewrite(compaction, staged)).isFalse();
        assertThat(test.rows(table)).containsExactly(forget ? List.of(2, "new", 1) : List.of(1, "old", 9));
        assertThat(hudi.timeline()).allMatch(entry -> entry.state().equals("COMPLETED"));
        assertThat(TestLake.namesUnder(test.warehouse)).noneMatch(name -> name.contains("staged"));
    }

    @Test
    void aRescaleDealsOutTheLogsThatCameAfterItsPlan() {
        TableDefinition table = test.create(Tables.ordered("t").option("buckets", "1"));
        LakeTable hudi = test.lake.table(table);
        test.flush(table, row(1, "a", 1), row(2, "a", 1), delete(3, null, 9));
        Rewrite rescale = hudi.planRescale(4, Optional.empty()).orElseThrow();
        List<DataFile> staged = test.stage(table, rescale);
        test.flush(table, row(1, "b", 1), delete(2, null, 1), row(3, "late", 1), row(4, "b", 1));

        assertThat(hudi.completeRewrite(rescale, staged)).isTrue();
        assertThat(hudi.completeRewrite(rescale, staged)).isTrue();
        test.restart();
        assertThat(test.rows(table)).containsExactlyInAnyOrder(List.of(1, "b", 1), List.of(4, "b", 1));
        assertThat(test.find(table, List.of(row(4, "", 0)))).containsExactly(row(4, "b", 1));
    }

    /** Rows meet their buckets by position, which must hold from one row group to the next. */
    @Test
    void aRescaleOfSeveralRowGroupsLeavesEveryKeyInItsBucket() {
        TableDefinition table = test.create(Tables.ordered("t").option("buckets", "1"));
        List<Change> rows =
                IntStream.range(0, 260_000).mapToObj(id -> row(id, "", 1)).toList();
        test.flush(table, rows);
        test.rescale(table, 16);

        RecordKeys keys = new RecordKeys(table);
        List<Change> ofOneBucket = rows.stream()
                .filter(row -> RecordKeys.bucketOf(keys.hash(row.valuesOf(table, table.primaryKey())), 16) == 5)
                .toList();
        assertThat(test.find(table, ofOneBucket).size()).isPositive().isEqualTo(ofOneBucket.size());
    }

    @Test
    void aCountThatSplitsNoBucketEvenlyIsRefused() {
        TableDefinition table = test.create(Tables.ordered("t").option("buckets", "4"));
        assertThatThrownBy(() -> test.rescale(table, 6)).hasMessageContaining("6 is not a multiple of the present 4");
        assertThatThrownBy(() -> test.rescale(table, 2)).hasMessageContaining("buckets can only be split");
        assertThatThrownBy(() -> test.lake.table(table).planRescale(8, Optional.of("x=1")))
                .hasMessageContaining("no partition 'x=1'");
    }

    @Test
    void aClusteringIsAbandonedIfARowWasRemovedFromItsInputs() {
        TableDefinition table = test.create(Tables.named("t").column("id", ColumnType.Scalar.INTEGER));
        test.flush(table, row(1), row(2));
        test.flush(table, row(3));
        Rewrite clustering =
                test.lake.table(table).planRewrite(Rewrite.Scope.ALL).orElseThrow();
        LakeEdit removal = edits.removing(table, 1);
        test.flush(table, List.of(removal), List.of());

        assertThat(test.finish(table, clustering)).isFalse();
        test.compact(table);
        assertThat(test.files(table)).hasSize(1);
        assertThat(test.rows(table)).containsExactlyInAnyOrder(List.of(2), List.of(3));
        try (LakeSnapshot snapshot = test.lake.table(table).pin()) {
            assertThatThrownBy(() -> snapshot.check(removal)).hasMessageContaining("was replaced");
        }
    }

    @Test
    void hudiIsToldOnceMoreWhenNoFileHasAnOldName() {
        TableDefinition first = test.create(Tables.named("t").column("id", ColumnType.Scalar.INTEGER));
        test.flush(first, row(1));
        TableDefinition renamed = TableAlterations.apply(first, new TableChange.RenameColumn("id", "n"));
        test.flush(renamed, row(2));
        assertThat(test.lake.table(renamed).lacksSchema()).isFalse();

        test.compact(renamed);
        test.restart();
        assertThat(test.lake.table(renamed).lacksSchema()).isTrue();
        test.flush(renamed);
        assertThat(test.lake.table(renamed).lacksSchema()).isFalse();
    }

    @Test
    void aFileStagedBeforeARenameIsFlushedWithTheNewNames() {
        TableDefinition first = test.create(Tables.named("t").column("id", ColumnType.Scalar.INTEGER));
        test.flush(first, row(1), row(2));
        LakeEdit removal = edits.removing(first, 1);
        TableDefinition renamed = TableAlterations.apply(first, new TableChange.RenameColumn("id", "n"));
        assertThat(test.lake.table(renamed).lacksSchema()).isTrue();
        test.flush(renamed, List.of(removal), List.of());

        assertThat(test.lake.table(renamed).lacksSchema()).isFalse();
        assertThat(test.files(renamed)).map(DataFile::schemaVersion).containsExactly(2);
        assertThat(test.rows(renamed)).containsExactly(List.of(2));
    }
}
