package dev.forebay.model.plan;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Filter;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/**
 * A part of a plan that can be read alone, in any process and any number of times. It gives the same rows in the same
 * order each time, so a reader can resume by skipping as many as it had.
 *
 * @param number its index in the plan
 * @param shard the one shard of all its rows if the table is keyed or the view is of changes; else, and in an adopted
 *     table's snapshot, {@link #ANY_SHARD}
 * @param rows an estimate
 * @param bytes an estimate
 * @param base present in a {@code PLAIN} split, and in a {@code MERGED} one whose file group has base rows
 */
public record Split(
        ReadRequest request,
        Lease lease,
        int number,
        Kind kind,
        int shard,
        long rows,
        long bytes,
        Optional<FileRange> base)
        implements Serializable {
    public static final int ANY_SHARD = -1;

    /** Where the rows come from. The shared reader takes every kind. */
    public enum Kind {
        /** All the rows of {@link #base}, which an engine may read and filter by itself. */
        PLAIN,
        /** The rows of {@link #base} that nothing newer replaces, and newer rows. */
        MERGED,
        /** Rows that the table's owner gives: unflushed appends, changes, and what only it can decode. */
        SERVED
    }

    /** With these filters as well, such as those that a join has found since planning. */
    public Split where(List<Filter> more) {
        return new Split(request.where(more), lease, number, kind, shard, rows, bytes, base);
    }

    /** All that a reader needs, in a versioned form. Java's serialization uses it too. */
    public byte[] toBytes() {
        throw new ForebayException(ErrorCode.UNSUPPORTED, "This version cannot write a split");
    }

    public static Split fromBytes(byte[] bytes) {
        throw new ForebayException(ErrorCode.UNSUPPORTED, "This version cannot read a split");
    }
}
