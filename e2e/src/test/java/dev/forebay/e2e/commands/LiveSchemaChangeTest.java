package dev.forebay.e2e.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.forebay.client.ForebayClient;
import dev.forebay.client.Row;
import dev.forebay.client.TableWriter;
import dev.forebay.e2e.harness.Outcome;
import dev.forebay.e2e.harness.RunningCommand;
import dev.forebay.e2e.harness.ServerExtension;
import dev.forebay.e2e.harness.ServerProcess;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.service.Start;
import dev.forebay.model.service.Subscription;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
@ExtendWith(ServerExtension.class)
class LiveSchemaChangeTest {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final int ROWS_PER_STEP = 200;

    private final AtomicInteger acknowledged = new AtomicInteger();
    private final AtomicBoolean stop = new AtomicBoolean();

    @ParameterizedTest
    @ValueSource(strings = {"PRIMARY KEY", "NOT NULL"})
    void aStreamLosesAndMisfilesNothingThroughChangesAndKills(String key, ServerProcess server) {
        server.http()
                .sql("CREATE TABLE t (id INT %s, a VARCHAR, b VARCHAR, n INT) WITH ('flush.interval' = '300ms')"
                        .formatted(key));
        try (ForebayClient client = ForebayClient.connect(server.url());
                TableWriter writer = client.writer("t");
                Subscription changes = client.subscribe("t", Start.Named.EARLIEST, Selection.of("id", "a"))) {
            CompletableFuture<Integer> writing =
                    CompletableFuture.supplyAsync(() -> write(writer), task -> new Thread(task).start());
            try {
                step(server, writing, "DROP COLUMN b");
                step(server, writing, "RENAME COLUMN a TO b");
                server.crashAndRestart();
                step(server, writing, "ADD COLUMN a VARCHAR");
                step(server, writing, "ALTER COLUMN n TYPE DECIMAL(14,2)");
                server.crashAndRestart();
                step(server, writing, "RENAME COLUMN n TO m");
            } finally {
                stop.set(true);
            }
            int rows = writing.join();

            String check =
                    "SELECT count(*), count(DISTINCT id), count(*) FILTER (b = 'a' || id AND a IS NULL AND m = -id) FROM ";
            for (String view : List.of("t", "\"t$changes\"")) {
                assertThat(server.http().sql(check + view)).containsExactly(rows + "|" + rows + "|" + rows);
            }
            assertThat(read(changes, rows))
                    .containsExactlyElementsOf(IntStream.range(0, rows).boxed().toList());
        }
    }

    @Test
    void tailStopsAtAWidenedColumnAndTellsWhereToGoOn(ServerProcess server) {
        server.http().sql("CREATE TABLE t (n INT) WITH ('shards' = '1')");
        server.http().send("t", "{\"n\":1}");
        Outcome ended;
        try (RunningCommand tail =
                new RunningCommand(server.clientCommand("tail", "t", "--follow", "--columns", "n"))) {
            tail.awaitUntil(() -> tail.out().contains("1"));
            server.http().sql("ALTER TABLE t RENAME COLUMN n TO m");
            server.http().send("t", "{\"m\":2}");
            server.http().sql("ALTER TABLE t ALTER COLUMN m TYPE BIGINT");
            server.http().send("t", "{\"m\":5000000000}");
            ended = tail.finish("");
        }

        assertThat(ended.exitCode()).isEqualTo(1);
        assertThat(ended.out().lines()).containsExactly("{\"n\":1}", "{\"n\":2}");
        assertThat(ended.err()).contains("Column 'n' of table t became BIGINT");
        String position = ended.err().replaceFirst("(?s).*Resume with --from (\\S+).*", "$1");
        assertThat(server.run("tail", "t", "--from", position, "--columns", "m")
                        .succeeded()
                        .out()
                        .lines())
                .containsExactly("{\"m\":5000000000}");
    }

    /** Leaves rows in flight nearly all the time, and gives their count. */
    private int write(TableWriter writer) {
        int rows = 0;
        while (!stop.get()) {
            for (int i = 0; i < 20; i++, rows++) {
                writer.upsert(rows, "a" + rows, "b" + rows, -rows);
            }
            writer.flush();
            acknowledged.set(rows);
        }
        return rows;
    }

    private void step(ServerProcess server, CompletableFuture<Integer> writing, String change) {
        server.http().sql("ALTER TABLE t " + change);
        int wanted = acknowledged.get() + ROWS_PER_STEP;
        await().atMost(PATIENCE).until(() -> writing.isDone() || acknowledged.get() >= wanted);
    }

    private static List<Integer> read(Subscription changes, int rows) {
        List<Integer> ids = new ArrayList<>();
        while (ids.size() < rows) {
            assertThat(changes.poll(PATIENCE)).isEqualTo(Subscription.Poll.BATCH);
            for (Row row : Row.listOf(changes.batch())) {
                assertThat(row.values().get(1)).isEqualTo("a" + row.values().get(0));
                ids.add((Integer) row.values().get(0));
            }
        }
        Collections.sort(ids);
        return ids;
    }
}
