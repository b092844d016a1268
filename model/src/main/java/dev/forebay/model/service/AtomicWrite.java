package dev.forebay.model.service;

import org.apache.arrow.vector.VectorSchemaRoot;

/** Batches that become durable and readable together, or not at all. Closing it before the commit abandons it. */
public interface AtomicWrite extends AutoCloseable {
    /** Checks and copies a batch, as {@link TableWrites} describes. Errors count rows from 1, across batches. */
    void add(VectorSchemaRoot batch);

    /** Waits until the rows are durable, and gives their count; for a repeated idempotency key, the first count. */
    long commit();

    @Override
    void close();
}
