package dev.forebay.node;

import static dev.forebay.node.SimulatedNode.Change.delete;
import static dev.forebay.node.SimulatedNode.Change.upsert;
import static dev.forebay.node.SimulatedNode.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.model.service.AtomicWrite;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import dev.forebay.node.SimulatedNode.Change;
import dev.forebay.tableserver.server.Limits;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.TimeMicroVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.MapVector;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WritesTest {
    private static final UUID WRITER = new UUID(3, 4);

    private SimulatedNode node;

    @BeforeEach
    void start(@TempDir Path folder) {
        node = new SimulatedNode(
                folder, 1, new Limits(1 << 20, 1 << 30, 1 << 30, 4 << 20, 1 << 30, 1 << 30, 100_000, 3, 1 << 30));
    }

    @AfterEach
    void nothingLeaks() {
        node.close();
    }

    @Test
    void aBadRowInALaterBatchIsCountedFromTheFirstAndStoresNothing() {
        TableDefinition table = node.create("t", "(id INT PRIMARY KEY, label VARCHAR NOT NULL)");
        List<List<Change>> batches =
                List.of(List.of(upsert(1, "a"), delete(5)), List.of(upsert(2, "b"), upsert(3, null)));

        assertThatThrownBy(() -> node.write(table, null, batches))
                .hasMessage("Table t, row 4, column 'label': the value is missing or NULL, and it is NOT NULL");
        assertThat(node.count("\"t$changes\"")).isZero();
    }

    @Test
    void aDeleteNeedsItsKeyAndAKeyedTable() {
        TableDefinition keyed = node.create("keyed", "(id INT PRIMARY KEY, ts INT) WITH ('ordering' = 'ts')");
        TableDefinition appended = node.create("appended", "(id INT)");

        assertThatThrownBy(() -> node.write(keyed, delete(null, 1)))
                .hasMessageContaining("'id'")
                .hasMessageContaining("part of the key");
        assertThatThrownBy(() -> node.write(keyed, upsert(1, null))).hasMessageContaining("it is the ordering column");
        assertThatThrownBy(() -> node.write(appended, upsert(1), delete(1)))
                .hasMessage("Table appended, row 2: a delete needs a table with a PRIMARY KEY");
    }

    @Test
    void valuesThatCouldFailAFlushAreRefusedAtTheDoor() {
        assertRefused(
                "VARCHAR",
                "ok",
                vector -> ((VarCharVector) vector).setSafe(1, new byte[] {(byte) 0xC3, '('}),
                "not valid UTF-8");
        assertRefused("JSON", "{}", vector -> ((VarCharVector) vector).setSafe(1, "{a".getBytes(UTF_8)), "is not JSON");
        assertRefused(
                "UUID", WRITER, vector -> ((VarCharVector) vector).setSafe(1, "1-2".getBytes(UTF_8)), "not a UUID");
        assertRefused(
                "DECIMAL(4,2)",
                1,
                vector -> ((DecimalVector) vector).set(1, -10_000L),
                "-100.00 does not fit DECIMAL(4,2)");
        assertRefused(
                "DATE", "2024-01-01", vector -> ((DateDayVector) vector).set(1, Integer.MAX_VALUE), "0001 to 9999");
        assertRefused("TIME", "10:00:00", vector -> ((TimeMicroVector) vector).set(1, -1), "before 24:00");
        assertRefused(
                "DATE[]",
                List.of("2024-01-01", "2024-01-02"),
                vector -> ((DateDayVector) ((ListVector) vector).getDataVector()).set(2, Integer.MIN_VALUE),
                "0001 to 9999");
        assertRefused(
                "MAP(INT, INT)",
                new TreeMap<>(Map.of(1, 1, 2, 2)),
                vector -> ((IntVector) ((MapVector) vector)
                                .getDataVector()
                                .getChildrenFromFields()
                                .get(0))
                        .set(3, 1),
                "repeated key");
    }

    @Test
    void whatArrowHidesBeneathANullNeverReachesAQuery() {
        assertHidden("UUID[]", List.of(WRITER));
        assertHidden("JSON[]", List.of("{}"));
        assertHidden("STRUCT(a UUID[])", Map.of("a", List.of(WRITER)));
        assertHidden("STRUCT(a STRUCT(b MAP(UUID, INT)))", Map.of("a", Map.of("b", Map.of(WRITER, 1))));
    }

    @Test
    void theLargestRowsThatAreTakenCanBeMergedAndLargerOnesAreRefused() {
        TableDefinition table = node.create("t", "(id INT PRIMARY KEY, parts VARCHAR[]) WITH ('shards' = '1')");
        String half = "x".repeat((2 << 20) - 8);
        for (int round = 0; round < 2; round++) {
            for (int id = 0; id < 12; id++) {
                node.write(table, upsert(id, List.of(half, half)));
            }
            node.sql("CALL flush('t')");
            node.sql("CALL compact('t')");
        }
        node.write(table, upsert(0, List.of("small")));

        assertThat(node.sql("SELECT count(*), min(length(parts[1])), max(length(parts[2])) FROM t"))
                .containsExactly(row(12L, 5L, (long) half.length()));
        assertThatThrownBy(() -> node.write(table, upsert(1, List.of()), upsert(2, List.of(half, half, half))))
                .hasMessageContaining("Table t, row 2: it has 6291436 bytes");
    }

    @Test
    void aBatchOfAnotherShapeIsRefused() {
        TableDefinition narrow = node.create("narrow", "(id INT)");
        TableDefinition wide = node.create("wide", "(id BIGINT)");

        try (VectorSchemaRoot batch = node.batchOf(narrow, List.of(upsert(1)));
                AtomicWrite write = node.node().writes().begin(wide, null)) {
            assertThatThrownBy(() -> write.add(batch)).hasMessageContaining("A batch for table wide must have");
            assertThatThrownBy(write::commit).hasMessageContaining("has failed");
        }
    }

    @Test
    void aWriterThatSkipsABatchIsStoppedSoThatTheRetryIsNotTakenForARepeat() {
        TableDefinition table = node.create("t", "(n INT)");
        node.stream(table, WRITER, 0, List.of(upsert(0)));

        assertThatThrownBy(() -> node.stream(table, WRITER, 2, List.of(upsert(2))))
                .hasMessage("The writer sent batch 2, but its next must be 1");
        node.node().checkpoint();
        node.crashAndRestart();
        for (int sequence = 0; sequence < 3; sequence++) {
            node.stream(table, WRITER, sequence, List.of(upsert(sequence)));
        }

        assertThat(node.sql("SELECT n FROM t ORDER BY n")).containsExactly(row(0), row(1), row(2));
    }

    @Test
    void anIdempotencyKeyHoldsForAnHourWithinItsTable() {
        TableDefinition first = node.create("a", "(n INT)");
        TableDefinition second = node.create("b", "(n INT)");
        node.write(first, "key", List.of(List.of(upsert(1), upsert(2))));
        node.advanceClock(Duration.ofMinutes(59));

        assertThat(node.write(first, "key", List.of(List.of(upsert(3))))).isEqualTo(2);
        assertThat(node.write(second, "key", List.of(List.of(upsert(3))))).isEqualTo(1);
        node.advanceClock(Duration.ofMinutes(2));
        assertThat(node.write(first, "key", List.of(List.of(upsert(4))))).isEqualTo(1);
        assertThat(node.sql("SELECT n FROM a ORDER BY n")).containsExactly(row(1), row(2), row(4));
    }

    @Test
    void aKeyThatCannotBeRememberedIsRefusedRatherThanAnOlderOneForgotten() {
        TableDefinition table = node.create("t", "(n INT)");
        List.of("a", "b", "c").forEach(key -> node.write(table, key, List.of(List.of(upsert(1)))));

        assertThatThrownBy(() -> node.write(table, "d", List.of(List.of(upsert(1)))))
                .hasMessageContaining("3 idempotency keys");
        node.write(table, "a", List.of(List.of(upsert(1))));
        assertThat(node.count("t")).isEqualTo(3);
    }

    @Test
    void aTableThatHasItsShareOfTheKeysLeavesSomeForOthers(@TempDir Path folder) {
        node.close();
        node = new SimulatedNode(
                folder, 1, new Limits(1 << 20, 1 << 30, 1 << 30, 4 << 20, 1 << 30, 1 << 30, 100_000, 8, 1 << 30));
        TableDefinition flooded = node.create("flooded", "(n INT)");
        TableDefinition calm = node.create("calm", "(n INT)");
        IntStream.range(0, 6).forEach(key -> node.write(flooded, "k" + key, List.of(List.of(upsert(1)))));
        node.node().checkpoint();
        node.crashAndRestart();

        assertThatThrownBy(() -> node.write(flooded, "next", List.of(List.of(upsert(1)))))
                .hasMessageContaining("table flooded has its share");
        assertThat(node.write(calm, "next", List.of(List.of(upsert(1))))).isOne();
        node.advanceClock(Duration.ofHours(2));
        assertThat(node.write(flooded, "next", List.of(List.of(upsert(1))))).isOne();
    }

    @Test
    void aWriteLargerThanMemoryIsUnseenUntilItCommitsAndIsThenOneCommit() {
        TableDefinition table = node.create("t", "(id INT PRIMARY KEY, filler VARCHAR)");
        try (AtomicWrite write = node.node().writes().begin(table, null)) {
            for (int batch = 0; batch < 10; batch++) {
                node.add(
                        write,
                        table,
                        IntStream.range(batch * 1000, batch * 1000 + 1000)
                                .mapToObj(id -> upsert(id, "x".repeat(1000)))
                                .toList());
            }
            node.node().checkpoint();
            assertThat(node.count("t")).isZero();
            assertThat(write.commit()).isEqualTo(10_000);
        }

        assertThat(node.metric("block_memory_bytes")).isLessThanOrEqualTo(node.metric("block_memory_limit_bytes"));
        assertThat(node.metric("block_evictions_total")).isPositive();
        assertThat(node.sql(
                        "SELECT count(DISTINCT id), min(length(filler)), count(DISTINCT _commit) FROM \"t$changes\""))
                .containsExactly(row(10_000L, 1000L, 1L));
    }

    @Test
    void aDeleteWithOnlyItsKeyRemovesTheRowWhereverItIsAndTakesItsOrderingValue() {
        TableDefinition table =
                node.create("t", "(id INT PRIMARY KEY, ts DECIMAL(30,2)) WITH ('ordering' = 'ts', 'shards' = '1')");
        node.write(table, upsert(1, "-5.25"), upsert(2, "7"));
        node.sql("CALL flush('t')");
        node.write(table, upsert(2, "3"), upsert(3, "9"));

        node.write(table, delete(1), delete(2), delete(3), delete(3), upsert(4, "1"), delete(4), delete(5));

        assertThat(node.count("t")).isZero();
        assertThat(node.sql("SELECT id, ts::VARCHAR FROM \"t$changes\" WHERE _op = 'delete' ORDER BY _offset"))
                .containsExactly(row(1, "-5.25"), row(2, "7.00"), row(3, "9.00"), row(4, "1.00"));
    }

    @Test
    void concurrentIncrementsAreAllCounted() {
        node.write(node.create("t", "(id INT PRIMARY KEY, n INT)"), upsert(1, 0));
        ExecutorService threads = Executors.newFixedThreadPool(4);

        CompletableFuture.allOf(IntStream.range(0, 24)
                        .mapToObj(
                                unused -> CompletableFuture.runAsync(() -> node.sql("UPDATE t SET n = n + 1"), threads))
                        .toArray(CompletableFuture[]::new))
                .join();
        threads.shutdown();

        assertThat(node.get(node.node().catalog().table(TableName.of("t")), 1)).containsExactly(row(1, 24));
    }

    @Test
    void aWriteToADroppedTableNeverReachesItsSuccessor() {
        TableDefinition old = node.create("t", "(n INT)");
        try (AtomicWrite write = node.node().writes().begin(old, null)) {
            node.add(write, old, List.of(upsert(1)));
            node.sql("DROP TABLE t");
            node.create("t", "(n INT)");
            assertThatThrownBy(write::commit).hasMessage("Table t was dropped");
        }

        node.crashAndRestart();
        assertThat(node.count("t")).isZero();
    }

    /** Makes the second of three rows NULL, and spoils the text that stays beneath it. */
    private void assertHidden(String type, Object good) {
        String name = "t" + node.node().catalog().tables().size();
        TableDefinition table = node.create(name, "(c " + type + ")");
        try (VectorSchemaRoot batch = node.batchOf(table, List.of(upsert(good), upsert(good), upsert(good)))) {
            FieldVector leaf = batch.getVector(0);
            BitVectorHelper.unsetBit(leaf.getValidityBuffer(), 1);
            while (!(leaf instanceof VarCharVector)) {
                leaf = leaf.getChildrenFromFields().get(0);
            }
            leaf.getDataBuffer().setByte(((VarCharVector) leaf).getStartOffset(1), '?');
            node.node().writes().write(table, batch, WRITER, 0).join();
        }
        assertThat(node.sql("SELECT c FROM \"" + name + "$changes\" ORDER BY _offset"))
                .containsExactly(row(good), row((Object) null), row(good));
    }

    private void assertRefused(String type, Object good, Consumer<FieldVector> spoilSecondRow, String reason) {
        TableDefinition table = node.create("t" + node.node().catalog().tables().size(), "(c " + type + ")");
        try (VectorSchemaRoot batch = node.batchOf(table, List.of(upsert(good), upsert(good)));
                AtomicWrite write = node.node().writes().begin(table, null)) {
            spoilSecondRow.accept(batch.getVector(0));
            assertThatThrownBy(() -> write.add(batch))
                    .hasMessageContaining("row 2, column 'c'")
                    .hasMessageContaining(reason);
        }
    }
}
