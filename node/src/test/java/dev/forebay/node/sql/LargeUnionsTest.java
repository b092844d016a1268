package dev.forebay.node.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Results that DuckDB would never deliver if it streamed them. */
class LargeUnionsTest {
    @RegisterExtension
    static final SqlNode NODE = new SqlNode();

    @Test
    void aUnionOfLargeJoinsIsDeliveredWhole() {
        String odd = "SELECT i FROM range(%d) a(i) ANTI JOIN range(0, 1500000, 2) b(k) ON i = k";
        assertThat(NODE.rows(odd.formatted(1_500_000) + " UNION ALL " + odd.formatted(1_499_998))
                        .size())
                .isEqualTo(1_499_999);
    }

    @Test
    void soIsATableWhoseLogsAreMergedInSeveralParts() {
        NODE.run("CREATE TABLE backlog (id INT PRIMARY KEY) WITH ('buckets' = '4')");
        NODE.run("INSERT INTO backlog FROM range(2400000); CALL flush('backlog')");
        assertThat(NODE.rows("FROM backlog").size()).isEqualTo(2_400_000);
    }
}
