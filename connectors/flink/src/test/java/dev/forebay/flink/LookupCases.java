package dev.forebay.flink;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

interface LookupCases extends FlinkCases {
    @Test
    default void aLookUpFindsRowsByAWholeKeyOrAnyColumn() {
        server().run(
                        "CREATE TABLE shelves (shop VARCHAR, day DATE, stock DECIMAL(6,1), owner UUID, PRIMARY KEY (shop, day))",
                        """
                INSERT INTO shelves VALUES ('a', '2026-03-01', 1, 'ffffffff-0000-0000-0000-00000000000a'), ('a', '2026-03-02', 2, NULL),
                  ('b', '2026-03-01', 3, 'ffffffff-0000-0000-0000-00000000000a'), ('b', '2026-03-02', 4, NULL)""");
        flink().useStreaming();
        flink().sql("""
                CREATE TEMPORARY VIEW asked AS SELECT CAST(shop AS STRING) AS shop, d, CAST(owner AS STRING) AS owner, PROCTIME() AS now FROM (VALUES
                  ('a', DATE '2026-03-01', 'ffffffff-0000-0000-0000-00000000000a'), ('b', DATE '2026-03-02', 'no UUID'),
                  ('c', DATE '2026-03-02', CAST(NULL AS STRING)), (CAST(NULL AS STRING), DATE '2026-03-02', 'no UUID')) AS t(shop, d, owner)""");
        String query = """
                SELECT a.shop, k.stock, o.shop FROM asked a
                LEFT JOIN shelves FOR SYSTEM_TIME AS OF a.now AS k ON k.shop = a.shop AND k.`day` = a.d
                LEFT JOIN shelves FOR SYSTEM_TIME AS OF a.now AS o ON o.owner = a.owner""";

        assertThat(flink().sql("EXPLAIN " + query).get(0)).containsPattern("LookupJoin.*async=\\[");
        assertRows(query, "a|1.0|a", "a|1.0|b", "b|4.0|null", "c|null|null", "null|null|null");
    }

    @Test
    default void onlyACachedLookUpKeepsAnOldRow() {
        flink().sql("CREATE TABLE visits (n INT, customer INT, now AS PROCTIME())");
        server().run(
                        "CREATE TABLE people (id INT PRIMARY KEY, city VARCHAR)",
                        "CREATE TABLE joined (n INT, fresh VARCHAR, cached VARCHAR)",
                        "INSERT INTO people VALUES (1, 'Leeds')",
                        "INSERT INTO visits VALUES (1, 1)");
        flink().useStreaming();
        flink().submit("""
                INSERT INTO joined SELECT v.n, f.city, c.city FROM visits v
                JOIN people FOR SYSTEM_TIME AS OF v.now AS f ON f.id = v.customer
                JOIN people /*+ OPTIONS('lookup.cache' = 'PARTIAL', 'lookup.partial-cache.max-rows' = '100') */
                  FOR SYSTEM_TIME AS OF v.now AS c ON c.id = v.customer""");
        server().awaitRows("FROM joined", "1|Leeds|Leeds");

        server().run(
                        "ALTER TABLE people RENAME COLUMN city TO town",
                        "INSERT INTO people VALUES (1, 'York')",
                        "INSERT INTO visits VALUES (2, 1)");
        server().awaitRows("FROM joined", "1|Leeds|Leeds", "2|York|Leeds");
    }
}
