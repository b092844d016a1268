package dev.forebay.node.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.error.ErrorCode;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class WritesTest {
    @RegisterExtension
    static final SqlNode NODE = new SqlNode();

    @BeforeEach
    void createTable() {
        NODE.run("""
                DROP TABLE IF EXISTS t;
                CREATE TABLE t (id INT PRIMARY KEY, n SMALLINT, s VARCHAR, ts BIGINT) WITH ('ordering' = 'ts');
                INSERT INTO t VALUES (1, 10, 'a', 5), (2, 20, 'b', 5), (3, 30, 'c', 5)""");
    }

    @Test
    void insertTakesColumnsInAnyOrder() {
        NODE.run("""
                INSERT INTO t (ts, ID) VALUES (5, 1);
                INSERT INTO t BY NAME SELECT 'x' AS s, 6 AS ts, 2 AS id;
                WITH t AS (SELECT 4 AS id) INSERT INTO t (id, ts) SELECT id, 0 FROM t""");
        assertThat(all()).containsExactly("1|NULL|NULL|5", "2|NULL|x|6", "3|30|c|5", "4|NULL|NULL|0");
    }

    @Test
    void eachValueIsCastToItsColumnAlone() {
        NODE.run(
                "INSERT INTO t VALUES ('1', 1.0, 7, 9007199254740993), (2, '2', 'x', 6e0), (3, (SELECT max(n) FROM t), 1.50, 5)");
        assertThat(all()).containsExactly("1|1|7|9007199254740993", "2|2|x|6", "3|30|1.50|5");
    }

    @Test
    void laterRowsOfOneStatementWin() {
        NODE.run("INSERT INTO t SELECT i % 3 + 1, 0, i, 5 FROM range(300000) r(i) ORDER BY i DESC");
        assertThat(all()).containsExactly("1|0|0|5", "2|0|1|5", "3|0|2|5");
    }

    @Test
    void aBadValueIsNamedAndNothingIsStored() {
        NODE.refusal(
                "INSERT INTO t VALUES (4, 1, '', 1), (5, 70000, '', 1)",
                ErrorCode.INVALID_ROW,
                "Column 'n' of table t",
                "70000");
        NODE.refusal(
                "INSERT INTO t SELECT i, i // 10, '', 9 FROM range(327681) r(i)",
                ErrorCode.INVALID_ROW,
                "Column 'n' of table t: '32768' does not fit SMALLINT");
        NODE.refusal("UPDATE t SET n = s WHERE id = 2", ErrorCode.INVALID_ROW, "Column 'n' of table t: 'b'");
        NODE.refusal("INSERT INTO t (id) VALUES (9)", ErrorCode.INVALID_ROW, "ts");
        NODE.refusal("INSERT INTO t VALUES (9, 9)", ErrorCode.INVALID_ARGUMENT, "2 values for 4 columns");
        NODE.refusal("INSERT INTO t (id, ID) VALUES (9, 9)", ErrorCode.INVALID_ARGUMENT, "given twice");
        NODE.refusal("INSERT INTO t BY NAME SELECT 1 AS colour", ErrorCode.INVALID_ARGUMENT, "colour");
        assertThat(NODE.rows("SELECT count(*) FROM t$changes")).containsExactly("3");
    }

    @Test
    void wideRowsAreWrittenInSeveralBatches() {
        NODE.run("INSERT INTO t SELECT i + 10, 0, repeat('x', 20000), 0 FROM range(2000) r(i)");
        assertThat(NODE.rows("SELECT sum(strlen(s)) FROM t WHERE id >= 10")).containsExactly("40000000");
    }

    @Test
    void updateAndDeleteReadOtherRelations() {
        NODE.run("""
                UPDATE t AS x SET n = x.n + v.more, s = n, ts = ts + 1 FROM (VALUES (1, 5)) v(id, more) WHERE x.id = v.id;
                UPDATE default.t SET s = (SELECT max(u.id) FROM t u WHERE u.id < t.id) WHERE id = 3;
                WITH t AS (SELECT 2 AS id) DELETE FROM t gone USING t WHERE gone.id = t.id""");
        assertThat(all()).containsExactly("1|15|10|6", "3|30|2|5");
    }

    @Test
    void aDeleteHoldsAgainstOlderRowsOnly() {
        NODE.run("CALL flush('t'); DELETE FROM t; INSERT INTO t VALUES (1, 0, 'late', 4), (2, 0, 'tie', 5)");
        assertThat(all()).containsExactly("2|0|tie|5");
    }

    @Test
    void updatesThatCannotBeRightAreRefused() {
        NODE.refusal("UPDATE t SET ts = 7 - id", ErrorCode.INVALID_ROW, "Column 'ts'", "from 5 to 4");
        NODE.refusal("UPDATE t SET id = 9", ErrorCode.UNSUPPORTED, "key column 'id'");
        NODE.run("CREATE TABLE appended (n INT)");
        NODE.refusal("UPDATE appended SET n = 1", ErrorCode.UNSUPPORTED, "UPDATE", "append table appended");
        NODE.refusal("DELETE FROM appended", ErrorCode.UNSUPPORTED, "DELETE", "append table appended");
        assertThat(all()).containsExactly("1|10|a|5", "2|20|b|5", "3|30|c|5");
    }

    @Test
    void racingUpdatesLoseNothing() {
        ExecutorService threads = Executors.newFixedThreadPool(6);
        try {
            CompletableFuture.allOf(IntStream.range(0, 36)
                            .mapToObj(i -> CompletableFuture.runAsync(
                                    () -> NODE.run("UPDATE t SET n = n + 1 WHERE id = 1"), threads))
                            .toArray(CompletableFuture<?>[]::new))
                    .join();
        } finally {
            threads.shutdown();
        }
        assertThat(NODE.rows("SELECT n FROM t WHERE id = 1")).containsExactly("46");
    }

    private static List<String> all() {
        return NODE.rows("FROM t ORDER BY id");
    }
}
