package dev.forebay.node.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.error.ErrorCode;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AtClauseTest {
    @RegisterExtension
    static final SqlNode NODE = new SqlNode();

    @BeforeAll
    static void makeThreeStates() {
        NODE.run("CREATE TABLE t (id INT PRIMARY KEY, n INT); INSERT INTO t VALUES (1, 10)");
        assertThat(NODE.rows("CALL savepoint('t', 'it''s é')").get(0)).startsWith("it's é|");
        NODE.run("UPDATE t SET n = 20; UPDATE t SET n = 30");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', quoteCharacter = '`', textBlock = """
            10       # SELECT t.n FROM t %1$s
            10       # SELECT 'é😀'[3:] || x.n FROM t AS x %1$s
            10       # SELECT x.n FROM default."T" %1$s x
            10       # SELECT b FROM t x(a, b) %1$s
            10       # SELECT x.n FROM x: t /* at */ %1$s
            10       # SELECT default.t.n FROM default.t %1$s
            20       # SELECT n FROM t %2$s
            30       # SELECT n FROM t at(timestamp=>now())
            10|20|30 # SELECT a.n, b.n, t.n FROM t a %1$s JOIN t %2$s b USING (id) JOIN t USING (id)
            20       # SELECT a.n + b.n FROM t a %1$s, t b %1$s
            20       # WITH old AS (FROM t %1$s) SELECT n - (SELECT n FROM old) FROM t
            10       # PIVOT t %1$s ON id USING max(n)
            0        # SELECT count(*) FROM t AT (TIMESTAMP => (SELECT min(_time) - INTERVAL 1 MICROSECOND FROM t$changes))
            0        # SELECT count(*) FROM t AT (TIMESTAMP => '-infinity')
            AT (a => # SELECT 'AT (a =>' AS "at"
            """)
    void aTableOfThePastStandsWhereverATableCan(String row, String query) {
        String second = "AT (TIMESTAMP => (SELECT _time FROM t$changes WHERE n = 20))";
        assertThat(NODE.rows(query.formatted("AT (SAVEPOINT => 'it''s é')", second)))
                .containsExactly(row);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"'%s'", "TIMESTAMP '%s'", "TIMESTAMPTZ '%s+00'", "'%s-02:00'::TIMESTAMPTZ - INTERVAL 2 HOUR"})
    void aTimeWithNoZoneIsUtc(String spelling) {
        String time = NODE.rows("SELECT _time::TIMESTAMP::TEXT FROM t$changes WHERE n = 20")
                .get(0);

        assertThat(NODE.rows("SELECT n FROM t AT (TIMESTAMP => " + spelling.formatted(time) + ")"))
                .containsExactly("20");
    }

    @Test
    void explainTellsTheTimesApart() {
        assertThat(NODE.rows("EXPLAIN FROM t AT (SAVEPOINT => 'it''s é') WHERE id = 1 UNION ALL FROM t"))
                .contains("t AT (SAVEPOINT => 'it''s é')|filter|NULL|NULL|id IN (1)")
                .anyMatch(row -> row.startsWith("t|files|"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            NOT_FOUND        | no savepoint 'other'  | t AT (SAVEPOINT => 'other')
            UNSUPPORTED      | AT (VERSION           | t AT (VERSION => 1)
            UNSUPPORTED      | view t$changes        | t$changes AT (TIMESTAMP => now())
            UNSUPPORTED      | view system.jobs      | system.jobs AT (TIMESTAMP => now())
            INVALID_ARGUMENT | not NULL              | t AT (TIMESTAMP => NULL)
            INVALID_ARGUMENT | future                | t AT (TIMESTAMP => now() + INTERVAL 1 DAY)
            INVALID_ARGUMENT | future                | t AT (TIMESTAMP => 'infinity')
            QUERY_FAILED     | soon                  | t AT (TIMESTAMP => 'soon')
            FORBIDDEN        | read_text             | t AT (TIMESTAMP => (SELECT max(content) FROM read_text('x')))
            SYNTAX_ERROR     | Write AT (TIMESTAMP   | t AT (SAVEPOINT => 7)
            SYNTAX_ERROR     | Write AT (TIMESTAMP   | t AT (TIMESTAMP =>)
            SYNTAX_ERROR     | name of a table       | (FROM t) AT (TIMESTAMP => now())
            SYNTAX_ERROR     | name of a table       | (WITH c AS (FROM t) FROM t JOIN c AT (TIMESTAMP => now()) ON true)
            SYNTAX_ERROR     | once                  | t AT (TIMESTAMP => now()) AT (TIMESTAMP => now())
            """)
    void mistakesAreNamed(ErrorCode code, String words, String from) {
        NODE.refusal("FROM " + from, code, words);
    }
}
