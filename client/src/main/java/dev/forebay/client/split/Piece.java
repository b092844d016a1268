package dev.forebay.client.split;

import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Rows;
import java.util.function.IntPredicate;

/**
 * Some rows of one batch of a source. It is valid until the source's next.
 *
 * @param columns as {@link Places} puts them
 * @param deleted tells the rows that are deletes
 * @param firstRow the index in its source of the batch's row 0
 */
@SuppressWarnings("ArrayRecordComponent")
record Piece(ColumnView[] columns, IntPredicate deleted, Rows rows, long firstRow) {
    Piece narrowedTo(Rows fewer) {
        return new Piece(columns, deleted, fewer, firstRow);
    }

    static IntPredicate flagged(ColumnView flag) {
        return row -> !flag.isNull(row) && flag.getBoolean(row);
    }
}
