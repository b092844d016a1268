package dev.forebay.e2e.metastore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.e2e.harness.ServerExtension;
import dev.forebay.e2e.harness.ServerProcess;
import dev.forebay.e2e.spark.StockSpark;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Stock Spark, given only the metastore's address. */
@Tag("slow")
@ExtendWith(ServerExtension.class)
class SparkOnMetastoreTest {
    private static ServerProcess server;
    private static StockSpark spark;

    @BeforeAll
    static void start(ServerProcess started, @TempDir Path scratch) {
        server = started;
        spark = new StockSpark(
                "spark-on-metastore.log",
                List.of(
                        "spark.sql.catalogImplementation=hive",
                        "spark.hadoop.hive.metastore.uris=thrift://127.0.0.1:" + (server.port() + 4),
                        "spark.hadoop.hive.exec.scratchdir=" + scratch.resolve("hive")));
        sql("CREATE DATABASE Shop");
    }

    @AfterAll
    static void stop() {
        spark.close();
    }

    @Test
    void aKeyedTableIsListedAndReadWithItsPartitionsAndCurrentColumns() {
        sql(
                "CREATE TABLE shop.Orders (id BIGINT, city VARCHAR, \"Unit price\" DECIMAL(12,2), PRIMARY KEY (id, city)) PARTITIONED BY (city)",
                "INSERT INTO shop.orders VALUES (1, 'a/b', 1), (2, 'Leeds', 2), (3, 'Leeds', 3)",
                "CALL flush('shop.orders')",
                "CALL compact('shop.orders')",
                "DELETE FROM shop.orders WHERE id = 3",
                "INSERT INTO shop.orders VALUES (2, 'Leeds', 20)",
                "CALL flush('shop.orders')");

        assertThat(spark.sql("SHOW DATABASES")).containsExactly("default", "shop");
        assertThat(spark.sql("SHOW TABLES IN shop")).contains("shop|orders|false");
        assertThat(spark.sql("SHOW PARTITIONS shop.orders")).containsExactlyInAnyOrder("city=Leeds", "city=a%2Fb");
        assertThat(spark.sql("SELECT id, city, Unit_price FROM shop.orders ORDER BY id"))
                .containsExactly("1|a/b|1.00", "2|Leeds|20.00");
        assertThat(spark.sql("SELECT count(*) FROM shop.orders WHERE city = 'Leeds'"))
                .containsExactly("1");

        sql(
                "ALTER TABLE shop.orders RENAME \"Unit price\" TO price",
                "ALTER TABLE shop.orders ADD COLUMN note VARCHAR",
                "INSERT INTO shop.orders VALUES (4, 'York', 4, 'new')",
                "CALL flush('shop.orders')");
        spark.sql("REFRESH TABLE shop.orders");

        assertThat(spark.sql("DESCRIBE shop.orders"))
                .anyMatch(row -> row.startsWith("note|string"))
                .contains("# Partition Information||");
        assertThat(spark.sql("SELECT id, city, price, note FROM shop.orders ORDER BY id"))
                .containsExactly("1|a/b|1.00|null", "2|Leeds|20.00|null", "4|York|4.00|new");
    }

    @Test
    void everyTypeReadsAsItDoesByPathAndSparkCanWrite() {
        sql("""
                CREATE TABLE "Odd name" AS SELECT true b, 1::TINYINT i, 2::BIGINT l, 1.5::FLOAT f, 2.5::DOUBLE d, 1.25::DECIMAL(30,2) m,
                  uuid() u, '[1]'::JSON j, DATE '2025-03-01' dt, TIME '09:30:00' t, TIMESTAMP '2025-03-01 10:00:00.5' ts,
                  TIMESTAMPTZ '2025-03-01 10:00:00Z' tz, [1, NULL] a, MAP {1: 'x'} mp, {'a b': 1} s, 'x'::BLOB x""", "CALL flush('Odd name')");
        String columns = "SELECT b, i, l, f, d, m, u, j, dt, t, ts, typeof(ts), tz, a, mp, s, hex(x) FROM ";

        assertThat(spark.sql(columns + "`Odd name`"))
                .hasSize(1)
                .isEqualTo(spark.open(
                                server.warehouse().resolve("default/Odd name").toString())
                        .sql(columns + "lake"));

        sql(
                "CREATE TABLE visits (n INT, at_time TIMESTAMP) PARTITIONED BY (at_time)",
                "INSERT INTO visits VALUES (1, '2025-03-01 10:00:00')",
                "CALL flush('visits')",
                "CREATE TABLE counts (n BIGINT)");
        assertThat(spark.sql("SELECT n, at_time FROM visits")).containsExactly("1|2025-03-01 10:00:00.0");
        assertThat(spark.sql("SELECT n FROM counts")).isEmpty();
        spark.sql("INSERT INTO counts SELECT count(*) FROM visits");
        sql(
                "CALL sync('counts')",
                "CALL adopt('adopted', '" + server.warehouse().resolve("default/visits") + "')");
        assertThat(server.http().sql("FROM counts")).containsExactly("1");
        assertThat(spark.sql("SELECT n, at_time FROM adopted")).containsExactly("1|2025-03-01 10:00:00.0");
    }

    @Test
    void changesToTheCatalogAreRefusedByNameAndLeaveNothingInTheWay() {
        sql("CREATE TABLE kept (n INT)", "INSERT INTO kept VALUES (1)", "CALL flush('kept')");

        assertThatThrownBy(() -> spark.sql("CREATE TABLE shop.made (n INT) USING hudi"))
                .hasMessageContaining("does not support create_table");
        assertThatThrownBy(() -> spark.sql("DROP TABLE kept PURGE"))
                .hasMessageContaining("does not support drop_table");
        assertThatThrownBy(() -> spark.sql("SELECT * FROM missing")).hasMessageContaining("TABLE_OR_VIEW_NOT_FOUND");

        sql("CREATE TABLE shop.made (n INT)");
        assertThat(spark.sql("SELECT n FROM kept")).containsExactly("1");
    }

    private static void sql(String... statements) {
        Arrays.stream(statements).forEach(server.http()::sql);
    }
}
