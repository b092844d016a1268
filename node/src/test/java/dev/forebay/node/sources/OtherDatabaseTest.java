package dev.forebay.node.sources;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.table.Column;
import dev.forebay.node.sql.SqlNode;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** DuckDB stands for a database of which only its JDBC driver is known. */
class OtherDatabaseTest {
    @RegisterExtension
    static final SqlNode NODE = new SqlNode();

    @Test
    void itsTablesKeysAndTypesAreFoundAndReadOnASchedule(@TempDir Path folder) throws SQLException {
        String url = "jdbc:duckdb:" + folder.resolve("other.db");
        try (Connection other = DriverManager.getConnection(url);
                Statement statement = other.createStatement()) {
            statement.execute("""
                    CREATE TABLE "odd "" name" (id BIGINT PRIMARY KEY, price DECIMAL(6, 2), day DATE, seen TIMESTAMP, bytes BLOB);
                    INSERT INTO "odd "" name" VALUES (1, 1.50, '2024-02-29', '2024-02-29 10:00:00.5', 'a'), (2, NULL, NULL, NULL, NULL)""");
            NODE.run(
                    "CREATE SOURCE other WITH ('connector' = 'jdbc', 'url' = '%s', 'tables' = 'main.*', 'interval' = '1s')"
                            .formatted(url));
            statement.execute("UPDATE \"odd \"\" name\" SET id = 3 WHERE id = 2");

            await().untilAsserted(() -> assertThat(NODE.rows("FROM other.\"odd \"\" name\" ORDER BY id"))
                    .containsExactly("1|1.50|2024-02-29|2024-02-29T10:00:00.5|YQ==", "3|NULL|NULL|NULL|NULL"));
            assertThat(NODE.table("other.odd \" name").primaryKey())
                    .extracting(Column::name)
                    .containsExactly("id");
            NODE.refusal(
                    "ALTER TABLE other.\"odd \"\" name\" DROP COLUMN day",
                    ErrorCode.INVALID_DEFINITION,
                    "follow source other");
            NODE.refusal("CREATE SOURCE OTHER WITH ('connector' = 'jdbc')", ErrorCode.ALREADY_EXISTS, "OTHER");
            NODE.run("DROP SOURCE other");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'url' = 'x'                                                              | 'connector' = 'postgres'
            'connector' = 'oracle'                                                   | must be postgres or mysql
            'connector' = 'postgres'                                                 | 'url' = 'jdbc:postgresql:
            'connector' = 'postgres', 'url' = 'jdbc:postgresql:shop'                 | must name one host
            'connector' = 'postgres', 'url' = 'jdbc:postgresql://u:secret@h/shop'    | must name one host
            'connector' = 'mysql', 'url' = 'jdbc:mysql:///shop'                      | must name one host
            'connector' = 'jdbc', 'url' = 'jdbc:none:u;password=secret', 'tables' = '*' | FOREBAY_DRIVERS
            'connector' = 'jdbc', 'url' = 'jdbc:duckdb:', 'tables' = '*', 'rate' = '0' | rows a second
            """)
    void optionsThatCannotWorkAreRefusedBeforeAnyConnection(String options, String reason) {
        assertThatThrownBy(() -> NODE.run("CREATE SOURCE refused WITH (" + options + ")"))
                .hasMessageContaining(reason)
                .hasMessageNotContaining("secret");
    }
}
