package dev.forebay.tableserver.index;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.batch.ByteRun;
import dev.forebay.model.batch.Cells;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Rows;
import dev.forebay.tableserver.block.BlockRows;
import dev.forebay.tableserver.block.OpenBlock;
import dev.forebay.tableserver.read.Pin;
import dev.forebay.tableserver.read.ShardCursor;
import java.util.List;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/**
 * Some stored changes of a keyed table, from the lake or from a block.
 *
 * @param columns the table's, then the delete flag
 */
public record SomeChanges(
        ColumnView[] columns, Rows rows, @Nullable OpenBlock block) {
    /** Shows changes whose fold is the pinned table. */
    public static void forAll(Pin pin, BufferAllocator allocator, Consumer<SomeChanges> reader) {
        forEach(pin.lake().findAll(pin.definition().columns(), allocator), reader);
        pin.cursors(List.of(), pin.lake().flushed(), pin.position()).forEach(cursor -> forEach(cursor, reader));
    }

    /** Closes the stream. */
    public static void forEach(BatchStream ofLake, Consumer<SomeChanges> reader) {
        try (ofLake) {
            while (ofLake.next()) {
                reader.accept(new SomeChanges(
                        ColumnView.of(ofLake.batch().getFieldVectors()),
                        Rows.range(0, ofLake.batch().getRowCount()),
                        null));
            }
        }
    }

    public static void forEach(ShardCursor cursor, Consumer<SomeChanges> reader) {
        for (BlockRows part = cursor.next(); part != null; part = cursor.next()) {
            try (OpenBlock block = part.block()) {
                reader.accept(new SomeChanges(block.columns(), part.rows(), block));
            }
        }
    }

    public Cells cellsOf(KeyedShape shape, int row, ByteRun scratch) {
        Cells.encode(columns, shape.width(), row, scratch);
        return new Cells(scratch.take());
    }

    public KeyState.Effect effectOf(KeyedShape shape, int row) {
        if (!columns[shape.width()].getBoolean(row)) {
            return KeyState.Effect.UPSERT;
        }
        boolean forgets = block != null && block.hasKinds() && block.kindOf(row).forgets();
        return forgets ? KeyState.Effect.FORGET : KeyState.Effect.DELETE;
    }

    void applyTo(KeyState state, KeyedShape shape, int row, Cells cells) {
        state.apply(
                shape, cells, effectOf(shape, row), block == null || !shape.isOrdered() ? 0 : block.commitMicros(row));
    }
}
