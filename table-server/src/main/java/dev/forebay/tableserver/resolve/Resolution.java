package dev.forebay.tableserver.resolve;

import dev.forebay.model.batch.ByteRun;
import dev.forebay.model.batch.Cells;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.merge.MergeRule;
import dev.forebay.model.table.ChangeKind;
import dev.forebay.tableserver.index.KeyLookups;
import dev.forebay.tableserver.index.KeyState;
import dev.forebay.tableserver.index.KeyState.Effect;
import dev.forebay.tableserver.index.KeyedShape;
import dev.forebay.tableserver.store.Stores;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Works one write out against the rows before it, and gives whole rows that each win where they are stored. So what is
 * logged needs nothing but the merge rule. No other write may commit between its start and the commit of its result.
 */
public final class Resolution implements AutoCloseable {
    private static final int ROWS_PER_LOOK_UP = 8192;

    private final KeyLookups table;
    private final Stores stores;
    private final KeyedShape shape;
    private final ChangedKeys changed;
    private final @Nullable ColumnMerge columnMerge;
    private final boolean hasImages;
    private final long maxRowBytes;
    private final Consumer<ForebayException> onOverflow;
    private final ByteRun scratch = new ByteRun();
    private Sink sink;

    /** How a write's rows meet those before them. */
    public enum Mode {
        /** In a wide table, column by column. */
        MERGE,
        /** They are whole, as those of an UPDATE are. */
        REPLACE,
        /**
         * They are whole, and another writer has put them in the lake already. Its delete is of one partition, and where
         * one of its changes loses, the winner is stored again so that the next flush puts stock readers right.
         */
        OUTSIDE
    }

    /** Takes the changes to store, in order. */
    public interface Sink {
        void add(Cells row, boolean deleted, ChangeKind kind);
    }

    private interface Step {
        void take(KeyState state, Cells cells, int row);
    }

    /** @param onOverflow may refuse a merged row that is too large, or a sum that its column cannot hold, by throwing */
    public Resolution(
            KeyLookups table, Stores stores, long maxRowBytes, Consumer<ForebayException> onOverflow, Sink sink) {
        this.maxRowBytes = maxRowBytes;
        this.onOverflow = onOverflow;
        this.table = table;
        this.stores = stores;
        this.sink = sink;
        shape = table.shape();
        changed = new ChangedKeys(table, stores);
        columnMerge = shape.table().isWide() ? new ColumnMerge(shape, onOverflow) : null;
        hasImages = shape.table().options().hasFullChangelog();
    }

    public void continueIn(Sink next) {
        sink = next;
    }

    /** @param block the table's columns, then the delete flag, and to merge also the marks */
    public void add(ColumnView[] block, Rows rows, Mode mode) {
        ColumnView deleted = block[shape.width()];
        forEach(block, rows, (state, cells, row) -> {
            if (deleted.getBoolean(row)) {
                delete(state, mode == Mode.OUTSIDE ? placedByFolder(cells, state.row()) : cells, mode);
            } else if (mode == Mode.MERGE && columnMerge != null) {
                merge(state, cells, block[shape.width() + 1], row, columnMerge);
            } else {
                upsert(state, cells, mode);
            }
        });
    }

    /** Takes away what each row's key has in that row's partition, tombstone and all. */
    public void forget(ColumnView[] block, Rows rows) {
        forEach(block, rows, (state, cells, row) -> {
            Cells held = state.in(shape, cells);
            if (held != null) {
                boolean isRow = state.hasRowIn(shape, cells);
                sink.add(
                        isRow && hasImages ? held : shape.tombstone(held, null),
                        true,
                        isRow ? ChangeKind.FORGET : ChangeKind.UNLISTED_FORGET);
                state.apply(shape, held, Effect.FORGET, 0);
            }
        });
    }

    /** Deletes these rows' keys, whatever the ordering values. */
    public void remove(ColumnView[] block, Rows rows) {
        forEach(block, rows, (state, cells, row) -> delete(state, shape.tombstone(cells, null), Mode.REPLACE));
    }

    /** Gives these rows' keys the rows or the deletes that they had before this write, as if those came after it. */
    public void reinstate(ColumnView[] block, Rows rows) {
        for (int from = 0; from < rows.count(); from += ROWS_PER_LOOK_UP) {
            List<Cells> cells = cellsOf(block, rows, from);
            KeyState[] states = changed.statesOf(cells);
            KeyState[] earlier;
            try (ChangedKeys untouched = new ChangedKeys(table, stores)) {
                earlier = untouched.statesOf(cells);
            }
            for (int nth = 0; nth < states.length; nth++) {
                reinstate(states[nth], earlier[nth], cells.get(nth));
            }
        }
    }

    @Override
    public void close() {
        changed.close();
    }

    private void forEach(ColumnView[] block, Rows rows, Step step) {
        for (int from = 0; from < rows.count(); from += ROWS_PER_LOOK_UP) {
            List<Cells> cells = cellsOf(block, rows, from);
            KeyState[] states = changed.statesOf(cells);
            for (int nth = 0; nth < states.length; nth++) {
                step.take(states[nth], cells.get(nth), rows.get(from + nth));
            }
        }
    }

    private List<Cells> cellsOf(ColumnView[] block, Rows rows, int from) {
        List<Cells> cells = new ArrayList<>();
        for (int nth = from; nth < Math.min(rows.count(), from + ROWS_PER_LOOK_UP); nth++) {
            Cells.encode(block, shape.width(), rows.get(nth), scratch);
            cells.add(new Cells(scratch.take()));
        }
        return cells;
    }

    private void reinstate(KeyState state, KeyState earlier, Cells key) {
        Cells row = earlier.row();
        Cells winner = earlier.winner(shape);
        if (row == null) {
            if (winner == null || !isSame(state.winner(shape), winner)) {
                delete(state, winner == null ? shape.tombstone(key, null) : winner, Mode.REPLACE);
            }
        } else if (!isSame(state.row(), row)) {
            if (columnMerge != null) {
                // The row holds values that were to be replaced, and the log does not tell which.
                throw new ForebayException(
                        ErrorCode.CONFLICT,
                        "Key %s of wide table %s was written while its partition was being replaced; try again"
                                .formatted(shape.describeKey(row), shape.table().name()));
            }
            upsert(state, row, Mode.REPLACE);
        }
    }

    private void merge(KeyState state, Cells write, ColumnView marks, int row, ColumnMerge merge) {
        Cells before = state.row();
        boolean isLate = loses(write, state.winner(shape));
        if (before != null || !isLate) {
            Cells after = merge.merge(before, write, marks, row, isLate);
            if (after.bytes() > maxRowBytes) {
                onOverflow.accept(new ForebayException(
                        ErrorCode.LIMIT_EXCEEDED,
                        "Table %s: the row of key %s would have %d bytes, and the limit is %d"
                                .formatted(
                                        shape.table().name(), shape.describeKey(after), after.bytes(), maxRowBytes)));
            }
            if (!isSame(before, after)) {
                upsert(state, after, Mode.MERGE);
            }
        }
    }

    private void upsert(KeyState state, Cells after, Mode mode) {
        Cells before = state.row();
        // A key that was forgotten and has come back can have a greater tombstone in a partition that it left.
        if (loses(after, state.winner(shape)) || loses(after, state.in(shape, after))) {
            correct(state, after, mode);
            return;
        }
        if (hasImages && before != null) {
            store(state, before, true, ChangeKind.UPDATE_BEFORE);
        } else if (before != null && !shape.inSamePartition(before, after)) {
            store(state, shape.tombstone(before, before), true, ChangeKind.DELETE);
        }
        store(
                state,
                after,
                false,
                !hasImages ? ChangeKind.UPSERT : before == null ? ChangeKind.INSERT : ChangeKind.UPDATE_AFTER);
    }

    private void delete(KeyState state, Cells delete, Mode mode) {
        Cells before = state.row();
        Cells winner = state.winner(shape);
        boolean ordered = shape.hasOrderingValue(delete);
        if ((ordered && loses(delete, winner)) || (mode == Mode.OUTSIDE && !state.hasRowIn(shape, delete))) {
            correct(state, delete, mode);
        } else if (before != null) {
            Cells tombstone = shape.tombstone(before, ordered ? delete : before);
            store(state, hasImages ? before : tombstone, true, ChangeKind.DELETE);
            if (hasImages && shape.compareOrdering(tombstone, before) > 0) {
                store(state, tombstone, true, ChangeKind.UNLISTED);
            }
        } else if (ordered) {
            Cells tombstone = shape.tombstone(winner == null ? delete : winner, delete);
            store(state, tombstone, true, hasImages ? ChangeKind.UNLISTED : ChangeKind.DELETE);
        }
    }

    /** Another writer's delete tells only its folder, which NULL and the empty text share. */
    private Cells placedByFolder(Cells delete, @Nullable Cells row) {
        if (row == null || shape.inSamePartition(delete, row)) {
            return delete;
        }
        for (int cell : shape.table().indexesOf(shape.table().partitionColumns())) {
            if (!(isBlank(delete, cell) && isBlank(row, cell))
                    && delete.compare(cell, shape.layouts().get(cell).kind(), row) != 0) {
                return delete;
            }
        }
        return shape.tombstone(row, delete);
    }

    private static boolean isBlank(Cells row, int cell) {
        return row.isNull(cell) || row.getBytes(cell).length == 0;
    }

    /** After a change that has no effect: stores what its partition must hold, if the change is in the lake. */
    private void correct(KeyState state, Cells change, Mode mode) {
        if (mode != Mode.OUTSIDE) {
            return;
        }
        Cells held = state.in(shape, change);
        if (held != null && (state.hasRowIn(shape, change) || !shape.hasOrderingValue(change) || loses(change, held))) {
            store(state, held, !state.hasRowIn(shape, change), ChangeKind.UNLISTED);
        } else if (shape.hasOrderingValue(change)) {
            store(state, shape.tombstone(change, change), true, ChangeKind.UNLISTED);
        }
    }

    private void store(KeyState state, Cells row, boolean deleted, ChangeKind kind) {
        sink.add(row, deleted, kind);
        changed.weigh(row.bytes());
        if (kind != ChangeKind.UPDATE_BEFORE || shape.movesRows()) {
            state.apply(shape, row, deleted ? Effect.DELETE : Effect.UPSERT, 0);
        }
    }

    private boolean loses(Cells change, @Nullable Cells held) {
        return held != null && !MergeRule.laterWins(shape.compareOrdering(change, held));
    }

    /** A row from before ADD COLUMN is shorter. */
    private boolean isSame(@Nullable Cells row, Cells other) {
        return row != null
                && Arrays.equals(
                        row.first(shape.width(), scratch).take(),
                        other.first(shape.width(), scratch).take());
    }
}
