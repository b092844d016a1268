package dev.forebay.flink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.service.Start;
import dev.forebay.model.table.Position;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

interface BatchCases extends FlinkCases {
    @Test
    default void everyTypeIsReadAndWrittenWhereverItsRowsAre() {
        String columns = """
                (k INT PRIMARY KEY, b BOOLEAN, i1 TINYINT, i2 SMALLINT, i8 BIGINT, f FLOAT, d DOUBLE, n DECIMAL(18,2), w DECIMAL(38,10),
                 s VARCHAR, j JSON, x BLOB, u UUID, dt DATE, t TIME, ts TIMESTAMP, tz TIMESTAMPTZ,
                 l INT[][], m MAP(VARCHAR, DECIMAL(5,2)), r STRUCT(a VARCHAR, c TIMESTAMP[]))""";
        String least = """
                false, -128, -32768, -9223372036854775808, '-inf', 'nan', -9999999999999999.99, -9999999999999999999999999999.9999999999,
                '', '{}', ''::BLOB, '00000000-0000-0000-0000-000000000000', '0001-01-01', '00:00:00', '0001-01-01 00:00:00',
                '1969-12-31 23:59:59.999999Z', [[], NULL, [NULL]], MAP {}, {a: NULL, c: []}""";
        String usual = """
                true, 127, 32767, 9223372036854775807, 1.5, -0.25, 12.34, 0.0000000001,
                'é😀', '{"a":1}', '\\x00\\xFF'::BLOB, 'ffffffff-0000-0000-0000-00000000000a', '9999-12-31', '23:59:59', '9999-12-31 23:59:59.999999',
                '2026-03-01 10:00:00.123456Z', [[1, 2], [3]], MAP {'a': 1.5, 'b': NULL}, {a: 'x', c: ['2026-01-01 00:00:00.000001'::TIMESTAMP, NULL]}""";
        server().run("CREATE TABLE typed " + columns, "CREATE TABLE typed_copy " + columns);
        List<String> steps = List.of("CALL compact('typed')", "CALL flush('typed')", "SELECT 1");
        for (int step = 0; step < steps.size(); step++) {
            server().run(
                            "INSERT INTO typed VALUES (%d, %s)".formatted(3 * step, least),
                            "INSERT INTO typed VALUES (%d, %s)".formatted(3 * step + 1, usual),
                            "INSERT INTO typed (k) VALUES (%d)".formatted(3 * step + 2),
                            step == 0 ? "CALL flush('typed')" : "SELECT 1",
                            steps.get(step));
        }

        flink().sql("INSERT INTO typed_copy SELECT * FROM typed");

        String asText = "SELECT COLUMNS(*)::VARCHAR FROM %s ORDER BY k";
        assertThat(server().rows(asText.formatted("typed_copy")))
                .hasSize(9)
                .isEqualTo(server().rows(asText.formatted("typed")));
        assertRows("SELECT * FROM typed WHERE k = 1", """
                1|true|127|32767|9223372036854775807|1.5|-0.25|12.34|1E-10|é😀|{"a":1}|00ff|ffffffff-0000-0000-0000-00000000000a|\
                9999-12-31|23:59:59|9999-12-31T23:59:59.999999|2026-03-01T10:00:00.123456Z|[[1, 2], [3]]|{a=1.50, b=null}|\
                (x, [2026-01-01T00:00:00.000001, null])""");
    }

    @Test
    default void pushedFiltersColumnsAndLimitsChangeNoAnswer() {
        server().run(
                        "CREATE TABLE pushed (k INT, day DATE, s VARCHAR, d DOUBLE, tz TIMESTAMPTZ, ts TIMESTAMP, PRIMARY KEY (k, day))"
                                + " PARTITIONED BY (day) WITH ('flink.precision.ts' = '3')",
                        """
                INSERT INTO pushed SELECT i, DATE '2026-03-01' + (i % 2)::INT, 's' || i, i, TIMESTAMPTZ '2026-03-01 00:00:00Z' + to_hours(i),
                  TIMESTAMP '2026-03-01 00:00:00.000500' + to_seconds(i) FROM range(20) t(i)""",
                        "CALL flush('pushed')",
                        "UPDATE pushed SET s = 'moved' WHERE k = 5");
        String query =
                "SELECT k FROM pushed WHERE `day` = DATE '2026-03-02' AND s IN ('s3', 's5', 's7', 's8') AND 2 < k AND d > 0.5";

        assertThat(flink().sql("EXPLAIN " + query).get(0))
                .containsPattern("TableSourceScan.*filter=\\[.*2026-03-02.*'s3'.*project=\\[");
        assertRows(query, "3", "7");
        // The session's zone is 5:45 ahead of UTC, and Flink sees ts without its last 500 microseconds.
        assertRows("""
                SELECT 'local', k FROM pushed WHERE tz = CAST('2026-03-01 07:45:00' AS TIMESTAMP_LTZ(6))
                UNION ALL SELECT 'round', k FROM pushed WHERE ts = TIMESTAMP '2026-03-01 00:00:04.000'
                UNION ALL SELECT 'halve', k FROM pushed WHERE k > 18.5
                UNION ALL SELECT 'count', CAST(COUNT(*) AS INT) FROM pushed
                UNION ALL SELECT 'limit', CAST(COUNT(k) AS INT) FROM (SELECT k FROM pushed LIMIT 7)""", "local|2", "round|4", "halve|19", "count|20", "limit|7");
    }

    @Test
    default void thePastAndRangesOfChangesAreRead() {
        server().run("CREATE TABLE past (k INT PRIMARY KEY, v VARCHAR)", "INSERT INTO past VALUES (1, 'a'), (2, 'b')");
        Position first = server().client().plans().position(server().client().table("past"), Start.Named.LATEST);
        String then = server().rows("SELECT max(_time) FROM \"past$changes\"").get(0);
        Server.eventually(
                () -> assertThat(Instant.now()).isAfter(Instant.parse(then).plusMillis(1)));
        server().run("INSERT INTO past VALUES (1, 'c')", "DELETE FROM past WHERE k = 2");

        // The planner merges scans that it takes for the same, also where their columns differ.
        assertRows("""
                SELECT 'then', k, v FROM past /*+ OPTIONS('scan.at' = '%s') */
                UNION ALL SELECT 'never', k, v FROM past /*+ OPTIONS('scan.at' = '2001-01-01') */
                UNION ALL SELECT 'now', k, v FROM past
                UNION ALL SELECT 'key', k, '' FROM past""".formatted(then), "then|1|a", "then|2|b", "now|1|c", "key|1|");
        assertRefused(
                "SELECT * FROM past FOR SYSTEM_TIME AS OF TIMESTAMP '2026-03-01 05:45:00'",
                "OPTIONS('scan.at' = '2026-03-01T00:00:00Z')");
        assertRows(
                """
                SELECT 'after', _op, k, v FROM `past$changes` /*+ OPTIONS('scan.start' = '%s') */
                UNION ALL SELECT 'until', _op, k, v FROM `past$changes` /*+ OPTIONS('scan.end' = '%s') */""".formatted(first, first),
                "after|upsert|1|c",
                "after|delete|2|null",
                "until|upsert|1|a",
                "until|upsert|2|b");
    }

    @Test
    default void aQueryMakesATableAndARefusedRowStoresNothing() {
        flink().sql(
                        "CREATE TABLE made AS SELECT 'ffffffff-0000-0000-0000-00000000000a' AS u, TIMESTAMP '2026-03-01 10:00:00.5' AS ts");
        server().run("CREATE TABLE guarded (u UUID, part VARCHAR) PARTITIONED BY (part)");
        flink().sql("INSERT INTO guarded PARTITION (part = 'a/b') SELECT u FROM made");

        assertRefused(
                "INSERT INTO guarded VALUES ('ffffffff-0000-0000-0000-00000000000b', 'c'), ('nonsense', 'c')",
                "nonsense");
        assertThat(server().rows("FROM made"))
                .containsExactly("ffffffff-0000-0000-0000-00000000000a|2026-03-01T10:00:00.500");
        assertThat(server().rows("FROM guarded")).containsExactly("ffffffff-0000-0000-0000-00000000000a|a/b");
    }

    @Test
    default void noWriterOfABatchJobCommitsBeforeAllHaveEnded() {
        server().run(
                        "CREATE TABLE texts (u VARCHAR)",
                        "CREATE TABLE uuids (u UUID)",
                        "INSERT INTO texts SELECT uuid() FROM range(10)",
                        "CALL flush('texts')",
                        "INSERT INTO texts SELECT if(i < 59, uuid()::VARCHAR, 'nonsense') FROM range(60) t(i)");

        assertRefused(
                "INSERT INTO uuids SELECT u FROM texts /*+ OPTIONS('scan.parallelism' = '2', 'scan.rate-limit' = '80') */",
                "nonsense");
        assertThat(server().count("uuids")).isZero();

        flink().sql(
                        "INSERT INTO uuids /*+ OPTIONS('sink.parallelism' = '3') */ SELECT u FROM texts WHERE u <> 'nonsense'");
        assertThat(server().count("uuids")).isEqualTo(69);
    }

    @Test
    default void aBatchJobFreesItsSnapshotThoughACheckpointIntervalIsSet() {
        server().run(
                        "CREATE TABLE pinned (n INT) WITH ('history.retention' = '1ms')",
                        "INSERT INTO pinned VALUES (1)",
                        "CALL flush('pinned')");
        Path file =
                Path.of(server().rows("SELECT location FROM \"pinned$files\"").get(0));
        flink().set("execution.checkpointing.interval", "5s");

        assertRows("SELECT n FROM pinned", "1");

        assertThat(file).exists();
        server().run("TRUNCATE pinned", "CALL flush('pinned')");
        Server.eventually(() -> {
            server().run("CALL clean('pinned')");
            assertThat(file).doesNotExist();
        });
    }
}
