package dev.forebay.model.direct;

import dev.forebay.model.filter.Filter;
import dev.forebay.model.table.Position;
import java.util.List;

/**
 * What the commit of a direct write does. An effect with a position acts on the table as it was there: what was written
 * since stays, as if it had come after the commit.
 */
public sealed interface Effect {
    /** Appends the rows. On a keyed table they are upserts and deletes, under the merge rule. */
    record Add() implements Effect {}

    /**
     * For rows that were worked out from a read of the table, as by UPDATE, DELETE or MERGE. On an append table a delete
     * holds a whole row, and takes one equal row away.
     */
    record Revise(Position read) implements Effect {}

    /** Replaces the partitions that get rows. A table with no partition column is one partition, even with no rows. */
    record ReplaceWritten(Position since) implements Effect {}

    /**
     * Replaces the partitions that pass all the filters, and adds the rows for any others.
     *
     * @param filters on partition columns; none for the whole table
     */
    record ReplaceMatching(List<Filter> filters, Position since) implements Effect {
        public ReplaceMatching {
            filters = List.copyOf(filters);
        }
    }
}
