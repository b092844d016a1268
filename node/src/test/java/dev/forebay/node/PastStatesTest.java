package dev.forebay.node;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The rows of a past time do not depend on what has happened to the table since. */
class PastStatesTest {
    private final Map<Instant, List<List<Object>>> states = new LinkedHashMap<>();

    @ParameterizedTest
    @ValueSource(strings = {", PRIMARY KEY (id, part)", ""})
    void everyPastStateStaysTheSame(String key, @TempDir Path folder) {
        try (SimulatedNode node = new SimulatedNode(folder, 1, SimulatedNode.ROOMY)) {
            node.create("t", "(id INT, part INT, n INT" + key + ") PARTITIONED BY (part) WITH ('shards' = '2')");
            for (String statement : List.of(
                    "INSERT INTO t SELECT i % 10, i % 2, 1 FROM range(20) r(i)",
                    "UPDATE t SET n = 2 WHERE id < 4",
                    "CALL flush('t')",
                    "DELETE FROM t WHERE id IN (0, 9)",
                    "CALL compact('t')",
                    "INSERT OVERWRITE t VALUES (1, 1, 3), (11, 1, 3)",
                    "ALTER TABLE t ALTER n TYPE BIGINT",
                    "ALTER TABLE t RENAME n TO m",
                    "INSERT INTO t VALUES (2, 0, 5000000000)",
                    "TRUNCATE t",
                    "INSERT INTO t VALUES (2, 0, 4)",
                    "CALL cluster('t')",
                    "CALL clean('t')")) {
                node.sql(statement);
                states.put(node.now().truncatedTo(ChronoUnit.MICROS), rows(node, "t"));
                node.advanceClock(Duration.ofSeconds(1));
                checkStates(node, statement);
            }
            node.crashAndRestart();
            checkStates(node, "a restart");

            Instant third = List.copyOf(states.keySet()).get(2);
            node.sql("CALL restore('t', '" + third + "')");
            assertThat(rows(node, "t")).isEqualTo(states.get(third));
            checkStates(node, "a restore");
        }
    }

    private void checkStates(SimulatedNode node, String after) {
        states.forEach((time, rows) -> assertThat(rows(node, "t AT (TIMESTAMP => '" + time + "')"))
                .as("at %s, after %s", time, after)
                .isEqualTo(rows));
    }

    private static List<List<Object>> rows(SimulatedNode node, String from) {
        return node.sql("SELECT COLUMNS(*)::BIGINT FROM " + from + " ORDER BY ALL");
    }
}
