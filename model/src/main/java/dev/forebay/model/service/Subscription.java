package dev.forebay.model.service;

import dev.forebay.model.table.Position;
import java.time.Duration;
import java.util.Optional;
import org.apache.arrow.vector.VectorSchemaRoot;

/** A reader of the incremental view, for one thread at a time. */
public interface Subscription extends AutoCloseable {
    /** What {@link #poll} found. */
    enum Poll {
        /** {@link #batch} holds at least one row. */
        BATCH,
        /** Nothing came in time. The position may still have moved past filtered rows. */
        IDLE,
        /** A subscription that does not follow has reached its end. */
        END
    }

    /** The same root on every call. The subscription owns it, and replaces its contents on {@link #poll}. */
    VectorSchemaRoot batch();

    /** Waits for changes, woken by their commit. Throws {@code POSITION_EXPIRED} rather than skip any. */
    Poll poll(Duration maxWait);

    /** Where to start again to get all that follows the current batch. Empty until a snapshot has been read whole,
     * or a start in the future has been reached. */
    Optional<Position> position();

    @Override
    void close();
}
