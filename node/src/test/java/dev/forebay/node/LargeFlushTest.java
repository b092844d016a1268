package dev.forebay.node;

import static dev.forebay.node.SimulatedNode.row;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LargeFlushTest {
    @Test
    void shardsThatAreWrittenSideBySideKeepEachKeysLastChange(@TempDir Path folder) {
        try (SimulatedNode node = new SimulatedNode(folder, 1, SimulatedNode.ROOMY)) {
            node.create("t", "(k INT, p INT, v INT, PRIMARY KEY (k, p)) PARTITIONED BY (p)");
            node.sql(
                    "INSERT INTO t SELECT range % 300000, range % 3, range // 300000 FROM range(600000) ORDER BY range");

            node.sql("CALL flush('t')");
            node.crashAndRestart();

            assertThat(node.sql("SELECT count(*), count(DISTINCT k), min(v) FROM t"))
                    .containsExactly(row(300_000L, 300_000L, 1));
        }
    }
}
