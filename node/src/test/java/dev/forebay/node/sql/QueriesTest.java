package dev.forebay.node.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.sql.Scripts;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Queries give what plain DuckDB gives on the same rows, wherever those rows sit. */
class QueriesTest {
    @RegisterExtension
    static final SqlNode NODE = new SqlNode();

    private static final List<String> PLACES = List.of("memory", "logs", "compacted", "mixed");
    private static final String ORDERS =
            "(id INT, day DATE, customer VARCHAR, amount DECIMAL(12,2), tags VARCHAR[], place STRUCT(city VARCHAR, zip INT), version INT, PRIMARY KEY (id, day))";
    private static final String CUSTOMERS = "(customer VARCHAR, tier INT, since TIMESTAMP)";
    private static Connection plain;

    @BeforeAll
    static void loadTheSameRowsEverywhere() throws SQLException {
        plain = DriverManager.getConnection("jdbc:duckdb:");
        runPlain("CREATE SCHEMA shop; CREATE TABLE orders " + ORDERS + "; CREATE TABLE shop.customers " + CUSTOMERS);
        for (int round = 1; round <= 3; round++) {
            runPlain(changes(round, "orders", "shop.customers")
                    .replace("INSERT INTO orders", "INSERT OR REPLACE INTO orders"));
        }
        for (String place : PLACES) {
            load(place);
        }
    }

    @AfterAll
    static void closePlain() throws SQLException {
        plain.close();
    }

    static Stream<String> queries() {
        return Scripts.split("""
                SELECT id, day, customer, amount, tags::VARCHAR, place::VARCHAR, version FROM @orders;
                SELECT count(*) FROM @orders;
                SELECT customer, count(*), sum(amount), sum(id) FROM default.@orders GROUP BY ALL;
                SELECT id FROM @orders WHERE version = 1;
                SELECT id FROM @orders WHERE amount BETWEEN 20 AND 60.5 AND day > '2024-01-01';
                SELECT amount FROM @orders WHERE id IN (4, 6, 7, 9) AND day <> DATE '2024-01-03';
                SELECT id FROM @orders WHERE id = 8 OR id = 30 OR customer = 'c1';
                SELECT id FROM @orders WHERE id < 7.5 AND id::VARCHAR <> '3' AND NOT (version > 2);
                SELECT id FROM @orders WHERE customer IS NULL;
                SELECT id FROM @orders WHERE customer COLLATE NOCASE = 'C2';
                SELECT id, place.city FROM @orders WHERE place.zip > 30 AND tags[1] = 'a';
                SELECT count(*) FROM @orders WHERE day < current_date AND day < now() - INTERVAL 1 DAY;
                SELECT count(*) FROM @orders WHERE false;
                SELECT a.id, b.id FROM @orders a JOIN @orders b ON a.id = b.id + 1 WHERE a.version = 1 AND b.version = 2;
                SELECT (SELECT count(*) FROM @orders), (SELECT max(amount) FROM @orders WHERE id = 4);
                SELECT id, tier FROM @orders LEFT JOIN @shop.customers USING (customer) WHERE tier IS NULL;
                SELECT id, tier FROM @orders o FULL JOIN @shop.customers c ON o.customer = c.customer AND c.tier = 1 AND id < 9;
                SELECT id, @shop.customers.tier FROM @orders NATURAL JOIN @shop . /* é */ customers;
                SELECT 'é😀', count(*) FROM @shop.customers WHERE since >= '2020-01-02' AND customers.tier < 3;
                SELECT id FROM @orders o WHERE amount > (SELECT avg(amount) FROM @orders WHERE customer = o.customer);
                SELECT id FROM @orders WHERE customer NOT IN (SELECT customer FROM @shop.customers WHERE tier = 1);
                SELECT nullif((SELECT max(id) FROM @orders), 0);
                WITH @orders AS (SELECT id + 100 AS id FROM @orders WHERE id < 9) FROM @orders;
                WITH x AS (FROM @orders) SELECT id FROM x WHERE id = 2 UNION ALL SELECT version FROM x WHERE id = 9;
                WITH x AS NOT MATERIALIZED (FROM @orders) SELECT count(*) FROM x a, x b WHERE a.id = 2;
                WITH customers AS (SELECT 1 AS tier) SELECT count(*) FROM customers a JOIN @shop.customers b USING (tier);
                WITH RECURSIVE r(n) AS (SELECT 0 UNION SELECT id FROM r JOIN @orders ON id IN (n + 1, n + 2)) FROM r;
                SELECT max(COLUMNS('id|amount')) FROM @orders;
                SELECT o::VARCHAR FROM @orders o WHERE id < 5;
                SELECT #1, #4 FROM @orders;
                FROM @orders o(a, b) SELECT * EXCLUDE (tags, place) WHERE a > 50;
                SELECT count(*) FROM (SELECT DISTINCT * FROM @shop.customers);
                SELECT customer FROM @orders EXCEPT SELECT customer FROM @shop.customers WHERE tier > 1;
                SELECT count(tier), count(id) FROM (FROM @orders UNION ALL BY NAME TABLE @shop.customers);
                SELECT id FROM (FROM @orders ORDER BY amount DESC, id LIMIT 5) WHERE version = 1;
                SELECT id FROM @orders QUALIFY row_number() OVER (PARTITION BY customer ORDER BY id) = 2;
                SELECT id, count(*) OVER (PARTITION BY day) FROM @orders;
                SELECT day, customer, count(*) FROM @orders GROUP BY ROLLUP (day, customer) HAVING day IS NULL;
                SELECT id, tag FROM @orders, unnest(tags) u(tag) WHERE id < 6;
                SELECT o.id, c.tier FROM @orders o ASOF JOIN (SELECT DISTINCT tier FROM @shop.customers) c ON o.id >= c.tier;
                PIVOT @orders ON version IN (1, 2, 3) USING sum(amount) GROUP BY day;
                WITH o AS (SELECT day, version, customer, id FROM @orders) PIVOT o ON day, version IN (1, 3) USING max(id);
                PIVOT @shop.customers ON tier + 8 USING max(customer) GROUP BY customer ORDER BY 1 LIMIT 3;
                UNPIVOT (SELECT id, version FROM @orders) ON id, version;
                SELECT column_name, count FROM (SUMMARIZE @shop.customers);
                """).stream();
    }

    @ParameterizedTest
    @MethodSource("queries")
    void givesWhatPlainDuckDbGives(String query) throws SQLException {
        List<String> expected = plainRows(query.replace("default.", "").replace("@", ""));
        for (String place : PLACES) {
            String ours = query.replace("@orders", place + "_orders").replace("@shop", place);
            assertThat(NODE.rows(ours)).as(ours).containsExactlyInAnyOrderElementsOf(expected);
        }
    }

    @Test
    void tablesOfOneNameInTwoDatabasesStayApart() {
        assertThat(
                        NODE.rows(
                                "SELECT max(logs.customers.tier), max(memory.customers.tier) FROM logs.customers, memory.customers WHERE logs.customers.tier = 1"))
                .containsExactly("1|3");
    }

    @Test
    void explainShowsWhatIsPruned() {
        assertThat(NODE.rows("EXPLAIN SELECT amount FROM compacted_orders WHERE day = '2024-01-02' AND id = 4"))
                .contains(
                        "compacted_orders|columns|3|7|id, day, amount",
                        "compacted_orders|filter|NULL|NULL|day IN (2024-01-02)",
                        "compacted_orders|partitions|1|3|2 pruned",
                        "compacted_orders|file groups|1|6|5 pruned",
                        "compacted_orders|files|1|6|5 pruned");
        assertThat(NODE.rows("EXPLAIN FROM memory_orders WHERE id = 4")).contains("memory_orders|shards|1|2|1 pruned");
        assertThat(NODE.rows("EXPLAIN FROM logs_orders WHERE day = current_date"))
                .contains("logs_orders|partitions|0|3|3 pruned");
    }

    @Test
    void blocksArePrunedByTheirValues() {
        NODE.run("CREATE TABLE events (n BIGINT) WITH ('shards' = '1', %s)".formatted(SqlNode.MANUAL_FLUSH));
        NODE.run("INSERT INTO events FROM range(2000); INSERT INTO events FROM range(2000, 4000)");
        assertThat(NODE.rows("EXPLAIN FROM events WHERE n > 3000")).contains("events|blocks|1|2|1 pruned");
        assertThat(NODE.rows("SELECT count(*) FROM events WHERE n > 3000")).containsExactly("999");
    }

    @Test
    void everyTableHasItsViews() {
        assertThat(NODE.rows("SELECT _op, version FROM mixed_orders$changes WHERE id = 6 ORDER BY _offset"))
                .containsExactly("upsert|1", "upsert|2", "upsert|3");
        assertThat(NODE.rows("SELECT count(*) FROM mixed.\"customers$CHANGES\""))
                .containsExactly("12");
        assertThat(NODE.rows("SELECT DISTINCT kind FROM compacted_orders$files"))
                .containsExactly("base");
        assertThat(NODE.rows("SELECT count(*) FROM memory_orders$files")).containsExactly("0");
        assertThat(NODE.rows("SELECT count(completed_at) FROM logs_orders$timeline WHERE action = 'deltacommit'"))
                .containsExactly("3");
        assertThat(NODE.rows("SELECT sum(next_offset - flushed_offset), count(*) FROM logs_orders$shards"))
                .containsExactly("0|2");
        assertThat(
                        NODE.rows(
                                "SELECT sum(next_offset) = (SELECT count(*) FROM mixed_orders$changes) FROM mixed_orders$shards"))
                .containsExactly("true");
    }

    private static void load(String place) {
        String orders = place + "_orders";
        String customers = place + ".customers";
        NODE.run("CREATE DATABASE " + place);
        NODE.run("CREATE TABLE %s %s PARTITIONED BY (day) WITH ('ordering' = 'version', 'shards' = '2', %s)"
                .formatted(orders, ORDERS, SqlNode.MANUAL_FLUSH));
        NODE.run("CREATE TABLE %s %s WITH (%s)".formatted(customers, CUSTOMERS, SqlNode.MANUAL_FLUSH));
        for (int round = 1; round <= 3; round++) {
            NODE.run(changes(round, orders, customers));
            if (!place.equals("memory") && !(place.equals("mixed") && round == 3)) {
                NODE.run("CALL flush('%s'); CALL flush('%s')".formatted(orders, customers));
            }
            if ((place.equals("mixed") && round == 1) || (place.equals("compacted") && round == 3)) {
                NODE.run("CALL compact('%s')".formatted(orders));
            }
        }
    }

    private static String changes(int round, String orders, String customers) {
        return """
                INSERT INTO %2$s SELECT i, DATE '2024-01-01' + (i %% 3)::INT, 'c' || nullif((i + %1$d) %% 6, 0), i * 1.25 + %1$d,
                  ['a', 'r%1$d'], {city: 'x' || i, zip: i + %1$d}, %1$d FROM range(0, 60, %1$d) r(i);
                DELETE FROM %2$s WHERE id %% 20 = 10 + %1$d;
                INSERT INTO %3$s SELECT 'c' || i, %1$d, TIMESTAMP '2020-01-01' + INTERVAL (i) DAY FROM range(4) r(i)
                """.formatted(round, orders, customers);
    }

    private static void runPlain(String script) throws SQLException {
        try (var statement = plain.createStatement()) {
            statement.execute(script);
        }
    }

    private static List<String> plainRows(String query) throws SQLException {
        List<String> rows = new ArrayList<>();
        try (var statement = plain.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            while (result.next()) {
                StringJoiner row = new StringJoiner("|");
                for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                    row.add(result.getObject(i) == null ? "NULL" : result.getString(i));
                }
                rows.add(row.toString());
            }
        }
        return rows;
    }
}
