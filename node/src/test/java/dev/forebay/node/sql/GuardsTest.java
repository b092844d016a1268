package dev.forebay.node.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.error.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a query cannot reach, and how large it can be. */
class GuardsTest {
    @RegisterExtension
    static final SqlNode NODE = new SqlNode();

    private static String baseFile;

    @BeforeAll
    static void flushOneFile() throws IOException {
        NODE.run("CREATE TABLE t (n INT); INSERT INTO t VALUES (1); CALL flush('t'); INSERT INTO t VALUES (2)");
        try (Stream<Path> files = Files.walk(NODE.folder())) {
            baseFile = files.map(Path::toString)
                    .filter(file -> file.endsWith(".parquet"))
                    .findFirst()
                    .orElseThrow();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            FORBIDDEN | read_parquet | FROM read_parquet('@')
            FORBIDDEN | glob | SELECT (SELECT count(*) FROM system.main.GLOB('@'))
            FORBIDDEN | read_blob | FROM range((SELECT size FROM read_blob('@')))
            FORBIDDEN | read_blob | INSERT INTO t VALUES ((SELECT size FROM read_blob('@')))
            FORBIDDEN | query | FROM query('SELECT 1')
            FORBIDDEN | duckdb_settings | WITH unused AS (FROM duckdb_settings()) SELECT 1
            FORBIDDEN | current_setting | SELECT ('allowed_directories').current_setting()
            FORBIDDEN | current_query | SELECT current_query()
            FORBIDDEN | json_serialize_plan | SELECT json_serialize_plan('FROM t')
            NOT_FOUND | does not exist | FROM '@'
            NOT_FOUND | does not exist | WITH "@" AS (FROM "@") FROM "@"
            NOT_FOUND | does not exist | FROM (DESCRIBE '@')
            NOT_FOUND | duckdb_views | FROM (WITH duckdb_views AS (SELECT 1) FROM duckdb_views), duckdb_views
            NOT_FOUND | duckdb_views | WITH RECURSIVE duckdb_views AS (FROM duckdb_views UNION FROM duckdb_views) FROM duckdb_views
            NOT_FOUND | information_schema.tables | FROM information_schema.tables
            NOT_FOUND | temp.main.t | FROM t, temp.main.t
            FORBIDDEN | read_parquet | PIVOT read_parquet('@') ON n
            UNSUPPORTED | PIVOT | FROM (PIVOT t ON n)
            UNSUPPORTED | SHOW | FROM (SHOW TABLES)
            INVALID_ARGUMENT | has no watermark | FROM t$watermarks
            UNSUPPORTED | Named parameters | SELECT $name
            INVALID_ARGUMENT | it has 1, and was given 0 | SELECT ?
            """)
    void isRefused(ErrorCode code, String words, String statement) {
        NODE.refusal(statement.replace("@", baseFile), code, words);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            QUERY_FAILED | "missing" | SELECT missing FROM t
            QUERY_FAILED | 'x1' | SELECT concat('x', n)::INT FROM t WHERE n = 1
            SYNTAX_ERROR | "WHERE" | SELECT 1 FROM WHERE
            """)
    void anErrorShowsNoneOfOurSql(ErrorCode code, String words, String statement) {
        assertThat(NODE.refusal(statement, code, words).getMessage())
                .doesNotContain("parquet", "rows_", "field_", NODE.folder().toString());
    }

    @Test
    void deepQueriesRunOrAreRefused() {
        assertThat(NODE.rows("SELECT n" + " + n".repeat(250) + " FROM t ORDER BY 1"))
                .containsExactly("251", "502");
        assertThat(NODE.rows("FROM (".repeat(60) + "FROM t" + ")".repeat(60))).hasSize(2);
        assertThat(NODE.rows("FROM t" + " UNION ALL FROM t".repeat(200))).hasSize(402);
        assertThat(NODE.rows("DESCRIBE FROM (SELECT 1)" + " LEFT JOIN (SELECT 1) ON true".repeat(550)))
                .hasSize(551);
        assertThat(NODE.rows(chainOfCtes(120))).hasSize(2);
        NODE.refusal("SELECT 1" + " + 1".repeat(900), ErrorCode.LIMIT_EXCEEDED, "too deep");
        NODE.refusal("SELECT 1" + " + 1".repeat(50_000), ErrorCode.LIMIT_EXCEEDED, "too deep");
        NODE.refusal("SELECT " + "NOT ".repeat(5000) + "true", ErrorCode.LIMIT_EXCEEDED, "too deep");
        NODE.refusal(chainOfCtes(5000), ErrorCode.LIMIT_EXCEEDED, "at most");
    }

    private static String chainOfCtes(int length) {
        return IntStream.range(0, length)
                .mapToObj(i -> ", c%d AS (SELECT n + 1 AS n FROM c%d)".formatted(i + 1, i))
                .collect(Collectors.joining("", "WITH c0 AS (FROM t)", " FROM c" + length));
    }
}
