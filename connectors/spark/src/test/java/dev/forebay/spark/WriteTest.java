package dev.forebay.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.client.ForebayClient;
import dev.forebay.client.TableWriter;
import dev.forebay.model.value.Values;
import dev.forebay.spark.harness.SparkOnForebay;
import dev.forebay.spark.harness.SparkProcess;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Spark's batch writes, as the server then reads them. */
@Tag("slow")
@ExtendWith(SparkOnForebay.class)
class WriteTest {
    private final SparkProcess spark;
    private final ForebayClient forebay;

    WriteTest(SparkProcess spark, ForebayClient forebay) {
        this.spark = spark;
        this.forebay = forebay;
    }

    @Test
    void everyTypeSurvivesAnInsertAndNamesARowToUpdate() {
        String columns = """
                (n INT, b BOOLEAN, t TINYINT, s SMALLINT, l BIGINT, f FLOAT, d DOUBLE, small DECIMAL(9,2), wide DECIMAL(38,10),
                 "te`x.t" VARCHAR, j JSON, bytes BLOB, u UUID, day DATE, clock TIME, ts TIMESTAMP, tz TIMESTAMPTZ,
                 _forebay_row VARCHAR[], m MAP(INT, STRUCT("a b" TIME, c DOUBLE[])), st STRUCT(x UUID, y STRUCT(z BLOB)))""";
        forebay.execute("CREATE TABLE typed_from " + columns);
        forebay.execute("CREATE TABLE typed_to " + columns);
        forebay.execute("""
                INSERT INTO typed_from VALUES
                (1, true, -128, 32767, -9223372036854775808, '-0.0', 'NaN', -9999999.99, 9999999999999999999999999999.9999999999,
                 'é😀', '{"a": [1]}', '\\x00\\xFF', '123e4567-e89b-12d3-a456-426614174000', '0001-01-01', '23:59:59.999999',
                 '1582-10-10 01:02:03.000004', '9999-12-31 00:00:00+00', ['', NULL], MAP {1: {'a b': '00:00', c: [1, NULL]}, 2: NULL},
                 {x: NULL, y: {z: 'q'}}),
                (2, false, 0, 0, 0, 0, 0, 0, 0, '', '1', '', NULL, NULL, NULL, NULL, NULL, [], MAP {}, {x: NULL, y: NULL})""");
        forebay.execute("INSERT INTO typed_from (n) VALUES (3), (3)");

        String asText = "(SELECT COLUMNS(*)::VARCHAR FROM %s)";

        spark.sql("INSERT INTO typed_to SELECT * FROM typed_from");
        assertThat(text(asText.formatted("typed_to"))).isEqualTo(text(asText.formatted("typed_from")));

        forebay.execute("CALL flush('typed_to')");
        spark.sql("UPDATE typed_to SET n = n + 10");
        forebay.execute("UPDATE typed_from SET n = n + 10");
        assertThat(text(asText.formatted("typed_to")))
                .isEqualTo(text(asText.formatted("typed_from")))
                .hasSize(4);
    }

    @Test
    void generatedColumnsMayBeLeftOut() {
        forebay.execute(
                "CREATE TABLE derived (id INT, tens AS n // 10, n INT, PRIMARY KEY (id, tens)) PARTITIONED BY (tens)");
        spark.sql("INSERT OVERWRITE derived VALUES (1, 15)");
        spark.sql("INSERT INTO derived (n, id) VALUES (25, 2)");
        spark.sql("UPDATE derived SET n = n + 1 WHERE n > 20");
        assertRefused("UPDATE derived SET n = 99", "cannot change a key");
        assertThat(text("derived")).containsExactlyInAnyOrder("1|1|15", "2|2|26");
    }

    @Test
    void aJobOfManyTasksIsOneCommitOrNone() {
        forebay.execute("CREATE TABLE loaded (id BIGINT PRIMARY KEY, note VARCHAR, tags INT[])");
        String rows =
                "INSERT INTO loaded SELECT id, %s, IF(id %% 3 = 0, NULL, array(id, NULL)) FROM range(0, 100000, 1, 3)";

        assertRefused(rows.formatted("IF(id = 99999, raise_error('the last row'), 'x')"), "the last row");
        assertThat(text("loaded")).isEmpty();
        spark.sql(rows.formatted("IF(id % 2 = 0, repeat(id, 60), NULL)"));

        assertThat(text("""
                (SELECT count(*), count(DISTINCT id), count(DISTINCT _commit), count(*) FILTER (note = repeat(id::VARCHAR, 60)),
                    count(note), count(*) FILTER (tags[1] = id AND len(tags) = 2), count(tags) FROM "loaded$changes")""")).containsExactly("100000|100000|1|50000|50000|66666|66666");
    }

    @Test
    void overwritesReplaceTheRightPartitions() {
        forebay.execute("CREATE TABLE replaced (n INT, day DATE) PARTITIONED BY (day)");
        spark.sql(
                "INSERT INTO replaced VALUES (1, DATE '2024-01-01'), (2, DATE '2024-01-02'), (3, DATE '2024-01-03'), (4, NULL)");

        spark.sql("INSERT OVERWRITE replaced PARTITION (day = '2024-01-01') VALUES (5)");
        spark.sql("SET spark.sql.sources.partitionOverwriteMode=dynamic");
        spark.sql("INSERT OVERWRITE replaced SELECT n + 10, day FROM replaced WHERE day IS NULL");
        spark.sql("RESET spark.sql.sources.partitionOverwriteMode");
        spark.sql("INSERT INTO replaced REPLACE WHERE day >= DATE '2024-01-03' VALUES (6, DATE '2024-01-04')");
        assertThat(text("replaced")).containsExactly("2|2024-01-02", "5|2024-01-01", "6|2024-01-04", "14|null");

        assertRefused(
                "INSERT INTO replaced REPLACE WHERE n = 2 OR day IS NULL VALUES (7, NULL)",
                "replaces whole partitions");
        spark.sql("INSERT INTO replaced REPLACE WHERE day <> DATE '2024-01-02' VALUES (8, DATE '2024-01-01')");
        assertThat(text("replaced")).containsExactly("2|2024-01-02", "8|2024-01-01", "14|null");
        spark.sql("INSERT OVERWRITE replaced VALUES (7, NULL)");
        assertThat(text("replaced")).containsExactly("7|null");
        spark.sql("TRUNCATE TABLE replaced");
        assertThat(text("replaced")).isEmpty();
    }

    @Test
    void anOverwriteThatReadsItsTargetLosesAndDoublesNoRowOfAStream() {
        forebay.execute("CREATE TABLE corrected (n INT)");
        CompletableFuture<?> job =
                CompletableFuture.supplyAsync(() -> spark.sql("INSERT OVERWRITE corrected SELECT n FROM corrected"));
        int written = 0;
        try (TableWriter stream = forebay.writer("corrected")) {
            for (; !job.isDone(); written++) {
                stream.upsert(written).join();
            }
        }
        job.join();

        assertThat(text("(SELECT count(*), count(DISTINCT n) FROM corrected)"))
                .containsExactly(written + "|" + written);
    }

    @Test
    void mergeUpdateAndDeleteWriteOnlyTheRowsThatChange() {
        forebay.execute(
                "CREATE TABLE merged (\"k.1\" INT, p VARCHAR, seq INT, v VARCHAR, PRIMARY KEY (\"k.1\", p)) PARTITIONED BY (p) WITH ('ordering' = 'seq')");
        forebay.execute("INSERT INTO merged SELECT n, 'p', 5, 'old' FROM range(7) r(n)");

        spark.sql("""
                MERGE INTO merged t
                USING (SELECT * FROM VALUES (1, 6, 'new'), (2, 4, 'late'), (3, 0, NULL), (9, 1, 'new') r(k, seq, v)) s
                ON t.`k.1` = s.k
                WHEN MATCHED AND s.v IS NULL THEN DELETE
                WHEN MATCHED THEN UPDATE SET seq = s.seq, v = s.v
                WHEN NOT MATCHED THEN INSERT (`k.1`, p, seq, v) VALUES (s.k, 'q', s.seq, s.v)
                WHEN NOT MATCHED BY SOURCE AND t.`k.1` = 0 THEN DELETE""");
        spark.sql("UPDATE merged SET v = 'set' WHERE `k.1` = 4");
        spark.sql("DELETE FROM merged WHERE `k.1` IN (SELECT id FROM range(5, 6))");
        assertRefused("UPDATE merged SET p = 'z'", "cannot change its key column 'p'");
        assertRefused("UPDATE merged SET seq = seq - 1", "cannot lower its ordering column 'seq'");
        forebay.execute("INSERT INTO merged VALUES (5, 'p', 4, 'late')");

        assertThat(text("merged")).containsExactly("1|p|6|new", "2|p|5|old", "4|p|5|set", "6|p|5|old", "9|q|1|new");
        assertThat(text("\"merged$changes\"")).hasSize(7 + 5 + 1 + 1 + 1);
    }

    /** Spark turns a MERGE that only inserts into a plain insert. */
    @Test
    void aMergeThatOnlyInsertsYieldsToARowThatCameMeanwhile() {
        forebay.execute("CREATE TABLE filled (PRIMARY KEY (k)) AS SELECT 0 AS k, 'old' AS v");

        spark.sql("""
                MERGE INTO filled t USING (SELECT id FROM range(0, 3, 1, 1)) s ON t.k = s.id WHEN NOT MATCHED THEN INSERT (k, v)
                VALUES (s.id + meanwhile('INSERT INTO filled SELECT 1, chr(76)'), 'merged')""");

        assertThat(text("filled")).containsExactly("0|old", "1|L", "2|merged");
    }

    @Test
    void anInsertIntoAWideTableMergesItsOwnColumnsAndAStatementReplacesRows() {
        spark.sql("""
                CREATE TABLE wide (k INT, a STRING, a_at INT, b STRING, n BIGINT) TBLPROPERTIES ('primary-key' = 'k',
                  'stream.x.columns' = 'a', 'stream.x.ordering' = 'a_at', 'stream.y.columns' = 'b', 'aggregate.n' = 'sum')""");
        spark.sql("INSERT INTO wide SELECT id, 'a' AS b, 5, 'b' AS a, 1 FROM range(1, 4)");
        spark.sql("INSERT INTO wide (B, k) VALUES (NULL, 1)");
        spark.sql("INSERT INTO wide (k, n, a, a_at) SELECT k, 10, 'late', 4 FROM wide WHERE k < 3");
        spark.append("SELECT 'frame' AS b, 3 AS k", "wide");
        assertRefused("INSERT INTO wide (b) VALUES ('no key')", "Cannot find data for the output column `k`");
        assertRefused("INSERT INTO wide VALUES (1, 'too few')", "not enough data columns");
        assertThat(text("wide")).containsExactly("1|a|5|null|11", "2|a|5|b|11", "3|a|5|frame|1");

        spark.sql("UPDATE wide SET b = 'set' WHERE k = 1");
        spark.sql("""
                MERGE INTO wide t USING (SELECT id FROM range(2, 4)) s ON t.k = s.id
                WHEN MATCHED AND s.id = 3 THEN DELETE WHEN MATCHED THEN UPDATE SET n = n + 1""");
        spark.sql(
                "MERGE INTO wide t USING (SELECT id FROM range(2, 4)) s ON t.k = s.id WHEN NOT MATCHED THEN INSERT (k, n) VALUES (s.id, 7)");
        assertThat(text("wide")).containsExactly("1|a|5|set|11", "2|a|5|b|12", "3|null|null|null|7");
    }

    @Test
    void aRowThatMovesIsReadOnceAndHasItsOldImage() {
        spark.sql("""
                CREATE TABLE moving (k INT, p STRING, seq INT) PARTITIONED BY (p)
                TBLPROPERTIES ('primary-key' = 'k', 'ordering' = 'seq', 'changelog' = 'full', 'shards' = '1')""");
        forebay.execute(
                "INSERT INTO moving VALUES (1, NULL, 5), (2, NULL, 5), (3, 'a', 5), (4, NULL, 5), (5, NULL, 5)");
        forebay.execute("CALL flush('moving')");
        forebay.execute("CALL compact('moving')");
        spark.sql("UPDATE moving SET p = IF(p IS NULL, 'a', NULL) WHERE k IN (1, 3)");
        forebay.execute("CALL flush('moving')");
        spark.sql("DELETE FROM moving WHERE k = 2");
        forebay.execute("INSERT INTO moving VALUES (1, NULL, 4), (4, 'b', 6)");

        assertThat(spark.sql("SELECT k, p FROM moving")).containsExactlyInAnyOrder("1|a", "3|null", "4|b", "5|null");
        assertThat(spark.sql("SELECT _op, p FROM `moving$changes` WHERE k < 3 AND _offset >= 5"))
                .containsExactly("update_before|null", "update_after|a", "delete|null");
    }

    @Test
    void aMaterializedViewHidesItsKeyAndTakesNoWrites() {
        forebay.execute("CREATE TABLE viewed AS SELECT 1 AS n");
        forebay.execute("CREATE MATERIALIZED VIEW counted AS SELECT n, count(*) AS times FROM viewed GROUP BY n");
        forebay.execute("CALL sync('counted')");

        assertThat(spark.sql("SELECT *, length(_key) > 0 FROM counted")).containsExactly("1|1|true");
        assertThat(spark.sql("SELECT * FROM `counted$changes` WHERE _key IS NOT NULL")
                        .get(0))
                .matches("1\\|1\\|\\d\\|0\\|insert\\|.*");
        assertRefused("INSERT INTO counted VALUES (2, 2)", "is a materialized view, and takes no writes");
        assertRefused("DELETE FROM counted WHERE n = 1", "is a materialized view, and takes no writes");
    }

    @Test
    void aTableIsNotDroppedForAReplacementThatMayFail() {
        String replace = "CREATE OR REPLACE TABLE precious TBLPROPERTIES ('primary-key' = 'n') AS SELECT ";
        spark.sql(replace + "1 AS n");

        spark.sql(replace + "n + 1 AS n FROM precious");
        assertRefused(replace + "int(id + int(raise_error('no rows'))) AS n FROM range(1)", "no rows");
        assertRefused(
                "REPLACE TABLE precious AS SELECT * FROM precious", "other columns, key, partitioning or options");
        assertThat(text("precious")).containsExactly("2");

        spark.sql("REPLACE TABLE precious (n INT) TBLPROPERTIES ('primary-key' = 'n')");
        assertRefused("CREATE TABLE unborn AS SELECT id + int(raise_error('no rows')) AS n FROM range(1)", "no rows");
        assertThat(text("precious")).isEmpty();
        assertThat(forebay.findTable("unborn")).isEmpty();
    }

    @Test
    void anAppendTableLosesOnlyTheRowsThatAStatementPicks() {
        spark.sql(
                "CREATE TABLE events AS SELECT * FROM VALUES (1, 'a'), (1, 'a'), (2, 'b'), (3, 'c'), (4, NULL) t(n, v)");

        spark.sql("""
                MERGE INTO events t USING (SELECT * FROM VALUES (1, 'x'), (2, NULL), (5, 'e') r(n, v)) s ON t.n = s.n
                WHEN MATCHED AND s.v IS NULL THEN DELETE WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *""");
        spark.sql("DELETE FROM events WHERE v IS NULL");

        assertThat(text("events")).containsExactly("1|x", "1|x", "3|c", "5|e");
        assertThat(text("(SELECT n FROM \"events$changes\" WHERE _op = 'delete')"))
                .containsExactly("1", "1", "2", "4");
        assertRefused("SELECT _forebay_row FROM events", "only for UPDATE, DELETE and MERGE");
    }

    @Test
    void aRowThatBreaksARuleIsNamedAndStoresNothing() {
        forebay.execute("CREATE TABLE ruled (u UUID, text VARCHAR)");

        assertRefused("INSERT INTO ruled VALUES ('nope', 'x')", "column 'u'");
        assertRefused("INSERT INTO ruled VALUES (NULL, 'x'), (NULL, CAST(X'FF' AS STRING))", "not valid UTF-8");

        assertThat(text("ruled")).isEmpty();
    }

    private List<String> text(String relation) {
        return forebay.query("SELECT * FROM " + relation + " ORDER BY 1").toList().stream()
                .map(row -> row.values().stream()
                        .map(value -> value == null ? "null" : Values.toText(value))
                        .collect(Collectors.joining("|")))
                .toList();
    }

    private void assertRefused(String statement, String reason) {
        assertThatThrownBy(() -> spark.sql(statement))
                .hasMessageContaining(reason)
                .hasMessageNotContaining("ParseException");
    }
}
