package dev.forebay.sql.view.flow;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.batch.ByteKey;
import dev.forebay.model.batch.ByteRun;
import dev.forebay.model.batch.CellValues;
import dev.forebay.model.batch.Cells;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.batch.SortedBytes;
import dev.forebay.model.merge.MergeRule;
import dev.forebay.model.service.TableReads;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.Values;
import dev.forebay.model.value.VectorValues;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/**
 * Turns one source's changes into the rows that they remove and add. Unless they carry whole old rows, it keeps the
 * columns that the view reads of each key's winner.
 */
final class SourceRows {
    private static final int DELETED = 1;

    private final TableDefinition table;
    private final TableReads reads;
    private final FlowState state;
    private final Output output;
    private final byte[] space;
    private final List<Column> columns;
    private final List<Layout> layouts;
    private final int[] wanted;

    /** Empty if the changes carry their old rows. */
    private final int[] key;

    private final int ordering;
    private final ByteRun scratch = new ByteRun();
    private final List<Cells> rows = new ArrayList<>();
    private final List<Boolean> removals = new ArrayList<>();
    private long bytes;

    /** A key's winner: whether it is a delete, its ordering value, and its wanted cells. */
    private record Winner(boolean deleted, Cells cells) {}

    SourceRows(TableDefinition table, List<Column> needed, Operator next, FlowState state, TableReads reads) {
        this.table = table;
        this.reads = reads;
        this.state = state;
        output = new Output(next);
        space = state.newSpace();
        List<Column> keyColumns =
                table.isKeyed() && !table.options().hasFullChangelog() ? table.primaryKey() : List.of();
        List<Column> orderedBy =
                table.isResolved() ? List.of() : table.orderingColumn().stream().toList();
        columns = Stream.of(orderedBy, needed, keyColumns)
                .flatMap(List::stream)
                .distinct()
                .toList();
        layouts = Layout.of(ArrowSchemas.of(columns));
        wanted = needed.stream().mapToInt(columns::indexOf).toArray();
        key = keyColumns.stream().mapToInt(columns::indexOf).toArray();
        ordering = orderedBy.isEmpty() ? -1 : 0;
    }

    /** Those that {@link #add} takes. */
    List<Column> columns() {
        return columns;
    }

    /** Whether a change can be late, so that the table's tombstones matter too. */
    boolean needsTombstones() {
        return ordering >= 0;
    }

    void add(ColumnView[] batch, int row, boolean removes) {
        Cells.encode(batch, columns.size(), row, scratch);
        bytes += scratch.length();
        rows.add(new Cells(scratch.take()));
        removals.add(removes);
    }

    int count() {
        return rows.size();
    }

    long bytes() {
        return bytes;
    }

    /** Passes on what the changes since the last call come to. */
    void push() {
        if (!rows.isEmpty()) {
            state.enter(this);
            if (key.length > 0) {
                pushWinners();
            } else if (removals.contains(true)) {
                pushNet();
            } else {
                rows.forEach(row -> output.give(wantedOf(row), true));
            }
        }
        rows.clear();
        removals.clear();
        bytes = 0;
        output.finish();
    }

    private void pushNet() {
        Map<ByteKey, Integer> net = new LinkedHashMap<>();
        for (int nth = 0; nth < rows.size(); nth++) {
            net.merge(new ByteKey(wantedOf(rows.get(nth)).toBytes()), removals.get(nth) ? -1 : 1, Integer::sum);
        }
        for (int sign : new int[] {-1, 1}) {
            net.forEach((row, count) -> {
                for (int copy = 0; copy < sign * count; copy++) {
                    output.give(new Cells(row.bytes()), sign > 0);
                }
            });
        }
    }

    private void pushWinners() {
        Map<ByteKey, Integer> places = new HashMap<>();
        List<byte[]> keys = new ArrayList<>();
        int[] placeOfRow = new int[rows.size()];
        for (int nth = 0; nth < placeOfRow.length; nth++) {
            byte[] spelled = SortedBytes.add(rows.get(nth), key, layouts, scratch.add(space))
                    .take();
            placeOfRow[nth] = places.computeIfAbsent(new ByteKey(spelled), absent -> keys.size());
            if (placeOfRow[nth] == keys.size()) {
                keys.add(spelled);
            }
        }
        List<byte @Nullable []> stored = state.store().getAll(keys);
        @Nullable Winner[] before = stored.stream().map(SourceRows::decode).toArray(Winner[]::new);
        @Nullable Winner[] after = before.clone();
        List<Cells> heldOff = new ArrayList<>();
        for (int nth = 0; nth < placeOfRow.length; nth++) {
            Winner winner = winner(after[placeOfRow[nth]], rows.get(nth), removals.get(nth));
            after[placeOfRow[nth]] = winner;
            if (winner != null && winner.deleted && !removals.get(nth)) {
                heldOff.add(rows.get(nth));
            }
        }
        for (int from = 0; from < heldOff.size(); from += TableReads.MAX_KEYS) {
            checkStillDeleted(heldOff.subList(from, Math.min(heldOff.size(), from + TableReads.MAX_KEYS)));
        }
        List<Cells> removed = new ArrayList<>();
        List<Cells> added = new ArrayList<>();
        IntStream.range(0, keys.size())
                .forEach(place -> replace(keys.get(place), before[place], after[place], removed, added));
        removed.forEach(row -> output.give(row, false));
        added.forEach(row -> output.give(row, true));
    }

    /** The table drops its tombstones in time, and then takes a late row. If it has one of these, the state is wrong. */
    private void checkStillDeleted(List<Cells> late) {
        List<List<Object>> keys = late.stream()
                .map(row ->
                        Arrays.stream(key).mapToObj(cell -> valueOf(row, cell)).toList())
                .toList();
        Column orderedBy = columns.get(ordering);
        try (BatchStream found = reads.getAll(table, keys)) {
            while (found.next()) {
                VectorSchemaRoot batch = found.batch();
                IntVector places =
                        (IntVector) batch.getVector(batch.getFieldVectors().size() - 1);
                for (int row = 0; row < batch.getRowCount(); row++) {
                    Object held = VectorValues.read(batch.getVector(table.indexOf(orderedBy)), orderedBy.type(), row);
                    if (held != null && Values.compare(held, valueOf(late.get(places.get(row)), ordering)) <= 0) {
                        throw Bag.outOfStep();
                    }
                }
            }
        }
    }

    private Object valueOf(Cells row, int cell) {
        return CellValues.read(columns.get(cell).type(), row, cell);
    }

    private @Nullable Winner winner(@Nullable Winner held, Cells change, boolean removes) {
        if (removes && (ordering < 0 || change.isNull(ordering))) {
            return null;
        }
        boolean wins = held == null
                || ordering < 0
                || MergeRule.laterWins(
                        change.compare(ordering, layouts.get(ordering).kind(), held.cells));
        return wins ? new Winner(removes, change) : held;
    }

    @SuppressWarnings("ReferenceEquality") // A winner that has stood is the same object.
    private void replace(
            byte[] storeKey, @Nullable Winner before, @Nullable Winner after, List<Cells> removed, List<Cells> added) {
        if (before == after) {
            return;
        }
        if (after == null) {
            state.writes().remove(storeKey);
        } else {
            int kept = after.deleted
                    ? 1
                    : Math.max(ordering, Arrays.stream(wanted).max().orElse(-1)) + 1;
            state.writes()
                    .put(
                            storeKey,
                            after.cells
                                    .first(kept, scratch.add(after.deleted ? DELETED : 0))
                                    .take());
        }
        Cells gone = before == null || before.deleted ? null : wantedOf(before.cells);
        Cells come = after == null || after.deleted ? null : wantedOf(after.cells);
        if (gone != null && come != null && Arrays.equals(gone.toBytes(), come.toBytes())) {
            return;
        }
        if (gone != null) {
            removed.add(gone);
        }
        if (come != null) {
            added.add(come);
        }
    }

    private Cells wantedOf(Cells row) {
        row.copy(wanted, scratch);
        return new Cells(scratch.take());
    }

    private static @Nullable Winner decode(byte @Nullable [] stored) {
        return stored == null ? null : new Winner(stored[0] == DELETED, new Cells(stored, 1, stored.length));
    }
}
