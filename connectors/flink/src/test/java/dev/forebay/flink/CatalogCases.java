package dev.forebay.flink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.table.TableDefinition;
import org.junit.jupiter.api.Test;

interface CatalogCases extends FlinkCases {
    @Test
    default void databasesAndTablesComeAndGoUnderAnyName() {
        flink().sql("CREATE DATABASE `it's.odd`");
        flink().sql(
                        "CREATE TABLE `it's.odd`.`a \"b\".c` (`k ü` INT, d DATE, PRIMARY KEY (`k ü`, d) NOT ENFORCED) PARTITIONED BY (d) WITH ('buckets' = '8')");
        String table = "\"it's.odd\".\"a \"\"b\"\".c\"";
        server().run("INSERT INTO " + table + " VALUES (1, '2026-03-01'), (2, '2026-03-02')");

        assertThat(server().client().table(table).options().buckets()).isEqualTo(8);
        assertThat(flink().sql("SHOW DATABASES")).contains("default", "it's.odd");
        assertRows("SHOW TABLES FROM `it's.odd`", "a \"b\".c");
        assertRows("SHOW PARTITIONS `it's.odd`.`a \"b\".c`", "d=2026-03-01", "d=2026-03-02");
        assertRefused("CREATE TABLE `it's.odd`.`A \"b\".c` (k INT)", "already exists");
        assertRefused("DROP DATABASE `it's.odd`", "is not empty");

        flink().sql("DROP TABLE `it's.odd`.`a \"b\".c`");
        flink().sql("DROP TABLE IF EXISTS `it's.odd`.`a \"b\".c`");
        flink().sql("DROP DATABASE `it's.odd`");
        assertThat(server().rows("SHOW DATABASES")).doesNotContain("it's.odd");
    }

    @Test
    default void whatOnlyFlinkKnowsIsKeptWithTheTable() {
        flink().sql("""
                CREATE TABLE kept (id INT COMMENT 'it''s the id', twice AS id * 2, ts TIMESTAMP(3), now AS PROCTIME(),
                  WATERMARK FOR ts AS ts - INTERVAL '5' SECOND) COMMENT 'Clicks' WITH ('sink.rate-limit' = '10', 'shards' = '2')""");

        assertThat(flink().sql("SHOW CREATE TABLE kept").get(0))
                .containsSubsequence(
                        "`id` INT COMMENT 'it''s the id'",
                        "`twice` AS `id` * 2",
                        "`ts` TIMESTAMP(3)",
                        "`now` AS PROCTIME()",
                        "WATERMARK FOR `ts` AS `ts` - INTERVAL '5' SECOND",
                        "COMMENT 'Clicks'")
                .contains("'sink.rate-limit' = '10'", "'shards' = '2'");
        assertThat(server().rows("SELECT column_name, column_type FROM (DESCRIBE SELECT * FROM kept)"))
                .containsExactly("id|INTEGER", "ts|TIMESTAMP");

        flink().sql("ALTER TABLE kept DROP WATERMARK");
        flink().sql("ALTER TABLE kept DROP (twice, now)");
        flink().sql("ALTER TABLE kept RESET ('sink.rate-limit')");
        assertThat(server().client().table("kept").options().given())
                .containsOnlyKeys("shards", "flink.comment", "flink.comment.id", "flink.precision.ts");
    }

    @Test
    default void alterTableChangesAllOrNothing() {
        server().run("CREATE TABLE altered (k INT PRIMARY KEY, a INT, b UUID, ts TIMESTAMP) WITH ('sort' = 'a')");
        flink().sql("ALTER TABLE altered ADD (c STRING, d ARRAY<INT>)");
        flink().sql("ALTER TABLE altered RENAME a TO e");
        flink().sql("ALTER TABLE altered MODIFY (e BIGINT, ts TIMESTAMP(3))");
        flink().sql("ALTER TABLE altered ADD WATERMARK FOR ts AS ts");
        flink().sql("ALTER TABLE altered DROP c");
        flink().sql("ALTER TABLE altered SET ('flush.interval' = '5s')");

        assertRefused("ALTER TABLE altered ADD (f INT, g INT NOT NULL)", "NULL");
        assertRefused("ALTER TABLE altered ADD f INT FIRST", "adding one before another");
        assertRefused("ALTER TABLE altered MODIFY e INT", "BIGINT");
        assertRefused("ALTER TABLE altered DROP PRIMARY KEY", "Changing a primary key");
        assertRefused("ALTER TABLE altered RENAME TO other", "Renaming a table is not supported");

        TableDefinition table = server().client().table("altered");
        assertThat(table.columns())
                .map(column -> column.name() + " " + column.type())
                .containsExactly("k INTEGER", "e BIGINT", "b UUID", "ts TIMESTAMP", "d INTEGER[]");
        assertThat(table.options().given())
                .containsEntry("sort", "e")
                .containsEntry("flush.interval", "5s")
                .containsEntry("flink.watermark.column", "ts");
    }

    @Test
    default void whatCannotBeDoneIsRefusedByName() {
        assertRefused("CREATE TABLE refused (t TIMESTAMP(9))", "Forebay stores microseconds");
        assertRefused("CREATE TABLE refused (m MULTISET<INT>)", "which Forebay cannot store");
        assertRefused("CREATE TABLE refused (k INT) WITH ('connector' = 'datagen')", "another connector");
        assertRefused("CREATE TABLE refused (k INT) WITH ('colour' = 'red')", "Unknown table option 'colour'");
        assertRefused("CREATE TABLE refused (k INT) WITH ('sink.delivery' = 'twice')", "sink.delivery");
        assertRefused("CREATE TABLE refused (k INT) WITH ('sink.rate-limt' = '1')", "sink.rate-limit");
        assertRefused("CREATE TABLE refused (k INT) WITH ('scan.start' = 'soon')", "'scan.start' must be snapshot,");
        assertRefused("CREATE TABLE refused (k INT) WITH ('scan.lease' = '25h')", "from 1 ms to 24 h");
        assertRefused("CREATE TABLE refused (k INT, m INT METADATA)", "The METADATA column 'm'");
        assertRefused("CREATE TABLE refused (k INT) DISTRIBUTED BY (k)", "DISTRIBUTED BY, which");
        assertRefused("CREATE VIEW refused AS SELECT 1", "A VIEW that is not TEMPORARY");
        assertThat(server().client().findTable("refused")).isEmpty();

        server().run("CREATE TABLE strict (k INT PRIMARY KEY, v INT)");
        assertRefused("SELECT * FROM strict /*+ OPTIONS('scan.strat' = 'latest') */", "scan.strat");
        assertRefused("SELECT * FROM strict /*+ OPTIONS('scan.start' = 'latest') */", "read its $changes");
        assertRefused(
                "INSERT INTO strict /*+ OPTIONS('sink.rate-limit' = '0') */ VALUES (1, 1)", "at least 1 row a second");
        assertRefused("SELECT * FROM strict /*+ OPTIONS('scan.at' = 'then') */", "'scan.at' must be a timestamp");
        assertRefused("SELECT * FROM strict /*+ OPTIONS('scan.parallelism' = '0') */", "'scan.parallelism' must be");
        assertRefused("SELECT * FROM strict /*+ OPTIONS('table' = 'other') */", "cannot be changed");
        assertRefused("INSERT INTO `strict$changes` SELECT * FROM `strict$changes`", "can only be read");
        assertRefused("INSERT OVERWRITE strict VALUES (1, 1)", "SupportsOverwrite");
        String link = " WITH ('connector' = 'forebay', 'url' = '%s', 'table' = 'strict')".formatted(server().url());
        flink().sql("CREATE TEMPORARY TABLE wrong_type (k INT PRIMARY KEY NOT ENFORCED, v STRING)" + link);
        flink().sql("CREATE TEMPORARY TABLE no_key (k INT, v INT)" + link);
        assertRefused("SELECT * FROM wrong_type", "column 'v' is INT, not STRING");
        assertRefused("SELECT * FROM no_key", "its primary key is [k]");

        flink().useStreaming();
        String exactlyOnce = "INSERT INTO strict /*+ OPTIONS('sink.delivery' = 'exactly-once') */ VALUES (1, 1)";
        assertRefused(exactlyOnce, "only with checkpoints");
        flink().set("execution.checkpointing.interval", "5s");
        flink().set("execution.checkpointing.mode", "AT_LEAST_ONCE");
        assertRefused(exactlyOnce, "leave their mode at EXACTLY_ONCE");
    }
}
