package dev.forebay.node.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.error.ErrorCode;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AppendChangesTest {
    @RegisterExtension
    static final SqlNode NODE = new SqlNode();

    @BeforeEach
    void createTable() {
        NODE.run(
                "DROP TABLE IF EXISTS t; CREATE TABLE t (n INT, s TEXT); INSERT INTO t VALUES (1, 'a'), (1, 'a'), (2, 'b')");
    }

    @Test
    void theRowsThatGoAreTheRowsThatComeBackEvenByChance() {
        NODE.run(
                "INSERT OVERWRITE t SELECT i % 1000, 'old' FROM range(50000) r(i); UPDATE t SET s = uuid() WHERE random() < 0.5");

        assertThat(NODE.rows("SELECT DISTINCT count(*) FROM t GROUP BY n")).containsExactly("50");
        assertThat(NODE.rows("SELECT count(*) BETWEEN 20000 AND 30000 FROM t WHERE s <> 'old'"))
                .containsExactly("true");
        assertThat(NODE.rows("""
                FROM t EXCEPT ALL (SELECT n, s FROM t$changes WHERE _op = 'insert'
                  EXCEPT ALL SELECT n, s FROM t$changes WHERE _op = 'delete')""")).isEmpty();
    }

    @Test
    void aRowThatIsMatchedTwiceChangesOnce() {
        NODE.run("""
                UPDATE t SET n = n + 10 FROM (VALUES (1), (1), (1)) v(k) WHERE n = k;
                WITH v AS (SELECT 2 AS k FROM range(3)) DELETE FROM t AS gone USING v WHERE gone.n = k""");

        assertThat(NODE.rows("FROM t")).containsExactly("11|a", "11|a");
        assertThat(NODE.rows("SELECT count(*) FROM t$changes WHERE _op = 'delete'"))
                .containsExactly("3");
    }

    @Test
    void otherUsesOfTheTableShowNoRowId() {
        NODE.run("""
                ALTER TABLE t RENAME s TO _forebay_row;
                UPDATE default.t SET _forebay_row = (SELECT max(unnested) FROM (SELECT unnest(['x', 'y']) AS unnested))
                  WHERE default.t.n = 2;
                DELETE FROM t WHERE (n + 1, 'y') IN (SELECT * FROM default.t)""");

        assertThat(NODE.rows("FROM t")).containsExactly("2|y");
    }

    @Test
    void whatCannotBeRightIsRefused() {
        NODE.refusal("UPDATE t SET n = unnest([1, 2])", ErrorCode.INVALID_ARGUMENT, "unnest gives rows");
        NODE.refusal("UPDATE t SET n = s", ErrorCode.INVALID_ROW, "Column 'n'");
        NODE.refusal("DELETE FROM t WHERE COLUMNS(*) IS NULL", ErrorCode.UNSUPPORTED, "COLUMNS");
        NODE.refusal("UPDATE t SET s = to_json(t)", ErrorCode.UNSUPPORTED, "whole row");

        assertThat(NODE.rows("FROM t ORDER BY n")).containsExactly("1|a", "1|a", "2|b");
    }

    @Test
    void racingUpdatesLoseNothing() {
        Stream.generate(() -> CompletableFuture.runAsync(
                        () -> NODE.run("UPDATE t SET n = n + 1"), task -> new Thread(task).start()))
                .limit(10)
                .toList()
                .forEach(CompletableFuture::join);

        assertThat(NODE.rows("FROM t ORDER BY n")).containsExactly("11|a", "11|a", "12|b");
    }
}
