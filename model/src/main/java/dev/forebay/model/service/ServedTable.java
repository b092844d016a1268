package dev.forebay.model.service;

import dev.forebay.model.batch.ChangeBlock;
import dev.forebay.model.table.TableDefinition;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The shards of a table at its owner. It holds nothing, and equals a later one for as long as the owner and the definition
 * stay the same. Once the table has moved or been dropped, its calls give {@code NOT_OWNER} or {@code NOT_FOUND}.
 *
 * <p>A change's time is its timestamp in a raw topic, and else that of its commit.
 */
public interface ServedTable {
    /** The columns in which blocks are given. */
    TableDefinition definition();

    /** Proves that no other node had taken the table over, so that {@link #end} is past every acknowledged write. */
    void confirm();

    long earliest(int shard);

    /** The offset of the next change. */
    long end(int shard);

    Cursor cursor(int shard);

    /**
     * Runs {@code wake} once, when the shard's end is past {@code offset} or the table is gone. It must not block.
     *
     * @return cancels that
     */
    Runnable watch(int shard, long offset, Runnable wake);

    /** The first kept change whose time is at or after the given one. */
    Optional<TimedOffset> firstSince(int shard, long micros);

    /** The greatest time of any kept change. */
    Optional<Long> greatestMicros(int shard);

    record TimedOffset(long offset, long micros) {}

    /** Reads one shard, for one thread at a time. It remembers the index of the segment that it is in, and needs no closing. */
    interface Cursor {
        /**
         * The first block with a change at or after {@code from} and before {@code to}, which the caller closes. Throws
         * {@code POSITION_EXPIRED} rather than skip any, and {@code CONFLICT} if the columns have changed.
         */
        @Nullable
        ChangeBlock open(long from, long to);
    }
}
