package dev.forebay.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.batch.OmittedColumns;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.service.AtomicWrite;
import dev.forebay.model.service.Start;
import dev.forebay.model.service.TransactionId;
import dev.forebay.model.service.TransactionService;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.KeyPrefix;
import dev.forebay.node.ResolvedModel.Write;
import dev.forebay.tableserver.server.Limits;
import dev.forebay.tableserver.store.Stores;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random writes of every kind, flushes and power cuts. A seed's low bits choose the table's features, so 16 seeds in a
 * row have every mix: {@code -Dforebay.seeds=16}, from {@code -Dforebay.seed=S}.
 */
class ResolvedTablesTest {
    private static final int STEPS = 50;

    /** Larger writes go straight to segments, and blocks leave memory at once. */
    private static final Limits CRAMPED =
            new Limits(6_000, 1 << 20, 8 << 20, 12_000, 20_000, 1 << 30, 100_000, 10_000, 1_500);

    @TempDir
    Path folder;

    private final UUID writer = new UUID(1, 2);
    private SimulatedNode node;
    private ResolvedModel model;
    private TableDefinition table;
    private Random random;
    private long sequence;

    static LongStream seeds() {
        long first = Long.getLong("forebay.seed", 0);
        Long count = Long.getLong("forebay.seeds");
        return count == null ? LongStream.of(4, 3, 15) : LongStream.range(first, first + count);
    }

    @AfterEach
    void nothingLeaks() {
        node.close();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void scansLookUpsAndTheFoldOfTheChangesEqualTheModel(long seed) {
        random = new Random(seed);
        node = new SimulatedNode(folder, seed, random.nextInt(3) == 0 ? CRAMPED : SimulatedNode.ROOMY);
        model = ResolvedModel.of((int) seed);
        table = node.create("t", model.definition());
        for (int step = 0; step < STEPS; step++) {
            act(step);
            checkLookUps();
            if (step % 8 == 7) {
                assertThat(node.sql("FROM t"))
                        .containsExactlyInAnyOrderElementsOf(model.rows().values());
            }
        }
        while (node.metric("indexed_lookups_total") == 0) {
            checkLookUps();
        }
        node.sql("CALL flush('t')");
        assertThat(node.sql("FROM t WHERE part IS NULL"))
                .containsExactlyInAnyOrderElementsOf(model.rows().values().stream()
                        .filter(row -> row.get(ResolvedModel.PART) == null)
                        .toList());
        if (table.isResolved()) {
            assertThat(foldOfChanges()).isEqualTo(model.rows());
        }
    }

    private void act(int step) {
        List<Write> writes = Stream.generate(() -> model.randomWrite(random, step))
                .limit(1 + random.nextInt(20))
                .toList();
        switch (random.nextInt(20)) {
            case 0, 1 -> node.sql("CALL flush('t')");
            case 2 -> node.sql("CALL compact('t')");
            case 3 -> node.crashAndRestart();
            case 4 -> {
                node.cutPower();
                Stores.remove(folder.resolve("table-server/state"));
                node.start();
            }
            case 5 -> update(random.nextInt(24));
            case 6 -> {
                node.sql("INSERT OVERWRITE t FROM t WHERE " + (model.moves() ? "false" : "id % 2 = 0"));
                if (!model.moves()) {
                    model.rows().keySet().removeIf(id -> id % 2 != 0);
                    model.tombstones().clear();
                }
            }
            case 7 -> {
                node.sql("TRUNCATE t");
                model.rows().clear();
                model.tombstones().clear();
            }
            case 8, 9, 10 -> inTransaction(writes, step);
            case 11, 12, 13 -> streamTwice(writes);
            default -> write(writes);
        }
    }

    private void update(int id) {
        node.sql("UPDATE t SET part = 'moved', total = coalesce(total, 0) + 1 WHERE id = " + id);
        model.rows().computeIfPresent(id, (key, old) -> {
            List<Object> row = new ArrayList<>(old);
            row.set(ResolvedModel.PART, "moved");
            row.set(ResolvedModel.TOTAL, old.get(ResolvedModel.TOTAL) instanceof Long total ? total + 1 : 1L);
            return row;
        });
    }

    private void write(List<Write> writes) {
        try (AtomicWrite write = node.node().writes().begin(table, null);
                VectorSchemaRoot batch = batchOf(writes)) {
            write.add(batch);
            assertThat(write.commit()).isEqualTo(writes.size());
        }
        writes.forEach(model::apply);
    }

    private void streamTwice(List<Write> writes) {
        try (VectorSchemaRoot batch = batchOf(writes)) {
            node.node().writes().write(table, batch, writer, sequence).join();
            node.node().writes().write(table, batch, writer, sequence++).join();
        }
        writes.forEach(model::apply);
    }

    /** Its rows meet those of a write that comes between its batch and its commit. */
    private void inTransaction(List<Write> all, int step) {
        List<Write> writes = all.stream()
                .filter(write ->
                        table.isResolved() || !model.ordered() || write.values().get(ResolvedModel.TS) != null)
                .toList();
        TransactionService service = node.node().transactions();
        TransactionId id = service.begin("sink", writer, false, Duration.ofMinutes(5));
        try (VectorSchemaRoot batch = batchOf(writes)) {
            service.write(id, table, batch, 0);
        }
        service.prepare(id, Map.of(table.id(), 1));
        write(List.of(model.randomWrite(random, step)));
        if (random.nextBoolean()) {
            node.node().checkpoint();
        }
        service.commit(id);
        writes.forEach(model::apply);
    }

    private VectorSchemaRoot batchOf(List<Write> writes) {
        VectorSchemaRoot batch = node.batchOf(
                table,
                writes.stream()
                        .map(write -> new SimulatedNode.Change(write.values(), write.deleted()))
                        .toList());
        for (int row = 0; row < writes.size() && table.isWide(); row++) {
            Write write = writes.get(row);
            OmittedColumns.marksIn(table, batch)
                    .setSafe(
                            row,
                            OmittedColumns.markOf(
                                    table, place -> !write.omitted().contains(place)));
        }
        return batch;
    }

    private void checkLookUps() {
        List<Integer> ids =
                IntStream.generate(() -> random.nextInt(26)).limit(30).boxed().toList();
        List<List<Object>> expected = IntStream.range(0, ids.size())
                .filter(place -> model.rows().containsKey(ids.get(place)))
                .mapToObj(place -> Stream.concat(model.rows().get(ids.get(place)).stream(), Stream.of(place))
                        .toList())
                .toList();
        assertThat(SimulatedNode.rowsOf(node.node()
                        .reads()
                        .getAll(table, ids.stream().map(ResolvedModel::keyOf).toList())))
                .isEqualTo(expected);

        int after = random.nextInt(12);
        KeyPrefix prefix = new KeyPrefix(List.of("s1"), Optional.empty(), Optional.of(List.of("s1", after)), 3);
        assertThat(SimulatedNode.rowsOf(node.node().reads().withPrefix(table, prefix)))
                .isEqualTo(model.rows().values().stream()
                        .filter(row -> row.get(0).equals("s1") && (Integer) row.get(1) > after)
                        .sorted(Comparator.comparing(row -> (Integer) row.get(1)))
                        .limit(3)
                        .toList());
    }

    /** In a full changelog, each change must name exactly the row that it replaces. */
    private Map<Integer, List<Object>> foldOfChanges() {
        Map<Integer, List<Object>> rows = new HashMap<>();
        Selection selection = Selection.of("shop", "id", "part", "ts", "a", "a_ts", "total", "_op");
        for (List<Object> change : node.changes(table, Start.Named.EARLIEST, selection)) {
            List<Object> row = change.subList(0, 7);
            boolean removes = Arrays.asList("delete", "update_before").contains(change.get(7));
            List<Object> old = removes ? rows.remove((Integer) row.get(1)) : rows.put((Integer) row.get(1), row);
            if (model.full()) {
                assertThat(old).as("%s", change).isEqualTo(removes ? row : null);
            }
        }
        return rows;
    }
}
