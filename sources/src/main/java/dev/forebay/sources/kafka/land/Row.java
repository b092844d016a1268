package dev.forebay.sources.kafka.land;

import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * A row or a delete in the classes of its columns. It ends early if later rows have added columns.
 *
 * @param values may hold {@link Cells.Unchanged}
 * @param written the places that its record named, which matters to a wide table
 */
record Row(@Nullable Object[] values, BitSet written, boolean deletes) {
    @Nullable
    Object at(int place) {
        return place < values.length ? values[place] : null;
    }
}
