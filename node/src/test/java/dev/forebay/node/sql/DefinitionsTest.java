package dev.forebay.node.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.forebay.model.error.ErrorCode;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DefinitionsTest {
    @RegisterExtension
    static final SqlNode NODE = new SqlNode();

    @Test
    void showCreateTableMakesTheSameTableAgain() {
        NODE.run("""
                CREATE TABLE "it's ""odd\"\"" ("a b" INT, "select" DATE, v STRUCT("x y" TEXT[]) NOT NULL, ts TIMESTAMPTZ,
                  PRIMARY KEY ("A B", "select")) PARTITIONED BY ("select") WITH ('ordering' = 'ts')""");
        String name = "\"it's \"\"odd\"\"\"";
        List<String> described = NODE.rows("DESCRIBE " + name);
        assertThat(described)
                .containsExactly(
                        "a b|INTEGER|NO|PRI|NULL",
                        "select|DATE|NO|PRI|partition",
                        "v|STRUCT(\"x y\" VARCHAR[])|NO|NULL|NULL",
                        "ts|TIMESTAMPTZ|NO|NULL|ordering");
        NODE.run("%2$s; DROP TABLE %1$s; %2$s"
                .formatted(
                        name,
                        NODE.rows("SHOW CREATE TABLE " + name)
                                .get(0)
                                .replace("CREATE TABLE", "CREATE TABLE IF NOT EXISTS")));
        assertThat(NODE.rows("DESCRIBE " + name)).isEqualTo(described);
    }

    @ParameterizedTest
    @ValueSource(strings = {"main", "memory", "recurring", "Größe", "a.b"})
    void anyNameIsADatabase(String name) {
        NODE.run(
                "CREATE DATABASE \"%1$s\"; CREATE TABLE \"%1$s\".Tables (n INT); INSERT INTO \"%1$s\".tables VALUES (7)"
                        .formatted(name));
        assertThat(NODE.rows("SHOW DATABASES")).contains("default", name);
        assertThat(NODE.rows("SHOW TABLES FROM \"" + name + "\"")).containsExactly("Tables");
        assertThat(NODE.rows("SHOW ALL TABLES")).contains(name + "|Tables");
        assertThat(NODE.rows("FROM \"" + name.replace('ö', 'Ö') + "\".TABLES")).containsExactly("7");
        NODE.run("DROP DATABASE \"%1$s\" CASCADE; DROP DATABASE IF EXISTS \"%1$s\"".formatted(name));
        NODE.refusal("SHOW TABLES FROM \"" + name + "\"", ErrorCode.NOT_FOUND, name);
    }

    @Test
    void describesViewsAndQueries() {
        NODE.run("CREATE TABLE described (n INT, _op INT)");
        assertThat(NODE.rows("DESCRIBE described$changes"))
                .contains("_op|INTEGER|YES|NULL|NULL", "__op|VARCHAR|YES|NULL|NULL");
        assertThat(NODE.rows("DESCRIBE SELECT sum(n) AS total FROM described"))
                .containsExactly("total|HUGEINT|YES|NULL|NULL");
    }

    @Test
    void aTableIsMadeFromAQuery() {
        NODE.run("""
                CREATE TABLE made (PRIMARY KEY (id)) AS SELECT i % 2 AS id, i::UINTEGER AS n FROM range(4) r(i);
                CREATE TABLE IF NOT EXISTS made AS SELECT 1;
                CREATE TABLE renamed (a, b TEXT NOT NULL) WITH ('shards' = '1') AS FROM made""");
        assertThat(NODE.rows("FROM renamed ORDER BY a")).containsExactly("0|2", "1|3");
        assertThat(NODE.rows("DESCRIBE renamed")).containsExactly("a|BIGINT|YES|NULL|NULL", "b|VARCHAR|NO|NULL|NULL");
        NODE.refusal("CREATE TABLE made AS SELECT 1 AS n", ErrorCode.ALREADY_EXISTS, "made");
        assertThat(NODE.rows("SELECT count(*) FROM made")).containsExactly("2");
    }

    @Test
    void aTableIsNeverSeenWithoutItsRows() {
        CompletableFuture<Void> creation =
                CompletableFuture.runAsync(() -> NODE.run("CREATE TABLE whole AS FROM range(500000)"));

        await().atMost(Duration.ofMinutes(2))
                .pollInterval(Duration.ofMillis(1))
                .until(() -> creation.isDone() || NODE.rows("SHOW TABLES").contains("whole"));

        assertThat(NODE.rows("SELECT count(*) FROM whole")).containsExactly("500000");
        creation.join();
    }

    @Test
    void aFailedQueryLeavesNoTable() {
        NODE.refusal("CREATE TABLE lost AS SELECT error('broken')::INT AS n", ErrorCode.QUERY_FAILED, "broken");
        NODE.refusal("CREATE TABLE lost (id INT PRIMARY KEY) AS SELECT NULL", ErrorCode.INVALID_ROW, "id");
        NODE.refusal("CREATE TABLE lost (a, b) AS SELECT 1", ErrorCode.INVALID_DEFINITION, "lists 2 columns");
        NODE.refusal("CREATE TABLE lost (a)", ErrorCode.INVALID_DEFINITION, "'a' needs a type");
        assertThat(NODE.rows("SHOW TABLES")).doesNotContain("lost");
    }
}
