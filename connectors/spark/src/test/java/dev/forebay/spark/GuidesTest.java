package dev.forebay.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.client.ForebayClient;
import dev.forebay.spark.harness.SparkOnForebay;
import dev.forebay.spark.harness.SparkProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Runs the examples of the pages on Spark. */
@Tag("slow")
@ExtendWith(SparkOnForebay.class)
class GuidesTest {
    private static final Pattern BLOCK = Pattern.compile("(?ms)^```spark\\n(.*?)^```$");

    private final SparkProcess spark;
    private final ForebayClient forebay;

    @TempDir
    Path checkpoint;

    GuidesTest(SparkProcess spark, ForebayClient forebay) {
        this.spark = spark;
        this.forebay = forebay;
    }

    @Test
    void theExamplesOfReadingWork() throws IOException {
        List<String> blocks = blocksOf("spark.md");
        run(blocks.get(0));
        forebay.execute("INSERT INTO shop.orders (id, day, amount, updated) VALUES (1, '2025-03-01', 9, '2025-03-01')");
        forebay.execute("CALL savepoint('shop.orders', 'before the sale')");

        assertThat(blocks.stream().skip(1).flatMap(block -> run(block).stream()))
                .containsExactly("1|2025-03-01|9.00|2025-03-01T00:00:00Z|null|null", "upsert|1|9.00");
        assertThat(spark.example("range", checkpoint)).containsExactly("upsert|1");
        assertThat(spark.example("source", checkpoint)).containsExactly("upsert|1|9.00");
    }

    @Test
    void theExamplesOfWritingWork() throws IOException {
        assertThat(blocksOf("spark-writes.md").stream().flatMap(block -> run(block).stream()))
                .containsExactly("1|Oslo|15");
        forebay.execute("CREATE TABLE new_payments AS SELECT 6 AS id, DATE '2025-03-03' AS day, 60 AS amount");

        assertThat(spark.example("sink", checkpoint))
                .containsExactlyInAnyOrder("2|25.00", "4|40.00", "5|50.00", "6|60.00");
    }

    private List<String> run(String block) {
        return Pattern.compile(";\n")
                .splitAsStream(block)
                .flatMap(statement -> spark.sql(statement).stream())
                .toList();
    }

    private static List<String> blocksOf(String page) throws IOException {
        return BLOCK.matcher(Files.readString(Path.of(System.getProperty("forebay.root"), "docs", page)))
                .results()
                .map(block -> block.group(1))
                .toList();
    }
}
