package dev.forebay.model.plan;

import dev.forebay.model.table.TableDefinition;

/**
 * Estimates for an optimizer, never an answer.
 *
 * @param rows counts a key once for each of its changes that is not yet compacted
 * @param bytes of all columns, as they are stored
 */
public record Statistics(long rows, long bytes) {
    public static final Statistics NONE = new Statistics(0, 0);

    /** For changes that have not been read. */
    private static final long GUESSED_BYTES_PER_VALUE = 16;

    public static Statistics guess(TableDefinition table, long rows) {
        return new Statistics(rows, rows * table.columns().size() * GUESSED_BYTES_PER_VALUE);
    }

    public Statistics plus(Statistics other) {
        return new Statistics(rows + other.rows, bytes + other.bytes);
    }
}
