package dev.forebay.model.plan;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.io.Serializable;

/** One shard's changes from offset {@code from} up to, and without, {@code to}. */
public record ShardRange(int shard, long from, long to) implements Serializable {
    /** The {@code to} of a range that is followed without end. */
    public static final long ENDLESS = Long.MAX_VALUE;

    public ShardRange {
        if (shard < 0 || from < 0 || to < from) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "Shard %d has no range from offset %d to %d".formatted(shard, from, to));
        }
    }
}
