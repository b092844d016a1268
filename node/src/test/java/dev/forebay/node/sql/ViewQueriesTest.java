package dev.forebay.node.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.error.ErrorCode;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The ways in which a view's query can be spelled, and those that are refused. */
class ViewQueriesTest {
    @RegisterExtension
    static final SqlNode NODE = new SqlNode();

    private static final List<String> QUERIES = List.of(
            "SELECT * EXCLUDE (tags) REPLACE (price * 2 AS price) RENAME (shop AS store), NULL AS nothing, 1e3 * id AS large FROM sales",
            "SELECT time_bucket(INTERVAL 5 MINUTES, sold) AS bucket, count(*) AS n, sum(price) AS price, avg(price) AS mean,"
                    + " sum(weight) AS weight, min(sold) AS first FROM sales GROUP BY 1 HAVING price > 1",
            "SELECT shop, arg_max(id, sold) AS last, sum(DISTINCT price) AS kinds, bool_or(price > 3) AS dear, max(tags) AS tags,"
                    + " count(*) FILTER (WHERE weight > 1) / count(*) AS heavy FROM default.sales GROUP BY default.sales.shop",
            "WITH ranked AS (SELECT *, row_number() OVER (PARTITION BY shop ORDER BY sold DESC) AS place FROM sales)"
                    + " SELECT s.name, r.id, r.place FROM ranked r JOIN stores s ON s.id = r.shop WHERE place = 1 AND s.name <> ''",
            "SELECT id, list_transform(tags, id -> upper(id) || shop) AS loud, list_filter(tags, lambda t: t < 'b') AS early,"
                    + " detail.size + 1 AS size, extra ->> 'a' AS a, extra -> 'a' AS raw, struct_pack(id, n := shop) AS pair,"
                    + " {'x': price} AS boxed, extra.upper() AS top, size * 2 AS twice, sold - TIMESTAMP '2024-01-01' AS age,"
                    + " CASE WHEN id IN (1, 2) THEN 'it''s' END AS few, TRY_CAST(extra AS DECIMAL(5, 1)) AS number FROM sales",
            "SELECT id, name, shop FROM sales RIGHT JOIN stores USING (id)",
            "SELECT * FROM (SELECT id AS a, NULL AS b FROM sales UNION SELECT price, name FROM sales, stores WHERE shop = stores.id) u(x, y)",
            "SELECT detail, detail.size AS size, count(*) AS n FROM sales GROUP BY detail",
            "SELECT shop + 1 AS next, (shop + 1) * 2 AS double, count(*) AS n, n + 1 AS more FROM sales GROUP BY next",
            "SELECT shop, sold::DATE AS day, count(*) AS n FROM sales GROUP BY shop, day"
                    + " QUALIFY row_number() OVER (PARTITION BY shop ORDER BY n DESC, day) <= 1",
            "SELECT a.id, b.id AS other FROM sales a JOIN sales b ON a.price = b.id AND a.id <> b.id");

    @BeforeAll
    static void createTables() {
        NODE.run("""
                CREATE TABLE sales (id INT PRIMARY KEY, shop INT, price DECIMAL(8, 2), weight DOUBLE, sold TIMESTAMP,
                    tags VARCHAR[], detail STRUCT(size INT), extra JSON) WITH ('shards' = '1');
                CREATE TABLE stores (id BIGINT PRIMARY KEY, name VARCHAR) WITH ('shards' = '1')""");
    }

    @Test
    void eachFollowsInsertsUpdatesAndDeletes() {
        NODE.run(sales(1, 8) + "; INSERT INTO stores VALUES (0, 'Oslo'), (1, 'Lima'), (30, 'Rome')");
        for (String query : QUERIES) {
            NODE.run("CREATE MATERIALIZED VIEW " + nameOf(query) + " WITH ('shards' = '1') AS " + query);
        }
        NODE.run(sales(6, 16) + """
                ; UPDATE sales SET price = price + 0.1, shop = NULL, weight = 1e300 WHERE id % 4 = 0;
                CALL sync('v1');
                UPDATE sales SET weight = 0.25 WHERE id % 4 = 0;
                DELETE FROM sales WHERE id IN (3, 15);
                INSERT INTO stores VALUES (2, 'Kyiv'), (0, 'Bern')""");
        for (String query : QUERIES) {
            NODE.run("CALL sync('" + nameOf(query) + "')");
            assertThat(NODE.rows("FROM " + nameOf(query)))
                    .as(query)
                    .isNotEmpty()
                    .containsExactlyInAnyOrderElementsOf(NODE.rows(query));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT id FROM sales ORDER BY id LIMIT 3                              | LIMIT
            SELECT id FROM sales ORDER BY id                                      | ORDER BY
            SELECT id FROM sales WHERE sold > now() - INTERVAL 1 DAY              | now, whose value can change
            SELECT id FROM sales WHERE sold > current_date                        | current_date
            SELECT id, random() AS r FROM sales                                   | random
            SELECT shop, 1 + median(price) AS m FROM sales GROUP BY shop          | aggregate median
            SELECT geomean(price) AS m FROM sales                                 | aggregate geomean
            SELECT shop, list(id) AS l FROM sales GROUP BY ALL                    | aggregate list
            SELECT id, sum(price) OVER (ORDER BY id) AS s FROM sales              | window function sum
            SELECT id, row_number() OVER (ORDER BY id) AS r FROM sales            | no filter asks to be 1
            SELECT id FROM sales WHERE shop IN (SELECT id FROM stores)            | subquery
            SELECT name FROM sales FULL JOIN stores USING (id)                    | FULL
            SELECT name FROM sales a JOIN stores b ON a.id < b.id                 | no equality
            SELECT name FROM sales a LEFT JOIN stores b ON a.id = b.id AND shop < b.id | outer join
            SELECT id FROM sales EXCEPT SELECT id FROM stores                     | EXCEPT
            SELECT shop, count(*) AS n FROM sales GROUP BY ROLLUP (shop)          | ROLLUP
            SELECT unnest(tags) AS tag FROM sales                                 | unnest
            SELECT id FROM "sales$changes"                                        | sales$changes
            SELECT * FROM range(3)                                                | table function
            SELECT max(sold - sold) AS m FROM sales                               | INTERVAL
            """)
    void aQueryThatCannotBeKeptUpIsRefusedWithTheReason(String query, String reason) {
        NODE.refusal("CREATE MATERIALIZED VIEW refused AS " + query, ErrorCode.UNSUPPORTED, reason, "'refresh'");
        assertThat(NODE.rows("SHOW TABLES")).doesNotContain("refused");
    }

    private static String nameOf(String query) {
        return "v" + QUERIES.indexOf(query);
    }

    private static String sales(int from, int to) {
        return """
                INSERT INTO sales SELECT i, i %% 3, i %% 5 + 0.0, i / 4, TIMESTAMP '2024-01-01' + INTERVAL (i * %d) MINUTES,
                    ['a', chr(97 + (i %% 3)::INT)], {'size': i %% 2}, '{"a": ' || i || '}' FROM range(%1$d, %d) r(i)""".formatted(from, to);
    }
}
