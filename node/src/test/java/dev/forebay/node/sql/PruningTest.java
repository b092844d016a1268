package dev.forebay.node.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a filter leaves unread never changes the answer. */
class PruningTest {
    @RegisterExtension
    static final SqlNode NODE = new SqlNode();

    @Test
    void aTombstoneOutsideItsBaseFilesRangeHoldsAgainstALateRow() {
        NODE.run("""
                CREATE TABLE buried (id INT PRIMARY KEY, version INT) WITH ('ordering' = 'version', 'shards' = '1', %s);
                INSERT INTO buried VALUES (1, 20), (100, 20);
                DELETE FROM buried WHERE id = 100;
                CALL flush('buried');
                CALL compact('buried');
                INSERT INTO buried VALUES (100, 15)
                """.formatted(SqlNode.MANUAL_FLUSH));

        assertThat(NODE.rows("FROM buried")).containsExactly("1|20");
        assertThat(NODE.rows("FROM buried WHERE id = 100")).isEmpty();
        assertThat(NODE.rows("FROM buried WHERE id > 1")).isEmpty();
    }

    @Test
    void aFilterOnAClockThatCannotBeFixedPrunesNothing() {
        NODE.run("CREATE TABLE people (age INT, born DATE)");

        assertThat(NODE.rows("EXPLAIN FROM people WHERE age > year(age(TIMESTAMP '2000-01-01'))"))
                .noneMatch(line -> line.contains("|filter|"));
        assertThat(NODE.rows("EXPLAIN SELECT age(born, born) FROM people WHERE age > 30"))
                .contains("people|filter|NULL|NULL|age > 30");
    }

    @Test
    void aConstantThatNoColumnCanHoldIsStillCompared() {
        NODE.run("""
                CREATE TABLE spans (id INT, day DATE, until TIMESTAMP, zoned TIMESTAMPTZ) PARTITIONED BY (day);
                INSERT INTO spans VALUES (1, '9999-12-31', '9999-12-31 23:59:59', '9999-12-31 23:59:59')
                """);

        assertThat(NODE.rows("SELECT id FROM spans WHERE until < 'infinity' AND zoned > '-infinity'"))
                .containsExactly("1");
        assertThat(NODE.rows("SELECT id FROM spans WHERE until::DATE = '9999-12-31'"))
                .containsExactly("1");
        assertThat(NODE.rows("SELECT id FROM spans WHERE day IN ('9999-12-31', 'infinity')"))
                .containsExactly("1");
    }
}
