package dev.forebay.node;

import static dev.forebay.node.SimulatedNode.Change.delete;
import static dev.forebay.node.SimulatedNode.Change.upsert;
import static dev.forebay.node.SimulatedNode.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.model.table.TableDefinition;
import dev.forebay.node.SimulatedNode.Change;
import dev.forebay.tableserver.TableEdit;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where a resolved table's writes, or a view's state, meet an overwrite or the end of a retention. */
class ResolvedOverlapsTest {
    private static SimulatedNode node;

    @BeforeAll
    static void start(@TempDir Path folder) {
        node = new SimulatedNode(folder, 1, SimulatedNode.ROOMY);
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    @Test
    void aWriteDuringAnOverwriteIsMergedIntoTheOverwritesRow() {
        TableDefinition table = node.create("sums", "(k INT PRIMARY KEY, n INT, b TEXT) WITH ('aggregate.n' = 'sum')");
        node.sql("INSERT INTO sums VALUES (1, 1000, 'old'), (2, 1000, 'old')");

        overwrite(table, () -> node.sql("INSERT INTO sums (k, n) VALUES (1, 1), (2, 2)"), upsert(1, 10, "new"));

        assertThat(node.sql("FROM sums ORDER BY k")).containsExactly(row(1, 11, "new"), row(2, 2, null));
    }

    @Test
    void aWideRowThatCanMoveRefusesAnOverwriteThatItWouldUndo() {
        TableDefinition table = node.create(
                "roaming", "(k INT PRIMARY KEY, n INT, p INT) PARTITIONED BY (p) WITH ('aggregate.n' = 'sum')");
        node.sql("INSERT INTO roaming VALUES (1, 1000, 7)");

        assertThatThrownBy(() ->
                        overwrite(table, () -> node.sql("INSERT INTO roaming (k, n) VALUES (1, 1)"), upsert(1, 0, 7)))
                .hasMessageContaining("was written while its partition was being replaced");
        assertThat(node.sql("FROM roaming")).containsExactly(row(1, 1001, 7));
    }

    @Test
    void aDeleteDuringAnOverwriteLosesToANewerRowOnlyIfItHasAnOrderingValue() {
        TableDefinition table =
                node.create("ordered", "(k INT PRIMARY KEY, ts INT) WITH ('ordering' = 'ts', 'changelog' = 'full')");
        node.sql("INSERT INTO ordered VALUES (1, 40), (2, 40), (3, 40), (5, 40)");
        Runnable deletes = () -> {
            node.write(table, delete(1, 50), delete(2), delete(4, 50), delete(5, 200));
            node.sql("DELETE FROM ordered WHERE k = 3");
        };

        overwrite(table, deletes, upsert(1, 100), upsert(2, 100), upsert(3, 100), upsert(4, 100), upsert(5, 100));

        assertThat(node.sql("FROM ordered ORDER BY k")).containsExactly(row(1, 100), row(4, 100));
    }

    @Test
    void anIdempotencyKeyIsNewAgainAfterItsHourOnAQuietLog() {
        TableDefinition table = node.create("nightly", "(k INT PRIMARY KEY, n INT) WITH ('aggregate.n' = 'sum')");
        List<List<Change>> rows = List.of(List.of(upsert(1, 1)));
        node.write(table, "job", rows);
        node.write(table, "job", rows);
        node.advanceClock(Duration.ofHours(2));
        node.write(table, "job", rows);

        assertThat(node.sql("FROM nightly")).containsExactly(row(1, 2));
    }

    @Test
    void aTombstoneThatTheLakeHasDroppedHoldsOffNeitherAnOverwriteNorAViewsRow() {
        String rest =
                "(k INT PRIMARY KEY, ts INT) WITH ('ordering' = 'ts', 'tombstone.retention' = '1m', 'shards' = '1'%s)";
        TableDefinition full = node.create("imaged", rest.formatted(", 'changelog' = 'full'"));
        TableDefinition plain = node.create("plain", rest.formatted(""));
        node.sql("CREATE MATERIALIZED VIEW copied WITH ('shards' = '1') AS FROM plain");
        for (int round = 0; round < 2; round++) {
            for (TableDefinition table : List.of(full, plain)) {
                node.write(table, round == 0 ? delete(1, 10) : upsert(2, 1));
                node.sql("CALL flush('" + table.name() + "')");
                node.sql("CALL compact('" + table.name() + "')");
            }
            node.advanceClock(Duration.ofMinutes(5));
        }
        node.sql("INSERT OVERWRITE imaged VALUES (1, 5)");
        node.sql("INSERT OVERWRITE plain VALUES (1, 5)");
        node.sql("CALL sync('copied')");

        assertThat(List.of("imaged", "plain", "copied"))
                .allSatisfy(name -> assertThat(node.sql("FROM " + name)).containsExactly(row(1, 5)));
    }

    @Test
    void aViewGoesOnWhenItsBadRowIsCorrectedManyChangesLater() {
        node.create("texts", "(k INT PRIMARY KEY, s TEXT) WITH ('shards' = '1')");
        node.sql("CREATE MATERIALIZED VIEW total WITH ('shards' = '1') AS SELECT sum(s::INT)::INT AS n FROM texts");
        node.sql("INSERT INTO texts VALUES (-1, 'x')");
        node.sql("INSERT INTO texts SELECT i, '1' FROM range(70000) r(i)");
        assertThatThrownBy(() -> node.sql("CALL sync('total')")).hasMessageContaining("'x'");

        node.sql("INSERT INTO texts VALUES (-1, '1')");
        node.sql("CALL sync('total')");

        assertThat(node.sql("FROM total")).containsExactly(row(70_001));
    }

    private static void overwrite(TableDefinition table, Runnable meanwhile, Change... rows) {
        try (TableEdit edit = node.node().shards().beginEdit(table);
                VectorSchemaRoot batch = node.batchOf(table, List.of(rows))) {
            edit.add(batch);
            meanwhile.run();
            edit.commitOverwrite();
        }
    }
}
