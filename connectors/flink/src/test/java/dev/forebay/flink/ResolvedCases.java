package dev.forebay.flink;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Full changelogs, keys that move, wide tables and materialized views. */
interface ResolvedCases extends FlinkCases {
    @Test
    default void anInsertMayLeaveAGeneratedColumnOut() {
        server().run("CREATE TABLE derived (k INT PRIMARY KEY, n INT, tens AS n // 10 NOT NULL) PARTITIONED BY (tens)");
        flink().sql("INSERT INTO derived (k, n) VALUES (1, 25)");
        server().awaitRows("FROM derived", "1|25|2");
    }

    @Test
    default void streamsFollowOldRowsAndMovesAndWriteOnlyTheirOwnColumns() {
        flink().sql("""
                CREATE TABLE parcels (k INT PRIMARY KEY NOT ENFORCED, depot STRING, seq INT, grams BIGINT)
                PARTITIONED BY (depot) WITH ('changelog' = 'full', 'ordering' = 'seq', 'shards' = '1')""");
        flink().sql("""
                CREATE TABLE vans (k INT PRIMARY KEY NOT ENFORCED, depot STRING, seq INT)
                PARTITIONED BY (depot) WITH ('ordering' = 'seq', 'shards' = '1')""");
        flink().sql("""
                CREATE TABLE board (k INT PRIMARY KEY NOT ENFORCED, twice AS 2 * k, grams BIGINT, weighed INT, van STRING)
                WITH ('stream.scale.columns' = 'grams', 'stream.scale.ordering' = 'weighed', 'stream.fleet.columns' = 'van')""");
        server().run(
                        "CREATE TABLE loads (depot VARCHAR PRIMARY KEY, grams BIGINT)",
                        "INSERT INTO parcels VALUES (1, 'a', 5, 10), (2, NULL, 5, 20), (3, 'a', 5, 30), (4, 'a', 5, 400)",
                        "INSERT INTO vans VALUES (1, 'a', 5), (2, 'a', 5), (3, NULL, 5)",
                        "CALL flush('parcels')",
                        "CREATE MATERIALIZED VIEW depots AS SELECT depot, sum(grams)::BIGINT AS grams FROM parcels WHERE grams < 100 GROUP BY depot");
        flink().useStreaming();
        flink().set("execution.checkpointing.interval", "100ms");
        String weights = "INSERT INTO board (weighed, k, grams) SELECT seq, k, grams FROM parcels WHERE grams < 100";

        assertThat(flink().sql("EXPLAIN CHANGELOG_MODE, JSON_EXECUTION_PLAN " + weights)
                        .get(0))
                .containsPattern("TableSourceScan.*filter=\\[<\\(grams.*changelogMode=\\[I,UB,UA,D]")
                .doesNotContain("ChangelogNormalize", "Drop late changes");
        flink().submit("""
                EXECUTE STATEMENT SET BEGIN
                %s;
                INSERT INTO loads SELECT COALESCE(depot, '-'), SUM(grams) FROM depots GROUP BY COALESCE(depot, '-');
                INSERT INTO board /*+ OPTIONS('sink.delivery' = 'at-least-once') */ (k, van) SELECT k, depot FROM vans WHERE depot = 'a';
                END""".formatted(weights));
        server().awaitRows("FROM loads", "a|40", "-|20");
        server().awaitRows("FROM board", "1|10|5|a", "2|20|5|a", "3|30|5|null");

        server().run(
                        "INSERT INTO parcels VALUES (1, 'late', 4, 11), (2, 'b', 6, 21), (4, NULL, 6, 40)",
                        "DELETE FROM parcels WHERE k = 3",
                        "INSERT INTO vans VALUES (1, 'late', 4), (2, NULL, 6), (3, 'a', 6)");
        server().awaitRows("FROM loads", "a|10", "b|21", "-|40");
        server().awaitRows("FROM board", "1|10|5|a", "2|21|6|null", "3|null|5|a", "4|40|6|null");

        assertRows("""
                SELECT d.* FROM (SELECT CAST(depot AS STRING) AS depot, PROCTIME() AS now FROM (VALUES ('b'), ('b'), ('c')) t(depot)) a
                JOIN depots FOR SYSTEM_TIME AS OF a.now AS d ON d.depot = a.depot""", "b|21", "b|21");
        assertRefused("INSERT INTO depots VALUES ('d', 1)", "depots is a materialized view, and takes no writes");
    }

    @Test
    default void aSumTakesInsertsAndRefusesWhatWouldCountTwice() {
        flink().sql("""
                CREATE TABLE hits (k INT PRIMARY KEY NOT ENFORCED, site STRING, n BIGINT, note STRING)
                PARTITIONED BY (site) WITH ('aggregate.n' = 'sum')""");
        server().run("INSERT INTO hits VALUES (1, 'old', 5, 'kept')");

        flink().sql("INSERT INTO hits PARTITION (site = 'new') (n, k) VALUES (2, 1), (3, 1)");
        assertThat(server().rows("FROM hits")).containsExactly("1|new|10|kept");

        flink().useStreaming();
        assertRefused("INSERT INTO hits (k, n) VALUES (1, 1)", "a restart would write rows again");
        assertRefused(
                "INSERT INTO hits (k, n) SELECT k, COUNT(*) FROM `hits$changes` GROUP BY k",
                "Column 'n' of Forebay table hits is a sum, which would count twice: the query updates its rows");
    }
}
