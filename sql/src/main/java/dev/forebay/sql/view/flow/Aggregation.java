package dev.forebay.sql.view.flow;

import dev.forebay.model.batch.ByteKey;
import dev.forebay.model.batch.ByteRun;
import dev.forebay.model.batch.CellValues;
import dev.forebay.model.batch.Cells;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.batch.SortedBytes;
import dev.forebay.sql.view.plan.Step;
import dev.forebay.sql.view.plan.UniqueKeys;
import dev.forebay.sql.view.plan.Var;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps each group's aggregates, and gives the rows of the groups that a change touches. */
final class Aggregation implements Operator {
    private static final Cells NOTHING = new Cells(new byte[0]);

    private final FlowState state;
    private final Output output;
    private final boolean evenIfEmpty;
    private final byte[] space;
    private final Places input;
    private final List<Layout> layouts;
    private final int[] keys;
    private final List<Aggregator> aggregators = new ArrayList<>();
    private final int[] wantedCells;
    private final ByteRun scratch = new ByteRun();

    /** Stored as its count of rows, the values of its key, and then each aggregate's part. */
    private static final class Group {
        final byte[] key;
        final List<Cells> removed = new ArrayList<>(1);
        final List<Cells> added = new ArrayList<>(1);
        final List<Aggregator.Part> parts = new ArrayList<>();
        byte[] keyValues = new byte[0];
        long rows;

        @Nullable
        Cells before;

        @Nullable
        Cells after;

        Group(byte[] key) {
            this.key = key;
        }
    }

    Aggregation(Step.Group group, List<Var> wanted, Operator next, FlowState state) {
        this.state = state;
        output = new Output(next);
        evenIfEmpty = group.evenIfEmpty();
        space = state.newSpace();
        List<Step.Aggregate> needed = group.aggregates().stream()
                .map(aggregate -> aggregate instanceof Step.First first ? narrowed(first, wanted) : aggregate)
                .filter(aggregate -> aggregate.targets().stream().anyMatch(wanted::contains))
                .toList();
        Optional<List<Var>> key = UniqueKeys.nearest(group.input(), group.keys())
                .filter(any -> needed.stream().anyMatch(Step.First.class::isInstance));
        input = Places.having(
                group.keys(), needed.stream().flatMap(Aggregation::readsOf).toList(), key.orElse(List.of()));
        layouts = input.layouts();
        keys = input.of(group.keys());
        needed.forEach(aggregate -> aggregators.add(
                aggregate instanceof Step.First first
                        ? new Firsts(first, key, input, state)
                        : new Totals((Step.Total) aggregate, input, state)));
        wantedCells = new Places(new Step.Group(group.input(), group.keys(), needed, evenIfEmpty).vars()).of(wanted);
    }

    List<Var> inputVars() {
        return input.vars();
    }

    /** Gives the row that an aggregate of no rows has. */
    void start() {
        if (evenIfEmpty) {
            accept(List.of(), List.of());
        }
    }

    @Override
    public void accept(List<Cells> removed, List<Cells> added) {
        state.enter(this);
        Map<ByteKey, Group> byKey = new LinkedHashMap<>();
        if (evenIfEmpty) {
            groupOf(NOTHING, byKey);
        }
        removed.forEach(row -> groupOf(row, byKey).removed.add(row));
        added.forEach(row -> groupOf(row, byKey).added.add(row));
        List<Group> groups = List.copyOf(byKey.values());
        List<byte[]> storeKeys = groups.stream()
                .map(group -> scratch.add(space).add(group.key).take())
                .toList();
        List<byte @Nullable []> stored = state.store().getAll(storeKeys);
        IntStream.range(0, groups.size()).forEach(nth -> change(groups.get(nth), stored.get(nth)));
        aggregators.forEach(Aggregator::settle);
        IntStream.range(0, groups.size()).forEach(nth -> store(groups.get(nth), storeKeys.get(nth)));
        for (boolean isAdded : new boolean[] {false, true}) {
            for (Group group : groups) {
                Cells row = isAdded ? group.after : group.before;
                Cells other = isAdded ? group.before : group.after;
                if (row != null && (other == null || !Arrays.equals(row.toBytes(), other.toBytes()))) {
                    output.give(row, isAdded);
                }
            }
        }
        output.finish();
    }

    private Group groupOf(Cells row, Map<ByteKey, Group> byKey) {
        scratch.clear();
        return byKey.computeIfAbsent(
                new ByteKey(SortedBytes.add(row, keys, layouts, scratch).take()), key -> new Group(key.bytes()));
    }

    private void change(Group group, byte @Nullable [] stored) {
        Cells cells = stored == null ? NOTHING : new Cells(stored);
        for (int nth = 0; nth < aggregators.size(); nth++) {
            group.parts.add(aggregators
                    .get(nth)
                    .open(group.key, stored == null ? NOTHING : new Cells(cells.getBytes(2 + nth))));
        }
        if (stored != null) {
            group.rows = cells.getLong(0);
            group.keyValues = cells.getBytes(1);
            group.before = resultOf(group);
        } else if (!group.added.isEmpty()) {
            group.added.get(0).copy(keys, scratch);
            group.keyValues = scratch.take();
        }
        if (group.removed.size() > group.rows) {
            throw Bag.outOfStep();
        }
        group.rows += group.added.size() - group.removed.size();
        for (Aggregator.Part part : group.parts) {
            group.removed.forEach(row -> part.change(row, false));
            group.added.forEach(row -> part.change(row, true));
        }
    }

    private void store(Group group, byte[] storeKey) {
        if (group.rows == 0 && !evenIfEmpty) {
            state.writes().remove(storeKey);
            return;
        }
        ByteRun stored = new ByteRun();
        CellValues.addLong(group.rows, Long.BYTES, stored);
        CellValues.addBytes(group.keyValues, stored);
        for (Aggregator.Part part : group.parts) {
            part.finish();
            part.encode(scratch);
            CellValues.addBytes(scratch.take(), stored);
        }
        state.writes().put(storeKey, stored.take());
        group.after = resultOf(group);
    }

    private Cells resultOf(Group group) {
        scratch.add(group.keyValues);
        group.parts.forEach(part -> part.addResults(scratch));
        new Cells(scratch.take()).copy(wantedCells, scratch);
        return new Cells(scratch.take());
    }

    private static Step.First narrowed(Step.First first, List<Var> wanted) {
        List<Integer> kept = IntStream.range(0, first.targets().size())
                .filter(nth -> wanted.contains(first.targets().get(nth)))
                .boxed()
                .toList();
        return new Step.First(
                first.order(),
                first.required(),
                kept.stream().map(first.values()::get).toList(),
                kept.stream().map(first.targets()::get).toList());
    }

    private static Stream<Var> readsOf(Step.Aggregate aggregate) {
        return aggregate instanceof Step.First first
                ? Stream.of(
                                first.order().stream().map(Step.Order::by),
                                first.required().stream(),
                                first.values().stream())
                        .flatMap(vars -> vars)
                : ((Step.Total) aggregate).argument().stream();
    }
}
