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

class OverwriteTest {
    private static final String DAY = "DATE '2025-06-01' + (%s)::INT";

    @RegisterExtension
    static final SqlNode NODE = new SqlNode();

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void sevenDaysAreOverwrittenUnderAStreamThatLosesNothing(boolean keyed) {
        NODE.run(
                "DROP TABLE IF EXISTS week; CREATE TABLE week (id INT, day DATE, source TEXT%s) PARTITIONED BY (day) WITH (%s)"
                        .formatted(keyed ? ", PRIMARY KEY (id, day)" : "", SqlNode.MANUAL_FLUSH));
        NODE.run("INSERT INTO week SELECT -i - 1, %s, 'old' FROM range(800) r(i)".formatted(DAY.formatted("i % 8")));

        CompletableFuture<Void> overwrite = CompletableFuture.runAsync(
                () -> NODE.run("INSERT OVERWRITE week SELECT i, %s, 'batch' FROM range(210000) r(i)"
                        .formatted(DAY.formatted("i % 7"))));
        // Nothing else flushes this table, so its first file shows that the overwrite has begun.
        await().atMost(Duration.ofMinutes(2))
                .pollInterval(Duration.ofMillis(5))
                .until(() -> overwrite.isDone() || !NODE.rows("FROM week$files").isEmpty());
        int streamed = 0;
        while (!overwrite.isDone() || streamed < 14) {
            NODE.run("INSERT INTO week VALUES (%d, %s, 'stream')".formatted(streamed, DAY.formatted(streamed % 7)));
            streamed++;
        }
        overwrite.join();

        List<String> expected = List.of("batch|" + (210_000 - (keyed ? streamed : 0)), "old|100", "stream|" + streamed);
        String counts = "SELECT source, count(*) FROM %s GROUP BY 1 ORDER BY 1";
        assertThat(NODE.rows(counts.formatted("week"))).isEqualTo(expected);
        String fold = keyed
                ? "(FROM week$changes QUALIFY _offset = max(_offset) OVER (PARTITION BY id, day) AND _op <> 'delete')"
                : "(SELECT id, day, source FROM week$changes WHERE _op = 'insert' EXCEPT ALL SELECT id, day, source FROM week$changes WHERE _op = 'delete')";
        assertThat(NODE.rows(counts.formatted(fold))).isEqualTo(expected);
        NODE.run("CALL flush('week'); CALL compact('week')");
        assertThat(NODE.rows(counts.formatted("week"))).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"INSERT OVERWRITE own FROM own", "CALL restore('own', now())"})
    void anOverwriteThatReadsItsOwnTableDoublesNoLaterWrite(String statement) {
        NODE.run("DROP TABLE IF EXISTS own; CREATE TABLE own (n INT); INSERT INTO own SELECT -1 FROM range(1000)");
        CompletableFuture<Void> overwrites = CompletableFuture.runAsync(() -> {
            for (int i = 0; i < 4; i++) {
                NODE.run(statement);
            }
        });

        int streamed = 0;
        while (!overwrites.isDone()) {
            NODE.run("INSERT INTO own VALUES (" + streamed++ + ")");
        }
        overwrites.join();

        assertThat(NODE.rows(
                        "SELECT count(*) FILTER (n < 0), count(*) FILTER (n >= 0), count(DISTINCT n) - 1 FROM own"))
                .containsExactly("1000|" + streamed + "|" + streamed);
    }

    @Test
    void aFailedOverwriteChangesNothing() {
        NODE.run("CREATE TABLE kept (id INT PRIMARY KEY, n TINYINT); INSERT INTO kept VALUES (1, 1)");

        NODE.refusal("INSERT OVERWRITE kept SELECT i, i // 1000 FROM range(200000) r(i)", ErrorCode.INVALID_ROW, "'n'");
        NODE.refusal("INSERT OVERWRITE kept VALUES (2, 'many')", ErrorCode.INVALID_ROW, "'n'", "many");
        NODE.refusal("INSERT OVERWRITE absent VALUES (2)", ErrorCode.NOT_FOUND, "absent");
        NODE.refusal("TRUNCATE kept$changes", ErrorCode.INVALID_ARGUMENT, "kept$changes is a view");

        assertThat(NODE.rows("SELECT id, n, _op FROM kept$changes")).containsExactly("1|1|upsert");
        assertThat(NODE.rows("FROM kept")).containsExactly("1|1");
    }
}
