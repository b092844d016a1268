package dev.forebay.node;

import static dev.forebay.node.SimulatedNode.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.service.Start;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.node.SimulatedNode.Change;
import dev.forebay.tableserver.TableEdit;
import dev.forebay.tableserver.server.Limits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Large writes and edits, whose rows go straight to the warehouse. */
class MarkersTest {
    private static final Limits SMALL_IS_LARGE =
            new Limits(1 << 20, 1 << 30, 1 << 30, 4 << 20, 1 << 30, 1 << 30, 100_000, 1000, 10_000);
    private static final int ROWS = 5000;

    @TempDir
    Path folder;

    private SimulatedNode node;

    @BeforeEach
    void start() {
        node = new SimulatedNode(folder, 1, SMALL_IS_LARGE);
    }

    @AfterEach
    void nothingLeaks() {
        node.close();
    }

    @Test
    void aLargeWriteBypassesTheLogAndIsOneCommitInItsPlace() {
        TableDefinition table = node.create("t", "(id INT PRIMARY KEY, v VARCHAR)");
        node.write(table, Change.upsert(1, "before"), Change.upsert(-1, "before"));
        node.write(table, "load", List.of(many("load")));
        node.write(table, Change.upsert(2, "after"));
        assertThat(node.metric("wal_bytes")).isLessThan(ROWS);

        node.crashAndRestart();
        assertThat(node.write(table, "load", List.of(many("repeat")))).isEqualTo(ROWS);

        assertThat(node.sql("SELECT v, count(*) FROM t GROUP BY v"))
                .containsExactlyInAnyOrder(row("before", 1L), row("load", ROWS - 1L), row("after", 1L));
        assertThat(node.sql("SELECT v, count(DISTINCT _commit) FROM \"t$changes\" GROUP BY v ORDER BY min(_commit)"))
                .containsExactly(row("before", 1L), row("load", 1L), row("after", 1L));
    }

    @Test
    void aPowerCutAtAnyStepLeavesALargeWriteWholeOrAbsentAndNoStrayFile() throws IOException {
        TableDefinition table = node.create("t", "(id INT, v VARCHAR) WITH ('shards' = '1')");
        long stored = 0;
        int steps = 0;
        for (boolean answered = false; !answered; steps++) {
            node.disk().crashAfter(steps);
            try {
                node.write(table, null, List.of(many("load")));
                answered = true;
            } catch (ForebayException cut) {
                assertThat(node.disk().hasCrashed()).isTrue();
            }
            node.crashAndRestart();
            long count = node.count("t");
            assertThat(count).isIn(stored + ROWS, answered ? stored + ROWS : stored);
            stored = count;
        }
        node.node().checkpoint();
        assertThat(steps).isGreaterThan(4);
        try (Stream<Path> files = Files.walk(folder.resolve("warehouse/default/t/.hoodie/.forebay/changes-1"))) {
            assertThat(files.filter(file -> file.toString().endsWith(".changes")))
                    .hasSize((int) (stored / ROWS));
        }
    }

    @Test
    void aLargeWriteGoesThroughTheLogIfTheWarehouseRefusesIt() {
        TableDefinition table = node.create("t", "(id INT, v VARCHAR)");
        node.disk().failNextSync(path -> path.toString().contains(".changes"));
        node.write(table, null, List.of(many("load")));
        assertThat(node.metric("wal_bytes")).isGreaterThan(ROWS);
        assertThat(node.count("t")).isEqualTo(ROWS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"(id INT PRIMARY KEY, v VARCHAR)", "(id INT, v VARCHAR)"})
    void ofTwoOverwritesOfOnePartitionTheSecondToEndIsRefused(String columns) {
        TableDefinition table = node.create("t", columns);
        node.write(table, Change.upsert(1, "old"));
        try (TableEdit slow = node.node().shards().beginEdit(table);
                VectorSchemaRoot rows = node.batchOf(table, List.of(Change.upsert(2, "slow")))) {
            node.sql("INSERT OVERWRITE t VALUES (3, 'fast')");
            slow.add(rows);
            assertThatThrownBy(slow::commitOverwrite)
                    .isInstanceOfSatisfying(
                            ForebayException.class,
                            failure -> assertThat(failure.code()).isEqualTo(ErrorCode.CONFLICT))
                    .hasMessageContaining("t");
        }
        assertThat(node.sql("SELECT * FROM t")).containsExactly(row(3, "fast"));
    }

    @Test
    void manyWritesDuringAnOverwriteStayAndKeepTheirOrder() {
        TableDefinition table = node.create("t", "(id INT PRIMARY KEY, v VARCHAR)");
        node.write(table, Change.upsert(-1, "old"));
        String wide = "w".repeat(400);
        try (TableEdit edit = node.node().shards().beginEdit(table);
                VectorSchemaRoot rows = node.batchOf(
                        table, List.of(Change.upsert(-2, "new"), Change.upsert(1, "new"), Change.upsert(2, "new")))) {
            node.write(table, null, List.of(many(wide)));
            node.write(table, Change.delete(2), Change.upsert(3, "last"));
            edit.add(rows);
            edit.commitOverwrite();
        }
        node.crashAndRestart();
        assertThat(node.sql("SELECT v, count(*) FROM t GROUP BY v"))
                .containsExactlyInAnyOrder(row("new", 1L), row(wide, ROWS - 2L), row("last", 1L));
    }

    @Test
    void aKeyThatIsDeletedDuringAnOverwriteLosesItsNewRowToo() {
        TableDefinition table = node.create("t", "(id INT PRIMARY KEY, ts INT) WITH ('ordering' = 'ts')");
        UUID writer = UUID.randomUUID();
        node.stream(table, writer, 0, List.of(Change.delete(5)));
        node.sql("INSERT INTO t VALUES (1, 5), (3, 5), (4, 5)");
        List<Change> higher =
                IntStream.rangeClosed(1, 6).mapToObj(id -> Change.upsert(id, 9)).toList();
        try (TableEdit edit = node.node().shards().beginEdit(table);
                VectorSchemaRoot rows = node.batchOf(table, higher)) {
            node.write(table, Change.delete(1), Change.delete(2));
            node.sql("ALTER TABLE t ADD note VARCHAR");
            node.sql("DELETE FROM t WHERE id = 3");
            node.write(table, Change.delete(4), Change.upsert(4, 10));
            // Neither a repeat of an earlier write nor a delete that is too late for the new row removes it.
            node.stream(table, writer, 0, List.of(Change.delete(5)));
            node.write(table, Change.delete(6, 8));
            edit.add(rows);
            edit.commitOverwrite();
        }
        node.crashAndRestart();
        assertThat(node.sql("SELECT id, ts FROM t")).containsExactlyInAnyOrder(row(4, 10), row(5, 9), row(6, 9));
    }

    @Test
    void aSubscriberGoesOnUntilAColumnThatItReadsChangesItsType() {
        TableDefinition first = node.create("t", "(id INT PRIMARY KEY, n INT, v VARCHAR) WITH ('shards' = '1')");
        node.sql("INSERT INTO t VALUES (1, 1, 'a')");
        node.sql("ALTER TABLE t RENAME v TO w");
        node.sql("ALTER TABLE t ALTER n TYPE BIGINT");
        node.sql("INSERT INTO t VALUES (2, 5000000000, 'b')");
        node.node().checkpoint();

        assertThat(node.changes(first, Start.Named.EARLIEST, Selection.of("id", "v")))
                .containsExactly(row(1, "a"), row(2, "b"));
        assertThatThrownBy(() -> node.changes(first, Start.Named.EARLIEST, Selection.ALL))
                .hasMessageContaining("Column 'n' of table t became BIGINT")
                .hasMessageContaining("position p1:0");
    }

    private static List<Change> many(String value) {
        return IntStream.range(0, ROWS).mapToObj(id -> Change.upsert(id, value)).toList();
    }
}
