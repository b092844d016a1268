package dev.forebay.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Readers of some columns of change segments, whose blocks are large enough to have several strips. */
class SegmentColumnsTest {
    private static final String VALUES =
            "range, range % 2 = 0, md5(range::VARCHAR), [range, NULL], {'a': range / 8, 'b': ['x' || range]}, range % 100";

    @TempDir
    Path folder;

    private SimulatedNode node;

    @BeforeEach
    void start() {
        node = new SimulatedNode(folder, 1, SimulatedNode.ROOMY);
        node.create(
                "t",
                "(k INT PRIMARY KEY, flag BOOLEAN, text VARCHAR, list BIGINT[], nested STRUCT(a DECIMAL(20, 3), b VARCHAR[]), small TINYINT) WITH ('shards' = '1')");
        node.sql("INSERT INTO t SELECT " + VALUES + " FROM range(5000)");
    }

    @AfterEach
    void nothingLeaks() {
        node.close();
    }

    @Test
    void eachColumnComesAsItDidFromMemoryWhateverItsVersion() {
        node.sql("ALTER TABLE t ADD COLUMN later BIGINT");
        node.sql("INSERT INTO t SELECT " + VALUES + ", -range FROM range(5000, 9000)");
        node.sql("DELETE FROM t WHERE k % 1000 = 7");
        node.sql("ALTER TABLE t DROP COLUMN flag");
        node.sql("ALTER TABLE t ALTER COLUMN small TYPE BIGINT");
        List<String> queries = Stream.of("k", "text", "list::VARCHAR", "nested::VARCHAR", "small", "later", "_op")
                .flatMap(column -> Stream.of("", " WHERE small = 7", " WHERE text < '1'")
                        .map(filter -> "SELECT " + column + " FROM \"t$changes\"" + filter + " ORDER BY _offset"))
                .toList();
        var fromMemory = queries.stream().map(node::sql).toList();

        seal();

        assertThat(fromMemory).noneMatch(List::isEmpty);
        assertThat(queries.stream().map(node::sql).toList()).isEqualTo(fromMemory);
    }

    @Test
    void damageToOneColumnIsFoundByItsReadersAndMetByNoOther() throws IOException {
        seal();
        try (Stream<Path> files = Files.walk(folder.resolve("warehouse"))) {
            Path segment = files.filter(file -> file.toString().endsWith(".changes"))
                    .findFirst()
                    .orElseThrow();
            byte[] bytes = Files.readAllBytes(segment);
            // The hashes do not compress, and so fill the middle.
            bytes[bytes.length / 2] ^= 1;
            Files.write(segment, bytes);
        }

        assertThat(node.sql("SELECT max(k) FROM \"t$changes\"")).containsExactly(SimulatedNode.row(4999));
        assertThatThrownBy(() -> node.sql("SELECT max(text) FROM \"t$changes\""))
                .hasMessageContaining("fails its checksum");
    }

    private void seal() {
        node.sql("CALL flush('t')");
        node.node().checkpoint();
        node.crashAndRestart();
    }
}
