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
    void aRefusalShowsAnyText() {
        assertThat(NODE.refusal("UPDATE t SET n = '😀' || chr(0) || '𝄞é'", ErrorCode.INVALID_ROW, "'n'"))
                .hasMessage("Column 'n' of table t: '😀\0𝄞é' does not fit SMALLINT");
        NODE.refusal("INSERT INTO t VALUES (1, '😀', '', 5)", ErrorCode.INVALID_ROW, "Column 'n'", "'😀' to INT16");
        NODE.refusal("SELECT \"😀\" FROM t", ErrorCode.QUERY_FAILED, "\"😀\" not found");
        assertThat(NODE.refusal("SELECT error('😀')", ErrorCode.QUERY_FAILED, "😀"))
                .hasMessage("😀");
    }

    @Test
    void anUpdateMaySetAKeyToItself() {
        NODE.run("UPDATE t SET id = '2', n = 0, ts = 6 WHERE id = 2; UPDATE t SET s = 'x', id = id WHERE n > 0");
        assertThat(all()).containsExactly("1|10|x|5", "2|0|b|6", "3|30|x|5");
    }

    @Test
    void anUpdateMaySetAListOfColumns() {
        NODE.run("UPDATE t SET (s, n) = (n, id + 1), ts = 6 WHERE id = 1");
        NODE.refusal("UPDATE t SET (s, n) = (1, 2, 3)", ErrorCode.SYNTAX_ERROR, "SET (s, n) needs a list of 2 values");
        NODE.refusal("UPDATE t SET (s, n) = (SELECT 1, 2)", ErrorCode.SYNTAX_ERROR, "needs a list of 2 values");
        assertThat(all()).containsExactly("1|2|10|6", "2|20|b|5", "3|30|c|5");
    }

    @Test
    void aRowThatIsMatchedTwiceIsDeletedOnce() {
        NODE.run("DELETE FROM t USING (VALUES (1), (1), (3)) v(k) WHERE id = k");
        assertThat(NODE.rows("SELECT id FROM t$changes WHERE _op = 'delete' ORDER BY id"))
                .containsExactly("1", "3");
    }

    @Test
    void anOffsetInTextIsConvertedToUtc() {
        NODE.run("""
                CREATE TABLE seen (id INT PRIMARY KEY, t TIMESTAMP, s STRUCT(l TIMESTAMP[]));
                INSERT INTO seen VALUES (1, '2024-01-01T10:00:00+02:00', {'l': ['2024-01-01 10:00:00-01']}),
                  (2, '0001-01-01 00:00:00.000001', NULL), (3, TIMESTAMP '1582-10-10 23:59:59.999999', NULL),
                  (4, TIMESTAMP_NS '1969-12-31 23:59:59.5', NULL), (5, DATE '9999-12-31', NULL), (6, NULL, NULL);
                UPDATE seen SET t = '2024-01-01 00:15:00+05:30' WHERE id = 6""");
        assertThat(NODE.rows("SELECT t::VARCHAR, s.l[1]::VARCHAR FROM seen ORDER BY id"))
                .containsExactly(
                        "2024-01-01 08:00:00|2024-01-01 11:00:00",
                        "0001-01-01 00:00:00.000001|NULL",
                        "1582-10-10 23:59:59.999999|NULL",
                        "1969-12-31 23:59:59.5|NULL",
                        "9999-12-31 00:00:00|NULL",
                        "2023-12-31 18:45:00|NULL");
        NODE.refusal("INSERT INTO seen (id, t) VALUES (7, 'soon')", ErrorCode.INVALID_ROW, "Column 't'", "soon");
        NODE.refusal("UPDATE seen SET t = 'soon'", ErrorCode.INVALID_ROW, "'soon' does not fit TIMESTAMP");
    }

    @Test
    void aTableMayBeChangedFromItsNamesakeInAnotherDatabase() {
        NODE.run("""
                CREATE DATABASE other;
                CREATE TABLE other.t (id INT PRIMARY KEY, n INT, set INT);
                INSERT INTO other.t VALUES (1, 1, 0), (2, 2, 0);
                UPDATE other.t SET n = default.t.n + 1 FROM default.t WHERE default.t.id = other.t.id;
                UPDATE other.t SET set = (SELECT n FROM default.t WHERE default.t.id = other.t.id + 1);
                DELETE FROM t USING other.t WHERE default.t.id = other.t.id""");
        assertThat(NODE.rows("FROM other.t ORDER BY id")).containsExactly("1|11|20", "2|21|30");
        assertThat(all()).containsExactly("3|30|c|5");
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
        NODE.refusal("UPDATE t SET id = least(id, 2)", ErrorCode.INVALID_ROW, "'id'", "key column", "from 3 to 2");
        NODE.refusal("UPDATE t SET id = NULL WHERE id = 1", ErrorCode.INVALID_ROW, "'id'", "from 1 to NULL");
        NODE.refusal("UPDATE t SET n = unnest([1, 2])", ErrorCode.INVALID_ARGUMENT, "unnest gives rows");
        NODE.refusal("UPDATE t SET s = upper(regexp_split_to_table(s, ''))", ErrorCode.INVALID_ARGUMENT, "one value");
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
