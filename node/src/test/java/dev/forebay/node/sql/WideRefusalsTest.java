package dev.forebay.node.sql;

import static dev.forebay.model.error.ErrorCode.INVALID_ROW;
import static dev.forebay.model.error.ErrorCode.LIMIT_EXCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class WideRefusalsTest {
    @RegisterExtension
    static final SqlNode NODE = new SqlNode();

    @Test
    void aSumPastItsTypeIsRefusedUntilTheColumnIsWidened() {
        NODE.run("CREATE TABLE sums (k INT PRIMARY KEY, n INT) WITH ('aggregate.n' = 'sum')");
        NODE.rows("INSERT INTO sums VALUES (1, 2147483647)");

        NODE.refusal("INSERT INTO sums VALUES (2, 5), (1, 1)", INVALID_ROW, "'n'", "widen the column");
        assertThat(NODE.rows("FROM sums")).containsExactly("1|2147483647");

        NODE.run("ALTER TABLE sums ALTER n TYPE BIGINT; INSERT INTO sums VALUES (1, 1)");
        assertThat(NODE.rows("FROM sums")).containsExactly("1|2147483648");
    }

    @Test
    void aStreamsColumnNeedsItsOrderingValue() {
        NODE.run("""
                CREATE TABLE films (k INT PRIMARY KEY, title VARCHAR, edited INT)
                WITH ('stream.catalog.columns' = 'title', 'stream.catalog.ordering' = 'edited')""");

        NODE.refusal("INSERT INTO films (k, title) VALUES (1, 'a')", INVALID_ROW, "'edited'", "'catalog'");
        NODE.refusal("INSERT INTO films VALUES (1, 'a', 1), (2, 'b', NULL)", INVALID_ROW, "row 2", "'edited'");
        assertThat(NODE.rows("FROM films")).isEmpty();
    }

    @Test
    void partsThatEachFitMayNotGrowARowPastItsLimit() {
        NODE.run("""
                CREATE TABLE pages (k INT PRIMARY KEY, a VARCHAR, b VARCHAR)
                WITH ('stream.x.columns' = 'a', 'stream.y.columns' = 'b');
                INSERT INTO pages (k, a) SELECT 1, repeat('a', 3000000)""");

        NODE.refusal("INSERT INTO pages (k, b) SELECT 1, repeat('b', 3000000)", LIMIT_EXCEEDED, "would have");
        assertThat(NODE.rows("SELECT length(a), b FROM pages")).containsExactly("3000000|NULL");
    }
}
