package dev.forebay.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.client.ForebayClient;
import dev.forebay.client.TableWriter;
import dev.forebay.model.service.Start;
import dev.forebay.spark.harness.SparkOnForebay;
import dev.forebay.spark.harness.SparkProcess;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@Tag("slow")
@ExtendWith(SparkOnForebay.class)
class BatchReadTest {
    private final SparkProcess spark;
    private final ForebayClient forebay;

    BatchReadTest(SparkProcess spark, ForebayClient forebay) {
        this.spark = spark;
        this.forebay = forebay;
    }

    @Test
    void mergesNewerRowsIntoAFileOfSeveralRowGroups() {
        forebay.execute("""
                CREATE TABLE large (PRIMARY KEY (id)) WITH ('shards' = '1', 'ordering' = 'seq', 'sort' = 'place')
                AS SELECT range AS id, range AS place, 5 AS seq, {n: range} AS s FROM range(400000)""");
        compact("large");
        assertSameAsServer("SELECT count(*), sum(id), sum(s.n) FROM large");
        assertThat(spark.metric("arrowSplits")).isZero();

        forebay.execute("INSERT INTO large SELECT range, range, 4 + range % 3, {n: -1} FROM range(0, 400000, 10)");
        forebay.execute("DELETE FROM large WHERE id BETWEEN 290000 AND 300000");
        forebay.execute("CALL flush('large')");
        forebay.execute("INSERT INTO large SELECT range, -range, 9, NULL FROM range(7, 410000, 1001)");
        spark.sql("SET spark.sql.files.maxPartitionBytes=2m");
        try {
            assertSameAsServer("SELECT count(*), sum(id), sum(s.n) FROM large");
            assertThat(spark.metric("parquetSplits")).isGreaterThan(1);
            assertSameAsServer("SELECT count(*), sum(id), sum(s.n) FROM large WHERE place > 380000");
        } finally {
            spark.sql("RESET spark.sql.files.maxPartitionBytes");
        }
        assertSameAsServer("SELECT count(*) FROM large");
        assertSameAsServer("SELECT count(*), sum(id), sum(s.n) FROM large WHERE place > 280000");
        assertThat(spark.metric("arrowSplits")).isZero();
        assertThat(spark.sql("SELECT id FROM large LIMIT 2")).hasSize(2);
    }

    @Test
    void prunesPartitionsByFiltersAndByJoins() {
        forebay.execute("""
                CREATE TABLE sales (PRIMARY KEY (id, shop)) PARTITIONED BY (shop) WITH ('shards' = '1')
                AS SELECT range AS id, ['', 'a/b:c%20', 'é [*]', '{x,y}'][range % 4 + 1] AS shop FROM range(4000)""");
        forebay.execute("CREATE TABLE shops AS FROM (VALUES ('a/b:c%20', 'Leeds'), ('{x,y}', 'York')) t(shop, city)");
        compact("sales");

        assertThat(spark.sql("SELECT shop, count(*) FROM sales GROUP BY shop"))
                .containsExactlyInAnyOrder("|1000", "a/b:c%20|1000", "é [*]|1000", "{x,y}|1000");
        assertThat(spark.sql("SELECT count(*) FROM sales WHERE shop IN ('', '{x,y}')"))
                .containsExactly("2000");
        assertThat(spark.metric("parquetSplits")).isEqualTo(2);
        assertThat(spark.sql("SELECT count(*) FROM sales WHERE shop = 'none'")).containsExactly("0");

        String join = "SELECT count(id) FROM sales JOIN shops USING (shop) WHERE city = 'Leeds'";
        assertThat(spark.sql(join)).containsExactly("1000");
        assertThat(spark.metric("parquetSplits") + spark.metric("arrowSplits")).isEqualTo(2);
        assertThat(spark.sql("EXPLAIN COST " + join).get(0))
                .contains(
                        "rowCount=4.00E+3", "BroadcastHashJoin", "Forebay filters: [city IS_NOT_NULL, city IN 'Leeds'");
    }

    @Test
    void readsThroughTheClientWhatSparkCannotOpen() {
        forebay.execute("CREATE TABLE remote AS SELECT 7 AS n");
        forebay.execute("CALL flush('remote')");
        spark.sql("SET fs.file.impl.disable.cache=true");
        spark.sql("SET fs.file.impl=no.such.FileSystem");
        try {
            assertThat(spark.sql("SELECT n FROM remote")).containsExactly("7");
            assertThat(spark.metric("arrowSplits")).isOne();
        } finally {
            spark.sql("RESET fs.file.impl");
            spark.sql("RESET fs.file.impl.disable.cache");
        }
    }

    @Test
    void followsColumnsByIdThroughSchemaChanges() {
        forebay.execute("CREATE TABLE evolved AS SELECT 1 AS id, 'old' AS note, 1.1::FLOAT AS level, 7 AS n");
        forebay.execute("CALL flush('evolved')");
        spark.read("before_alter", "evolved");
        forebay.execute("ALTER TABLE evolved DROP COLUMN note");
        forebay.execute("ALTER TABLE evolved ADD COLUMN note STRUCT(a INT)");
        forebay.execute("ALTER TABLE evolved RENAME COLUMN n TO m");
        forebay.execute("ALTER TABLE evolved ALTER COLUMN level TYPE DOUBLE");
        forebay.execute("INSERT INTO evolved VALUES (2, 2.5, 8, {a: 3})");

        assertThat(spark.sql("SELECT id, m, note FROM evolved WHERE m >= 7"))
                .containsExactlyInAnyOrder("1|7|null", "2|8|[3]");
        assertThat(spark.sql("SELECT id FROM evolved WHERE level = 1.1D AND note IS NULL"))
                .containsExactly("1");
        assertThat(spark.sql("SELECT id, n FROM before_alter WHERE n > 7")).containsExactly("2|8");
        assertThatThrownBy(() -> spark.sql("SELECT note FROM before_alter"))
                .hasMessageContaining("Column 'note' of table evolved was dropped or widened");
    }

    @Test
    void readsEachQueryAtOneStateWhileWritesGoOn() {
        forebay.execute("CREATE TABLE busy (n BIGINT PRIMARY KEY)");
        assertThat(spark.sql("SELECT * FROM busy")).isEmpty();
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Void> writes = CompletableFuture.runAsync(() -> {
            try (TableWriter writer = forebay.writer("busy")) {
                for (long n = 0; !done.get(); n++) {
                    writer.upsert(n).join();
                }
            }
        });
        try {
            assertThat(spark.sql("SELECT count(n) - (SELECT count(*) FROM busy WHERE n >= 0) FROM busy"))
                    .containsExactly("0");
        } finally {
            done.set(true);
            writes.join();
        }

        List<String> rows = spark.sql("SELECT n FROM busy");
        forebay.execute("TRUNCATE busy");
        compact("busy");
        assertThat(spark.again()).isNotEmpty().isEqualTo(rows);
        assertThat(spark.sql("SELECT n FROM busy")).isEmpty();
    }

    @Test
    void readsThePastAndRangesOfChanges() {
        forebay.execute("CREATE TABLE prices (item VARCHAR PRIMARY KEY, cents INT)");
        forebay.execute("INSERT INTO prices VALUES ('tea', 250), ('jam', 400)");
        forebay.execute("CALL savepoint('prices', 'before the sale')");
        String saved = forebay.plans()
                .position(forebay.table("prices"), Start.Named.LATEST)
                .toString();
        forebay.execute("UPDATE prices SET cents = 199 WHERE item = 'tea'");
        Instant sale = forebay.query("SELECT max(_time) AS t FROM prices$changes")
                .toList()
                .get(0)
                .get("t", Instant.class);
        compact("prices");
        forebay.execute("DELETE FROM prices WHERE item = 'jam'");

        assertThat(spark.sql("""
                SELECT item, old.cents, sale.cents, prices.cents FROM prices VERSION AS OF 'before the sale' old
                JOIN prices TIMESTAMP AS OF '%s' sale USING (item) LEFT JOIN prices USING (item)""".formatted(sale))).containsExactlyInAnyOrder("tea|250|199|199", "jam|400|400|null");
        assertThat(spark.sql("SELECT _op, item, cents FROM `prices$changes` WHERE _time > '" + sale + "'"))
                .containsExactly("delete|jam|null");
        spark.read("since", "`prices$changes`", "from", saved);
        spark.read("until", "`prices$changes`", "to", sale.toString());
        assertThat(spark.sql("SELECT _op, item FROM since")).containsExactlyInAnyOrder("upsert|tea", "delete|jam");
        assertThat(spark.sql("SELECT cents FROM until")).containsExactlyInAnyOrder("250", "400");

        spark.read("saved", "prices", "versionAsOf", "before the sale");
        spark.read("on_sale", "prices", "timestampAsOf", sale.toString());
        assertThat(spark.sql("SELECT cents FROM saved UNION ALL SELECT -cents FROM on_sale"))
                .containsExactlyInAnyOrder("250", "400", "-199", "-400");
        assertThatThrownBy(() -> spark.sql("SELECT * FROM prices VERSION AS OF 'never'"))
                .hasMessageContaining("ForebayException")
                .hasMessageContaining("savepoint");
        spark.read("mistaken", "prices", "from", saved);
        assertThatThrownBy(() -> spark.sql("SELECT * FROM mistaken"))
                .hasMessageContaining("A batch read of prices has no option 'from'");
    }

    private void compact(String table) {
        forebay.execute("CALL flush('" + table + "')");
        forebay.execute("CALL compact('" + table + "')");
    }

    private void assertSameAsServer(String query) {
        String expected = forebay.query(query).toList().get(0).values().stream()
                .map(String::valueOf)
                .collect(Collectors.joining("|"));
        assertThat(spark.sql(query)).containsExactly(expected);
    }
}
