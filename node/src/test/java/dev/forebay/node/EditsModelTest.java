package dev.forebay.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.node.SimulatedNode.Change;
import dev.forebay.tableserver.TableEdit;
import dev.forebay.tableserver.server.Limits;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Overwrites, restores, table services and schema changes at random, among writes and power cuts. It takes the same
 * properties as {@link ModelTest}.
 */
@Tag("slow")
class EditsModelTest {
    private static final int STEPS = 70;

    /** Writes of a few dozen rows count as large. */
    private static final Limits CRAMPED =
            new Limits(6_000, 1 << 20, 8 << 20, 12_000, 20_000, 1 << 30, 100_000, 10_000, 2_000);

    @TempDir
    Path folder;

    private final List<Past> pasts = new ArrayList<>();
    private SimulatedNode node;
    private Random random;
    private EditedModel model;
    private int requests;

    private record Past(Instant time, List<List<Object>> rows) {}

    static Stream<Arguments> runs() {
        long first = Long.getLong("forebay.seed", 1);
        return LongStream.range(first, first + Long.getLong("forebay.seeds", 2))
                .boxed()
                .flatMap(seed -> Stream.of(TableModel.Kind.values()).map(kind -> Arguments.of(seed, kind)));
    }

    @AfterEach
    void nothingLeaks() {
        node.close();
    }

    @ParameterizedTest
    @MethodSource("runs")
    void bothViewsAndThePastEqualTheModel(long seed, TableModel.Kind kind) {
        random = new Random(seed * 7919 + kind.ordinal());
        node = new SimulatedNode(folder, seed, seed % 2 == 0 ? CRAMPED : SimulatedNode.ROOMY);
        model = new EditedModel(node, kind);
        for (int step = 0; step < STEPS; step++) {
            takeStep();
            if (random.nextBoolean()) {
                check();
            }
        }
        call("flush");
        call("compact");
        check();
    }

    private void takeStep() {
        switch (random.nextInt(16)) {
            case 0, 1, 2 -> overwrite();
            case 3 -> atomically(() -> node.sql("TRUNCATE " + model.name), () -> model.forget(values -> true));
            case 4 -> delete();
            case 5 -> restore();
            case 6 -> alter();
            case 7, 8, 9 -> cutNowAndThen(this::serve);
            case 10 -> purge();
            default -> write();
        }
    }

    private void write() {
        List<Change> changes = model.randomChanges(random, true);
        String key = "request " + requests++;
        Runnable write = () -> node.write(model.table(node), key, List.of(changes));
        cutNowAndThen(write);
        write.run();
        model.apply(changes);
    }

    /** The writes that come while it is open must end up as if it had come before them. */
    private void overwrite() {
        List<Change> rows = model.randomChanges(random, false);
        Set<Object> parts = rows.stream().map(change -> change.values().get(1)).collect(Collectors.toSet());
        TableDefinition table = model.table(node);
        List<Change> before = model.state();
        List<Change> later = new ArrayList<>();
        try (TableEdit edit = node.node().shards().beginEdit(table);
                VectorSchemaRoot batch = node.batchOf(table, rows)) {
            for (int count = random.nextInt(4); count > 0; count--) {
                List<Change> changes = model.randomChanges(random, true).stream()
                        .filter(change -> change.values().get(2) != null)
                        .toList();
                node.write(table, null, List.of(changes));
                later.addAll(changes);
                if (random.nextBoolean()) {
                    call(model.isKeyed() && random.nextBoolean() ? "compact" : "flush");
                }
            }
            edit.add(batch);
            assertThat(edit.commitOverwrite()).isEqualTo(rows.size());
        }
        model.reset(before);
        model.forget(values -> !model.isPartitioned() || parts.contains(values.get(1)));
        model.apply(rows);
        model.apply(later);
        if (random.nextInt(3) == 0) {
            node.crashAndRestart();
        }
    }

    private void delete() {
        int digit = random.nextInt(3);
        Predicate<List<Object>> matches = values -> (Integer) values.get(0) % 3 == digit;
        atomically(() -> node.sql("DELETE FROM %s WHERE id %% 3 = %d".formatted(model.name, digit)), () -> {
            if (model.isKeyed()) {
                model.apply(model.rows().stream()
                        .filter(matches)
                        .map(values -> Change.delete(values.get(0), values.get(1), values.get(2), null))
                        .toList());
            } else {
                model.forget(matches);
            }
        });
    }

    private void restore() {
        if (!pasts.isEmpty()) {
            Past past = pasts.get(random.nextInt(pasts.size()));
            atomically(
                    () -> node.sql("CALL restore('%s', TIMESTAMPTZ '%s')".formatted(model.name, past.time)),
                    () -> model.reset(past.rows.stream()
                            .map(values -> new Change(values, false))
                            .toList()));
        }
    }

    private void alter() {
        String change = model.table(node)
                .findColumn("extra")
                .map(column -> column.type() == ColumnType.Scalar.INTEGER ? "ALTER extra TYPE BIGINT" : "DROP extra")
                .orElse("ADD extra INT");
        cutNowAndThen(() -> node.sql("ALTER TABLE " + model.name + " " + change));
    }

    private void serve() {
        TableDefinition table = model.table(node);
        int dice = random.nextInt(7);
        if (dice == 0) {
            node.node().checkpoint();
        } else if (dice == 1 && table.isKeyed() && table.options().buckets() < 12) {
            node.sql("CALL rescale('%s', %d)"
                    .formatted(model.name, 2 * table.options().buckets()));
        } else {
            call(List.of("flush", "compact", "cluster", "clean").get(dice % 4));
        }
    }

    private void purge() {
        cutNowAndThen(() -> call("purge"));
        call("purge");
        pasts.clear();
        if (model.isKeyed()) {
            assertThat(node.sql(
                            "SELECT DISTINCT id, part FROM \"%s$changes\" WHERE v IS NOT NULL".formatted(model.name)))
                    .containsExactlyInAnyOrderElementsOf(model.rows().stream()
                            .map(values -> values.subList(0, 2))
                            .toList());
        } else {
            assertThat(node.sql("SELECT %s FROM \"%s$changes\" WHERE v IS NOT NULL"
                            .formatted(EditedModel.COLUMNS, model.name)))
                    .containsExactlyInAnyOrderElementsOf(model.rows());
        }
    }

    /** A statement that a power cut left unanswered has happened whole or not at all. */
    private void atomically(Runnable statement, Runnable effect) {
        String changes = "\"" + model.name + "$changes\"";
        long before = node.count(changes);
        if (!cutNowAndThen(statement) || node.count(changes) > before) {
            effect.run();
        }
        model.check(node, random);
    }

    private void check() {
        model.check(node, random);
        pasts.add(new Past(node.now(), model.rows()));
        Past past = pasts.get(random.nextInt(pasts.size()));
        assertThat(node.sql("SELECT %s FROM %s AT (TIMESTAMP => '%s')"
                        .formatted(EditedModel.COLUMNS, model.name, past.time)))
                .as("%s as it was at %s", model.name, past.time)
                .containsExactlyInAnyOrderElementsOf(past.rows);
    }

    private void call(String procedure) {
        node.sql("CALL %s('%s')".formatted(procedure, model.name));
    }

    /** Tells whether a cut made the work fail. */
    private boolean cutNowAndThen(Runnable work) {
        if (random.nextInt(4) > 0) {
            work.run();
            return false;
        }
        boolean failed = false;
        node.disk().crashAfter(random.nextInt(1 << random.nextInt(9)));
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
