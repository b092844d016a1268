package dev.forebay.model.service;

import dev.forebay.model.table.TableDefinition;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/**
 * Takes batches in the layout of {@code ArrowSchemas.forWrite}. A batch stays the caller's: it is copied before the
 * call returns. Calls block while writers are being slowed, and end in {@code OVERLOADED} if that lasts. A row that
 * breaks a rule of its table gives {@code INVALID_ROW}, and nothing of its write is stored.
 */
public interface TableWrites {
    /** The most Arrow bytes in one batch. */
    int MAX_BATCH_BYTES = 32 << 20;

    /** In place of a sequence number: nothing is remembered of the batch, so it is stored as often as it is sent. */
    long UNNUMBERED = Long.MIN_VALUE;

    /** In the message of an {@code OUT_OF_SEQUENCE} if nothing is remembered of the writer. */
    String UNKNOWN_WRITER = "the server does not know this writer";

    /**
     * One atomic batch of a streaming writer. Its sequence numbers start at 0 and rise by 1; a number that is already
     * stored is acknowledged again and stores nothing, and a gap gives {@code OUT_OF_SEQUENCE}.
     *
     * @return completes once the rows are durable and readable, on a thread that must not be blocked
     */
    CompletableFuture<Void> write(TableDefinition table, VectorSchemaRoot batch, UUID writer, long sequence);

    /** Starts a write of any number of batches. Within an hour, a repeat of {@code idempotencyKey} stores nothing. */
    AtomicWrite begin(TableDefinition table, @Nullable String idempotencyKey);
}
