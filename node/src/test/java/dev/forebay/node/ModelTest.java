package dev.forebay.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.error.ForebayException;
import dev.forebay.node.SimulatedNode.Change;
import dev.forebay.tableserver.server.Limits;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random work and power cuts on a disk that drops unsynced bytes. {@code -Dforebay.seeds=N} runs more seeds, and
 * {@code -Dforebay.seed=S} starts from another.
 */
class ModelTest {
    private static final int STEPS = 120;

    /** Blocks are evicted at once, a flush takes several chunks, and the log is cut all the time. */
    private static final Limits CRAMPED =
            new Limits(6_000, 1 << 20, 8 << 20, 12_000, 20_000, 1 << 30, 100_000, 10_000, 2_000);

    @TempDir
    Path folder;

    private final List<Runnable> acknowledged = new ArrayList<>();
    private final Map<TableModel, Long> sequences = new HashMap<>();
    private final UUID writer = new UUID(1, 2);
    private SimulatedNode node;
    private Random random;

    static LongStream seeds() {
        long first = Long.getLong("forebay.seed", 1);
        return LongStream.range(first, first + Long.getLong("forebay.seeds", 4));
    }

    @AfterEach
    void nothingLeaks() {
        node.close();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void theSnapshotEqualsTheModelAndTheFoldOfItsChanges(long seed) {
        start(seed, seed % 2 == 0 ? CRAMPED : SimulatedNode.ROOMY);
        List<TableModel> tables = Stream.of(TableModel.Kind.values())
                .map(kind -> new TableModel(node, kind))
                .toList();
        for (int step = 0; step < STEPS; step++) {
            TableModel model = tables.get(random.nextInt(tables.size()));
            takeStep(model, random.nextInt(6) == 0);
            if (random.nextInt(3) == 0) {
                model.check(node, random);
            }
        }
        for (TableModel model : tables) {
            model.check(node, random);
            node.node().services().flush(model.table);
            node.node().services().compact(model.table);
            model.check(node, random);
        }
    }

    @Tag("slow")
    @ParameterizedTest
    @EnumSource(names = {"ORDERED_IN_ONE_FILE_GROUP", "APPEND"})
    void aPowerCutAtAnyStepOfAFlushLosesAndDoublesNothing(TableModel.Kind kind) {
        start(7, SimulatedNode.ROOMY);
        TableModel model = new TableModel(node, kind);
        Runnable flush = () -> node.node().services().flush(model.table);
        cutAtEachStep(model, () -> {}, flush);
    }

    @Tag("slow")
    @Test
    void aPowerCutAtAnyStepOfACompactionLosesNoRowAndNoTombstone() {
        start(8, SimulatedNode.ROOMY);
        TableModel model = new TableModel(node, TableModel.Kind.ORDERED_IN_ONE_FILE_GROUP);
        cutAtEachStep(
                model,
                () -> node.node().services().flush(model.table),
                () -> node.node().services().compact(model.table));
    }

    @Tag("slow")
    @Test
    void aPowerCutAtAnyStepOfACheckpointLosesNoChange() {
        start(9, SimulatedNode.ROOMY);
        cutAtEachStep(
                new TableModel(node, TableModel.Kind.UNORDERED),
                () -> {},
                () -> node.node().checkpoint());
    }

    private void start(long seed, Limits limits) {
        random = new Random(seed * 7919);
        node = new SimulatedNode(folder, seed, limits);
    }

    private void cutAtEachStep(TableModel model, Runnable before, Runnable work) {
        int steps = 0;
        for (boolean wasCut = true; wasCut; steps++) {
            List<Change> changes = new ArrayList<>();
            IntStream.range(0, 4).forEach(unused -> changes.addAll(model.randomChanges(random)));
            node.write(model.table, null, List.of(changes));
            model.apply(changes);
            before.run();
            wasCut = cutAfter(steps, work);
            model.check(node, random);
            work.run();
            model.check(node, random);
        }
        assertThat(steps).isGreaterThan(10);
    }

    private void takeStep(TableModel model, boolean cut) {
        int dice = random.nextInt(20);
        if (dice < 11) {
            write(model, cut);
        } else if (dice < 13 && !acknowledged.isEmpty()) {
            acknowledged.get(random.nextInt(acknowledged.size())).run();
        } else if (dice < 14 && model.table.isKeyed()) {
            update(model);
        } else {
            Runnable work = switch (dice % 3) {
                case 0 -> () -> node.node().services().compact(model.table);
                case 1 -> () -> node.node().services().flush(model.table);
                default -> () -> node.node().checkpoint();
            };
            if (cut) {
                cutAfter(random.nextInt(60), work);
            } else {
                work.run();
            }
        }
    }

    private void write(TableModel model, boolean cut) {
        List<List<Change>> batches = new ArrayList<>(List.of(model.randomChanges(random)));
        Runnable write;
        if (random.nextBoolean()) {
            long sequence = sequences.merge(model, 1L, Long::sum) - 1;
            write = () -> node.stream(model.table, writer, sequence, batches.get(0));
        } else {
            IntStream.range(0, random.nextInt(3)).forEach(unused -> batches.add(model.randomChanges(random)));
            String key = "request " + acknowledged.size();
            int rows = batches.stream().mapToInt(List::size).sum();
            write = () -> assertThat(node.write(model.table, key, batches)).isEqualTo(rows);
        }
        List<Change> changes = batches.stream().flatMap(List::stream).toList();
        if (cut) {
            long whole = (long) model.changeCount() + model.resolved(changes).size();
            boolean unanswered = cutAfter(random.nextInt(5), write);
            assertThat(node.count("\"" + model.table.name() + "$changes\""))
                    .as("a write is there whole or, if it got no answer, not at all")
                    .isIn(whole, unanswered ? model.changeCount() : whole);
        }
        write.run();
        model.apply(changes);
        acknowledged.add(write);
    }

    private void update(TableModel model) {
        int id = random.nextInt(12);
        node.sql("UPDATE %s SET v = 'updated' WHERE id = %d".formatted(model.table.name(), id));
        model.apply(model.snapshot().stream()
                .filter(values -> values.get(0).equals(id))
                .map(values -> Change.upsert(id, values.get(1), values.get(2), "updated"))
                .toList());
    }

    /** Cuts the power during the work, or else right after it, and tells whether the work failed. */
    private boolean cutAfter(int diskOperations, Runnable work) {
        boolean failed = false;
        node.disk().crashAfter(diskOperations);
        try {
            work.run();
        } catch (ForebayException failure) {
            if (!node.disk().hasCrashed()) {
                throw failure;
            }
            failed = true;
        }
        node.crashAndRestart();
        return failed;
    }
}
