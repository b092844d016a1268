package dev.forebay.node;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Makes queries of the columns (k INT, g VARCHAR, v BIGINT) out of all that a view can keep up. */
final class RandomQueries {
    private static final List<String> OF_ONE = List.of(
            "SELECT * FROM %s a WHERE v %% 3 <> 1 OR g IS NULL",
            "SELECT (k %% 4)::INT AS k, upper(g) AS g, v + 1 AS v FROM %s a",
            "SELECT k, min(g) AS g, sum(v)::BIGINT AS v FROM %s a GROUP BY k",
            "SELECT count(DISTINCT k)::INT AS k, g, max(v) AS v FROM %s a GROUP BY g",
            "SELECT k, g, round(avg(v) * 4)::BIGINT AS v FROM %s a GROUP BY ALL HAVING count(*) > 1",
            "SELECT count(*)::INT AS k, max(g) AS g, count(v) FILTER (WHERE k > 1) AS v FROM %s a",
            "SELECT * FROM %s a QUALIFY row_number() OVER (PARTITION BY k ORDER BY v DESC, g NULLS FIRST) = 1",
            "SELECT DISTINCT ON (g) k, g, v FROM %s a ORDER BY g, v, k DESC",
            "SELECT DISTINCT k, g, v // 3 AS v FROM %s a");

    private static final List<String> OF_TWO = List.of(
            "SELECT * FROM %s a UNION ALL SELECT * FROM %s b",
            "SELECT a.k, b.g, a.v + b.v AS v FROM %s a JOIN %s b ON a.k = b.k",
            "SELECT k, b.g, a.v FROM %s a LEFT JOIN %s b USING (k)",
            "SELECT b.k, a.g, coalesce(b.v, a.v) AS v FROM %s a LEFT JOIN %s b ON a.v = b.k AND b.v > 2 AND a.g <> 'b'",
            "SELECT a.k, a.g, b.v FROM %s a, %s b WHERE a.g IS NOT DISTINCT FROM b.g AND a.k + 1 = b.k AND a.v <= b.v");

    private final Random random;
    private final List<String> leaves = new ArrayList<>(List.of(
            "(SELECT id AS k, tag AS g, amount AS v FROM orders)",
            "(SELECT shop AS k, tag AS g, amount AS v FROM orders)",
            "(SELECT shop AS k, city AS g, size AS v FROM shops)",
            "(SELECT id AS k, tag AS g, amount AS v FROM plain)",
            "(SELECT shop AS k, tag AS g, n AS v FROM clicks)"));

    RandomQueries(Random random) {
        this.random = random;
    }

    void addSource(String view) {
        leaves.add(view);
        leaves.add(view);
    }

    String next() {
        return query(2);
    }

    private String query(int depth) {
        return random.nextInt(5) < 2
                ? pick(OF_TWO).formatted(input(depth), input(depth))
                : pick(OF_ONE).formatted(input(depth));
    }

    private String input(int depth) {
        return depth == 0 || random.nextInt(5) < 2 ? pick(leaves) : "(" + query(depth - 1) + ")";
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
