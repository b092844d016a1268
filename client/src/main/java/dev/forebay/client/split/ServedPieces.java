package dev.forebay.client.split;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Rows;
import org.jspecify.annotations.Nullable;

/** Rows that the owner sends. */
final class ServedPieces implements Pieces {
    private final BatchStream batches;
    private final Places places;
    private final int flagIndex;
    private long nextRow;

    /** @param flagIndex where the batches have a delete flag; -1 if they have none */
    ServedPieces(BatchStream batches, Places places, int flagIndex) {
        this.batches = batches;
        this.places = places;
        this.flagIndex = flagIndex;
    }

    @Override
    public @Nullable Piece next() {
        if (!batches.next()) {
            return null;
        }
        ColumnView[] read = ColumnView.of(batches.batch().getFieldVectors());
        int rows = batches.batch().getRowCount();
        nextRow += rows;
        return new Piece(
                places.put(read),
                flagIndex < 0 ? row -> false : Piece.flagged(read[flagIndex]),
                Rows.range(0, rows),
                nextRow - rows);
    }

    @Override
    public void close() {
        batches.close();
    }
}
