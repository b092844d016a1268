package dev.forebay.node.sql;

import static dev.forebay.model.error.ErrorCode.INVALID_ARGUMENT;
import static dev.forebay.model.error.ErrorCode.INVALID_DEFINITION;
import static dev.forebay.model.error.ErrorCode.INVALID_ROW;
import static dev.forebay.model.error.ErrorCode.UNSUPPORTED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.table.DefinitionJson;
import dev.forebay.model.table.GeneratedColumns;
import dev.forebay.model.table.TableDefinition;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GeneratedColumnsTest {
    @RegisterExtension
    static final SqlNode NODE = new SqlNode();

    private static final List<String> OF_A_TIME = List.of(
            "date_trunc('second', @)",
            "date_trunc('HOUR', @)",
            "date_trunc('week', @)",
            "date_trunc('quarter', @)",
            "date_trunc('year', @)::DATE",
            "@::DATE::VARCHAR",
            "time_bucket(INTERVAL 7 MINUTE, @)",
            "time_bucket(INTERVAL '5 hours', @)",
            "time_bucket(INTERVAL 3 DAY, @)",
            "time_bucket(INTERVAL 5 MONTH, @)",
            "year(@)::SMALLINT",
            "quarter(@)",
            "extract(month FROM @)",
            "day(@)",
            "hour(@)",
            "minute(@)",
            "strftime(@, '%Y-%m-%dT%H')",
            "strftime(@, '%S:%M %d/%m/%Y')",
            "(@ - INTERVAL 9 HOUR)::DATE");

    @ParameterizedTest
    @ValueSource(strings = {"TIMESTAMP", "TIMESTAMPTZ", "DATE"})
    void aFormulaOfATimeGivesWhatDuckDbDoes(String type) {
        assertFormulas("of_" + type, type, OF_A_TIME, """
                SELECT TIMESTAMP '0002-01-01' + to_microseconds(i * 631000000012345) FROM range(500) r(i)
                UNION ALL SELECT make_timestamp(i * 43200000000 - i % 2) FROM range(-70, 70) r(i) UNION ALL SELECT NULL""");
    }

    @Test
    void aFormulaOfANumberGivesWhatDuckDbDoes() {
        assertFormulas(
                "of_numbers",
                "BIGINT",
                List.of(
                        "@ // 1000",
                        "(@ % 16)::TINYINT",
                        "to_timestamp(@)",
                        "epoch_ms(@)::DATE",
                        "year(make_timestamp(@))"),
                "SELECT i * 99999989 FROM range(-500, 2000) r(i) UNION ALL SELECT NULL");
        NODE.refusal(
                "INSERT INTO of_numbers VALUES (1), (999999999999)",
                INVALID_ROW,
                "row 2, column 'g2'",
                "to_timestamp(x) is out of range where 'x' is");
    }

    @Test
    void anyExpressionOfTheRowIsComputedWhateverIsGivenForIt() {
        NODE.run("""
                CREATE TABLE carts (id INT PRIMARY KEY, seen AS (body ->> 'at')::TIMESTAMP, body JSON, who STRUCT(id UUID, name VARCHAR),
                  day DATE GENERATED ALWAYS AS (seen) STORED, known AS body IS NOT NULL NOT NULL,
                  tags AS list_transform([upper(who.name), day.strftime('%x')], lambda tag: tag || '!'), owner AS who.id, one DECIMAL(3,1) AS 1);
                INSERT INTO carts VALUES (1, '{"at": "2025-03-01 10:00:01"}', {id: md5('a')::UUID, name: 'é'});
                INSERT INTO carts (id, day) VALUES (2, '1999-01-01');
                INSERT INTO carts SELECT * REPLACE (3 AS id, 7 AS one) FROM carts WHERE id = 1;
                UPDATE carts SET body = '{"at": "2025-03-02"}' WHERE id = 3""");
        assertThat(NODE.rows(
                        "SELECT id, day, known, tags[1], tags[2], left(owner::VARCHAR, 4), one FROM carts ORDER BY id"))
                .containsExactly(
                        "1|2025-03-01|true|É!|2025-03-01!|0cc1|1.0",
                        "2|NULL|false|NULL|NULL|NULL|1.0",
                        "3|2025-03-02|true|É!|2025-03-02!|0cc1|1.0");
        NODE.refusal(
                "INSERT INTO carts (id, body) SELECT i, if(i = 5, '{\"at\": \"soon\"}', '{}') FROM range(9) r(i)",
                INVALID_ROW,
                "row 6, column 'seen'",
                "soon");
        NODE.refusal("UPDATE carts SET day = NULL", INVALID_ARGUMENT, "'day'", "is generated");
        NODE.refusal("INSERT INTO carts VALUES (1)", INVALID_ARGUMENT, "1 values for 3 columns");
        NODE.run("INSERT INTO carts (id) FROM range(10, 20010); DELETE FROM carts WHERE id < 3");
        assertThat(NODE.rows("SELECT count(*), sum(one) FROM carts")).containsExactly("20001|20001.0");

        assertThat(NODE.rows("DESCRIBE carts")).contains("day|DATE|YES|NULL|generated as seen");
        TableDefinition first = NODE.table("carts");
        assertThat(DefinitionJson.read(DefinitionJson.write(first))).isEqualTo(first);
        NODE.run("DROP TABLE carts; " + NODE.rows("SHOW CREATE TABLE carts").get(0));
        assertThat(NODE.table("carts").columns()).isEqualTo(first.columns());
    }

    @Test
    void aRowAloneGetsWhatItDoesInABatch() {
        NODE.run("""
                CREATE TABLE alone (b BOOL, n BIGINT, f FLOAT, d DOUBLE, m DECIMAL(38,10), v VARCHAR, j JSON, u UUID, day DATE, t TIME, ts TIMESTAMP,
                  tz TIMESTAMPTZ, text AS concat_ws('|', b, n, f, d, m, v, j, u, day, t, ts, tz), number AS n::INT,
                  b2 AS b, f2 AS f, d2 AS d, m2 AS m, v2 AS v, j2 AS j, u2 AS u, day2 AS coalesce(day), t2 AS t, ts2 AS coalesce(ts), tz2 AS coalesce(tz))""");
        List<String> rows = List.of(
                "(true, -7, 1.1, '-0.0', -0.0000000001, 'é😀''' || chr(0), '{\"a\":  1}', md5('a')::UUID, '0001-01-01', '00:00', '1582-10-10 01:02:03.000004', '9999-12-31')",
                "(NULL, 0, '-inf', 'nan', 1e27, '', 'null', NULL, NULL, '23:59:59.999999', NULL, NULL)");
        NODE.refusal(
                "INSERT INTO alone (n) VALUES (1::BIGINT << 40)",
                INVALID_ROW,
                "row 1, column 'number'",
                "out of range");
        rows.forEach(row -> NODE.run("INSERT INTO alone VALUES " + row));
        NODE.run("INSERT INTO alone VALUES " + String.join(", ", rows));
        assertThat(NODE.rows("SELECT count(*) FROM alone GROUP BY alone::VARCHAR"))
                .containsExactly("2", "2");
    }

    @Test
    void aFilterOnTheInputPrunesPartitionsAndLosesNoRow() {
        NODE.run("""
                CREATE TABLE hits (hour AS date_trunc('hour', ts), dom AS day(hour), label AS strftime(ts, '%%d/%%m'))
                  PARTITIONED BY (hour, dom, label) WITH ('shards' = '1', %s)
                  AS SELECT TIMESTAMP '2025-01-31 22:00' + to_minutes(i * 30) AS ts FROM range(8) r(i) UNION ALL SELECT NULL;
                CALL flush('hits')""".formatted(SqlNode.MANUAL_FLUSH));
        Map.of(
                        "ts >= '2025-01-31 23:00' AND ts < '2025-02-01'",
                        1,
                        "ts > '2025-01-31 23:15'",
                        3,
                        "ts <= '2025-02-01'",
                        3,
                        "ts BETWEEN '2025-01-31 23:30' AND '2025-02-01 00:10'",
                        2,
                        "ts IN ('2025-01-31 22:30', '2025-02-01 01:00')",
                        2,
                        "ts IS NULL",
                        1,
                        "ts IS NOT NULL",
                        4)
                .forEach((condition, partitions) -> {
                    assertThat(NODE.rows("EXPLAIN FROM hits WHERE " + condition))
                            .as(condition)
                            .anyMatch(line -> line.startsWith("hits|partitions|" + partitions + "|5|"));
                    assertThat(NODE.rows("SELECT count(*) FROM hits WHERE " + condition))
                            .isEqualTo(NODE.rows("SELECT count(*) FILTER (" + condition + ") FROM hits"));
                });
        NODE.run(
                "UPDATE hits SET ts = ts + INTERVAL 1 DAY WHERE ts < '2025-01-31 22:30'; INSERT OVERWRITE hits VALUES ('2025-02-01 01:59')");
        assertThat(NODE.rows("SELECT hour(hour), dom, label FROM hits WHERE ts >= '2025-02-01 01:00' ORDER BY ts"))
                .containsExactly("1|1|01/02", "22|1|01/02");
    }

    @Test
    void anUpdateMovesARowUnlessThatChangesItsKey() {
        NODE.run("""
                CREATE TABLE moving (id INT PRIMARY KEY, ts TIMESTAMP, day AS ts::DATE) PARTITIONED BY (day);
                INSERT INTO moving VALUES (1, '2025-03-01 10:00');
                UPDATE moving SET ts = ts + INTERVAL 1 DAY;
                CREATE TABLE staying (id INT, ts TIMESTAMP, day AS ts::DATE, seq AS epoch(ts), PRIMARY KEY (id, day)) PARTITIONED BY (day) WITH ('ordering' = 'seq');
                INSERT INTO staying VALUES (1, '2025-03-01 10:00'), (1, '2025-03-02 10:00');
                UPDATE staying SET ts = ts + INTERVAL 1 HOUR;
                DELETE FROM staying WHERE ts < '2025-03-02'""");
        assertThat(NODE.rows("SELECT id, day FROM moving WHERE ts > '2025-01-01'"))
                .containsExactly("1|2025-03-02");
        assertThat(NODE.rows("FROM moving WHERE ts < '2025-03-02'")).isEmpty();
        assertThat(NODE.rows("SELECT day, hour(ts) FROM staying")).containsExactly("2025-03-02|11");
        NODE.refusal(
                "UPDATE staying SET ts = ts + INTERVAL 1 DAY",
                INVALID_ROW,
                "'day'",
                "cannot change a key",
                "2025-03-03");
        NODE.refusal("UPDATE staying SET ts = ts - INTERVAL 1 HOUR", INVALID_ROW, "'seq'", "cannot lower the ordering");
        NODE.refusal("INSERT INTO staying (id) VALUES (1)", INVALID_ROW, "ts::DATE is NULL, and it is part of the key");
    }

    @Test
    void inAWideTableAColumnFollowsTheStreamOfItsInputs() {
        NODE.run("""
                CREATE TABLE films (id INT PRIMARY KEY, title VARCHAR, stars INT, votes INT, rated INT, plays INT, score AS coalesce(stars * votes, 0) + id)
                  WITH ('stream.a.columns' = 'title', 'stream.b.columns' = 'stars,votes', 'stream.b.ordering' = 'rated');
                INSERT INTO films (id, title) VALUES (1, 'x'), (2, 'y');
                INSERT INTO films (id, stars, votes, rated) VALUES (1, 5, 10, 2), (1, 1, 1, 1);
                INSERT INTO films (id, title) VALUES (1, 'z')""");
        assertThat(NODE.rows("SELECT title, score FROM films ORDER BY id")).containsExactly("z|51", "y|2");
        NODE.refusal(
                "INSERT INTO films (id, stars, rated) VALUES (1, 1, 3)",
                INVALID_ROW,
                "'stars' and 'votes'",
                "both or neither");
        NODE.refusal("ALTER TABLE films SET ('stream.b.columns' = 'stars')", INVALID_DEFINITION, "not of one stream");
        NODE.refusal("ALTER TABLE films SET ('aggregate.votes' = 'sum')", INVALID_DEFINITION, "the aggregate 'votes'");
    }

    @Test
    void anInputStaysAsItIsWhileAColumnReadsIt() {
        NODE.run(
                "CREATE TABLE altered (n INT, twice AS n * 2); ALTER TABLE altered RENAME twice TO doubled; INSERT INTO altered VALUES (2)");
        assertThat(NODE.rows("SELECT doubled FROM altered")).containsExactly("4");
        for (String change : List.of("DROP n", "RENAME n TO m", "ALTER n TYPE BIGINT")) {
            NODE.refusal("ALTER TABLE altered " + change, INVALID_DEFINITION, "'doubled' reads it");
        }
        NODE.refusal("ALTER TABLE altered ALTER doubled TYPE BIGINT", INVALID_DEFINITION, "it is generated");
        NODE.refusal("ALTER TABLE altered ADD thrice AS n * 3", UNSUPPORTED, "Adding a generated column");
        NODE.run("ALTER TABLE altered DROP doubled; ALTER TABLE altered RENAME n TO m");
        assertThat(NODE.rows("SELECT m FROM altered")).containsExactly("2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '~', textBlock = """
            now();                        UNSUPPORTED;        now()
            current_date;                 UNSUPPORTED;        current_date
            age(ts);                      UNSUPPORTED;        age()
            ago(INTERVAL 1 DAY);          UNSUPPORTED;        ago()
            n + random();                 UNSUPPORTED;        random()
            ((SELECT 1));                 UNSUPPORTED;        a subquery
            sum(n);                       UNSUPPORTED;        the aggregate sum()
            geomean(n);                   UNSUPPORTED;        the aggregate avg()
            row_number() OVER ();         UNSUPPORTED;        a window function
            unnest([n]);                  UNSUPPORTED;        unnest()
            COLUMNS(*);                   UNSUPPORTED;        COLUMNS
            (n) VIRTUAL;                  UNSUPPORTED;        VIRTUAL
            getvariable('x');             FORBIDDEN;          getvariable
            read_text('x');               INVALID_DEFINITION; read_text
            missing + 1;                  INVALID_DEFINITION; missing
            g + 1;                        INVALID_DEFINITION; comes before it
            """)
    void whatDoesNotFollowFromTheRowIsRefusedByName(String expression, ErrorCode code, String words) {
        NODE.refusal("CREATE TABLE refused (n INT, ts TIMESTAMP, g AS %s)".formatted(expression), code, words);
    }

    private static void assertFormulas(String table, String type, List<String> expressions, String rows) {
        List<String> all = expressions.stream()
                .map(expression -> expression.replace("@", "x"))
                .toList();
        StringJoiner columns = new StringJoiner(", ");
        StringJoiner differences = new StringJoiner(", ", "SELECT concat(", ") FROM " + table + " GROUP BY 1");
        for (int nth = 0; nth < all.size(); nth++) {
            columns.add("g%d AS %s".formatted(nth, all.get(nth)));
            differences.add(
                    "if(g%1$d IS DISTINCT FROM (%2$s), concat('g%1$d at ', x, ' '), '')".formatted(nth, all.get(nth)));
        }
        NODE.run("CREATE TABLE %1$s (x %2$s, %3$s) WITH (%4$s); INSERT INTO %1$s %5$s"
                .formatted(table, type, columns, SqlNode.MANUAL_FLUSH, rows));
        assertThat(GeneratedColumns.of(NODE.table(table)))
                .allMatch(column -> column.expression().formula() != null);
        assertThat(NODE.rows(differences.toString())).containsExactly("");
    }
}
