package dev.forebay.lake;

import static dev.forebay.lake.Change.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableAlterations;
import dev.forebay.model.table.TableChange;
import dev.forebay.model.table.TableDefinition;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RewriteAcrossAlterTest {
    /** The master refuses a file that is newer than the definition which it leased out with the task. */
    @Test
    void aTaskKeepsTheColumnsThatItWasGiven(@TempDir Path folder) throws Exception {
        try (TestLake test = new TestLake(folder)) {
            TableDefinition first = test.create(Tables.named("t").column("id", ColumnType.Scalar.INTEGER));
            test.flush(first, row(1));
            test.flush(first, row(2));
            Rewrite clustering =
                    test.lake.table(first).planRewrite(Rewrite.Scope.ALL).orElseThrow();
            TableDefinition renamed = TableAlterations.apply(first, new TableChange.RenameColumn("id", "n"));
            test.flush(renamed, row(3));

            List<DataFile> staged = test.stage(first, clustering);

            assertThat(staged).map(DataFile::schemaVersion).containsExactly(first.schemaVersion());
            assertThat(test.lake.table(renamed).completeRewrite(clustering, staged))
                    .as("it is planned anew")
                    .isFalse();
            test.compact(renamed);
            assertThat(test.rows(renamed)).containsExactlyInAnyOrder(List.of(1), List.of(2), List.of(3));
        }
    }
}
