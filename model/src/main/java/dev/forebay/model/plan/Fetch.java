package dev.forebay.model.plan;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Filter;
import java.util.List;

/** What the reader of a split asks of the table's owner. */
public sealed interface Fetch {
    /** Changes in offset order, in the layout of {@code ArrowSchemas.forMerge}. Only filters on the key thin a keyed table's. */
    record OfUnflushed(Sources.Unflushed range, List<String> columns, List<Filter> filters) implements Fetch {}

    /**
     * The rows of a {@link Sources.Foreign} that pass the filters.
     *
     * @param columns at least one
     */
    record OfForeign(String lease, String group, List<String> columns, List<Filter> filters, boolean ordered)
            implements Fetch {}

    /** Bytes of a {@link StoredFile}, as the one BLOB of one row. */
    record OfBytes(String location, long position, int length) implements Fetch {
        public static final int MAX_LENGTH = 4 << 20;

        public OfBytes {
            if (position < 0 || length < 0 || length > MAX_LENGTH) {
                throw new ForebayException(
                        ErrorCode.INVALID_ARGUMENT,
                        "Cannot fetch %d bytes from position %d of a file; the limit is 4 MiB"
                                .formatted(length, position));
            }
        }
    }
}
