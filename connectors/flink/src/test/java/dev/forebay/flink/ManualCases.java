package dev.forebay.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

interface ManualCases extends FlinkCases {
    @Test
    default void theStatementsOfTheManualWork() throws IOException {
        String page = Files.readString(Path.of(System.getProperty("forebay.root"), "docs", "flink.md"));
        List<String> statements = Pattern.compile("(?s)```text\\n(CREATE .*?)```")
                .matcher(page.replace("http://127.0.0.1:7400", server().url()))
                .results()
                .flatMap(block -> Pattern.compile(";\\s+").splitAsStream(block.group(1)))
                .toList();
        server().run("CREATE TABLE signups (ts TIMESTAMP)");
        flink().useStreaming();
        flink().sql("USE CATALOG default_catalog");
        flink().sql("DROP CATALOG forebay");

        statements.forEach(this::runAsTheSqlClient);

        server().awaitRows("FROM sales", "Oslo|12.50", "Lima|7.00");
        server().run("INSERT INTO customers VALUES (3, 'Pune')", "INSERT INTO orders VALUES (2, 1), (3, 2)");
        server().awaitRows("FROM sales", "Oslo|12.50", "Lima|8.00", "Pune|2.00");
        server().awaitRows("FROM profiles", "1|Oslo|12.50", "2|Lima|8.00", "3|Pune|2.00");
        assertThat(flink().sql("SHOW CREATE TABLE signups").get(0)).contains("WATERMARK FOR `ts`");
    }

    private void runAsTheSqlClient(String statement) {
        String[] quoted = statement.split("'", -1);
        if (statement.startsWith("SET")) {
            flink().set(quoted[1], quoted[3]);
        } else if (statement.startsWith("INSERT") && statement.contains("SELECT")) {
            flink().submit(statement);
        } else {
            flink().sql(statement);
        }
    }
}
