package dev.forebay.e2e.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.forebay.e2e.harness.Launcher;
import dev.forebay.e2e.harness.ServerExtension;
import dev.forebay.e2e.harness.ServerProcess;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The commands that copy tables, on real processes, and what stock Spark reads of the copies. */
@Tag("slow")
@ExtendWith({StockSpark.Shared.class, ServerExtension.class})
class CopiedTablesTest {
    @Test
    void aBackupAndAStandbyAreHudiTablesWithTheSameRows(
            StockSpark spark, ServerProcess primary, ServerProcess standby, @TempDir Path folder) {
        Launcher.run("standby", "follow", primary.url(), "--url", standby.url(), "--every", "200ms")
                .succeeded();
        SharedTable table = new SharedTable(
                primary, spark, "(id INT PRIMARY KEY, v VARCHAR) WITH ('buckets' = '2', 'shards' = '2')");
        table.forebay("INSERT INTO @ VALUES (1, 'a'), (2, 'b'), (3, 'c')");
        table.call("flush", "compact");
        table.spark("INSERT INTO @ VALUES (4, 'theirs', false)");
        table.forebay("DELETE FROM @ WHERE id = 2");
        table.call("sync", "flush");
        List<String> rows = List.of("1|a", "3|c", "4|theirs");
        String backup = folder.resolve("backup").toString();
        Path restored = folder.resolve("restored");

        assertThat(primary.run("backup", backup).succeeded().err()).contains("Backed up 1 tables");
        Launcher.run("restore", backup, "--data", restored.toString()).succeeded();
        assertThat(stock(spark, restored.resolve("warehouse"), table)).isEqualTo(rows);
        assertThat(Launcher.run("restore", backup, "--data", restored.toString())
                        .refusal())
                .contains("is not empty");
        Launcher.run(
                        "restore",
                        "--from-warehouse",
                        "--warehouse",
                        restored.resolve("warehouse").toString(),
                        "--data",
                        folder.resolve("again").toString())
                .succeeded();

        String timeline = "SELECT count(*) FROM \"" + table.name + "$timeline\"";
        await().atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .until(() -> standby.http().sql(timeline).equals(primary.http().sql(timeline)));
        primary.kill();
        assertThat(Launcher.run("standby", "promote", "--url", standby.url())
                        .succeeded()
                        .out())
                .contains("Promoted", table.name + ": 0 rows");
        assertThat(stock(spark, standby.warehouse(), table)).isEqualTo(rows);
        assertThat(standby.http().send(table.name, "{\"id\":5}")).isOne();
    }

    private static List<String> stock(StockSpark spark, Path warehouse, SharedTable table) {
        return spark.open(warehouse.resolve("default").resolve(table.name).toString())
                .sql("SELECT id, v FROM lake ORDER BY id");
    }
}
