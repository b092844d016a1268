package dev.forebay.node;

import static dev.forebay.node.SimulatedNode.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.disk.AtomicFile;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.node.SimulatedNode.Change;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PurgeTest {
    /** It repeats itself, so that no compressed file shows it undecoded. */
    private static final String SECRET = "secret-".repeat(8);

    private static final String KEPT = "public-".repeat(8);

    @TempDir
    Path folder;

    @TempDir
    Path scratch;

    @ParameterizedTest
    @ValueSource(
            strings = {
                ", PRIMARY KEY (id)) WITH ('ordering' = 'ts')",
                ", PRIMARY KEY (id, part)) PARTITIONED BY (part)",
                ") PARTITIONED BY (part)"
            })
    void noFileHoldsADeletedValueAfterwards(String kind) throws Exception {
        try (SimulatedNode node = new SimulatedNode(folder, 1, SimulatedNode.ROOMY)) {
            node.create(
                    "t", "(id INT, part INT, ts INT, email VARCHAR, tags STRUCT(names VARCHAR[]), old VARCHAR" + kind);
            insert(node, 0);
            node.sql("CALL flush('t')");
            node.sql("CALL compact('t')");
            insert(node, 10);
            node.sql("ALTER TABLE t DROP COLUMN old");
            node.sql("CALL flush('t')");
            node.node().checkpoint();
            node.sql("INSERT INTO t VALUES (21, 1, 1, '%s', NULL)".formatted(SECRET));
            node.sql("DELETE FROM t WHERE id % 2 = 1");
            node.sql("CALL flush('t')");
            // The drop has made a rewrite due, whose half-written files could not be decoded.
            node.sql("CALL cluster('t')");
            assertThat(holding(SECRET))
                    .anyMatch(file -> file.endsWith(".wal"))
                    .anyMatch(file -> file.endsWith(".changes"))
                    .anyMatch(file -> file.startsWith("warehouse") && file.endsWith(".parquet"));
            long changes = node.count("\"t$changes\"");

            purgeBesideAStream(node);

            assertThat(holding(SECRET)).isEmpty();
            assertThat(holding(KEPT))
                    .anyMatch(file -> file.endsWith(".changes"))
                    .anyMatch(file -> file.endsWith(".parquet"));
            node.crashAndRestart();
            assertThat(node.sql("SELECT count(*), min(email), max(email) FROM t"))
                    .containsExactly(row(10L, KEPT, KEPT));
            assertThat(node.count("\"t$changes\"")).isEqualTo(changes);
        }
    }

    @Test
    void whatAnOverwriteReplacedAndWhatADeleteCarriedGoToo() throws Exception {
        try (SimulatedNode node = new SimulatedNode(folder, 1, SimulatedNode.ROOMY)) {
            TableDefinition table =
                    node.create("t", "(id INT PRIMARY KEY, ts INT, email VARCHAR) WITH ('ordering' = 'ts')");
            node.write(table, Change.upsert(1, 9, SECRET));
            node.sql("INSERT OVERWRITE t VALUES (1, 2, '%s')".formatted(KEPT));
            node.write(table, Change.delete(2, 5, SECRET), Change.upsert(2, 4, SECRET), Change.upsert(3, 1, SECRET));
            node.write(table, Change.delete(3, 1), Change.upsert(3, 1, "back"));

            node.sql("CALL purge('t')");

            assertThat(holding(SECRET)).isEmpty();
            assertThat(node.sql("SELECT id, email FROM t")).containsExactlyInAnyOrder(row(1, KEPT), row(3, "back"));
            assertThat(node.sql("SELECT id, email FROM \"t$changes\" WHERE _op = 'upsert'"))
                    .containsExactlyInAnyOrder(row(1, KEPT), row(3, "back"));
        }
    }

    @Test
    void soDoesASegmentThatACrashLeftHalfWritten() throws Exception {
        try (SimulatedNode node = new SimulatedNode(folder, 1, SimulatedNode.ROOMY)) {
            node.write(node.create("t", "(email VARCHAR)"), Change.upsert(KEPT));
            node.node().checkpoint();
            node.cutPower();
            Path segment = folder.resolve("warehouse/default/t/.hoodie/.forebay/changes-1/000-1.changes");
            Files.writeString(AtomicFile.temporaryFor(segment), SECRET);
            node.start();

            node.sql("CALL purge('t')");

            assertThat(holding(SECRET)).isEmpty();
        }
    }

    /** Another table's rows keep coming into the log's newest file. */
    private static void purgeBesideAStream(SimulatedNode node) {
        TableDefinition other = node.create("other", "(n INT)");
        CompletableFuture<Void> purge = CompletableFuture.runAsync(() -> node.sql("CALL purge('t')"));
        while (!purge.isDone()) {
            node.write(other, Change.upsert(1));
        }
        purge.join();
    }

    private static void insert(SimulatedNode node, int first) {
        node.sql("""
                INSERT INTO t SELECT i, i %% 3, 1, text, {'names': [text]}, text
                FROM (SELECT i, if(i %% 2 = 1, '%s', '%s') AS text FROM range(%d, %d) AS r(i))""".formatted(SECRET, KEPT, first, first + 10));
    }

    private List<String> holding(String text) throws IOException, SQLException {
        return DecodedFiles.holding(text, folder, scratch);
    }
}
