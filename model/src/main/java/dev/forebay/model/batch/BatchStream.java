package dev.forebay.model.batch;

import org.apache.arrow.vector.VectorSchemaRoot;

/** Rows, one Arrow batch at a time, for one thread at a time. */
public interface BatchStream extends AutoCloseable {
    /**
     * The same root on every call, with its schema from the start. The stream owns it, and replaces its contents on
     * {@link #next}.
     */
    VectorSchemaRoot batch();

    /** Loads the next batch, which has at least one row. False at the end. */
    boolean next();

    @Override
    void close();
}
