package dev.forebay.model.plan;

import dev.forebay.model.filter.Filter;
import java.io.Serial;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/**
 * A part of a plan that can be read alone, in any process and any number of times. Unless the request is unordered, it
 * gives the same rows in the same order each time, so a reader can resume by skipping as many as it had.
 *
 * @param number its index in the plan
 */
public record Split(ReadRequest request, Lease lease, int number, Sources sources) implements Serializable {
    public static final int ANY_SHARD = -1;

    /** Where the rows come from. The shared reader takes every kind. */
    public enum Kind {
        /** All the rows of {@link #base}, which an engine may read and filter by itself. */
        PLAIN,
        /** The rows of {@link #base} that nothing newer replaces, and newer rows. */
        MERGED,
        /** Only the shared reader can read it: unflushed appends, changes, and other writers' files. */
        SERVED
    }

    public Kind kind() {
        if (request.table().isKeyed()
                && (sources.tombstones() != null || !sources.logs().isEmpty() || sources.unflushed() != null)) {
            return Kind.MERGED;
        }
        return sources.base() != null ? Kind.PLAIN : Kind.SERVED;
    }

    /**
     * The one shard of all its rows if the table is keyed or the view is of changes; else, and in an adopted table's
     * snapshot, {@link #ANY_SHARD}.
     */
    public int shard() {
        return sources.shard();
    }

    /** An estimate. */
    public long rows() {
        return sources.size().rows();
    }

    /** An estimate. */
    public long bytes() {
        return sources.size().bytes();
    }

    /** Present in a {@code PLAIN} split, and in a {@code MERGED} one whose group has rows in a base file of Forebay's. */
    public Optional<FileRange> base() {
        return Optional.ofNullable(sources.base());
    }

    /** Whether the owner may have to decode its rows, which it does only while the lease lasts. */
    public boolean needsLease() {
        return sources.foreign() != null;
    }

    /** With these filters as well, such as those that a join has found since planning. */
    public Split where(List<Filter> more) {
        return new Split(request.where(more), lease, number, sources);
    }

    /** All that a reader needs, in a versioned form. Java's serialization uses it too. */
    public byte[] toBytes() {
        return PlanJson.bytesOf(this);
    }

    public static Split fromBytes(byte[] bytes) {
        return PlanJson.splitOf(bytes);
    }

    @Serial
    private Object writeReplace() {
        return new Serialized(toBytes());
    }

    private static final class Serialized implements Serializable {
        @Serial
        private static final long serialVersionUID = 1L;

        private final byte[] bytes;

        Serialized(byte[] bytes) {
            this.bytes = bytes;
        }

        @Serial
        private Object readResolve() {
            return fromBytes(bytes);
        }
    }
}
