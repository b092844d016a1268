package dev.forebay.node.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** On the smallest node, whose queries share about 100 MB. */
class MemoryLimitTest {
    @RegisterExtension
    static final SqlNode NODE = new SqlNode();

    @Test
    void aTableLargerThanMemoryIsMergedJoinedAndSorted() {
        NODE.run("""
                CREATE TABLE big (id BIGINT PRIMARY KEY, version INT, pad VARCHAR) WITH ('ordering' = 'version');
                INSERT INTO big SELECT i, 1, repeat('x', 90) || i FROM range(1500000) r(i);
                CALL flush('big');
                UPDATE big SET version = 2 WHERE id % 5 = 0""");
        assertThat(NODE.rows("SELECT version, count(*) FROM big GROUP BY ALL ORDER BY ALL"))
                .containsExactly("1|1200000", "2|300000");
        assertThat(NODE.rows("SELECT count(*) FROM big a JOIN big b USING (pad) WHERE a.version = b.version"))
                .containsExactly("1500000");
        try (BatchStream sorted = NODE.open("SELECT id, pad FROM big ORDER BY pad DESC")) {
            assertThat(sorted.next()).isTrue();
            assertThat(sorted.batch().getVector(0).getObject(0)).isEqualTo(999_999L);
        }
    }

    @Test
    void aQueryThatCannotSpillIsRefusedAndTheNextOneRuns() {
        NODE.refusal("SELECT len(list(i)) FROM range(100000000) r(i)", ErrorCode.LIMIT_EXCEEDED, "memory limit");
        assertThat(NODE.rows("SELECT 1")).containsExactly("1");
    }
}
