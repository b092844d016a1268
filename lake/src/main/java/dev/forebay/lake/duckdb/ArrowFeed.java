package dev.forebay.lake.duckdb;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Hands batches that somebody else owns to DuckDB, without a copy. */
public final class ArrowFeed extends ArrowReader {
    private final VectorSchemaRoot layout;
    private final Supplier<Optional<VectorSchemaRoot>> batches;
    private VectorSchemaRoot current;
    private @Nullable RuntimeException failure;

    /** @param layout has the schema of the batches */
    public ArrowFeed(VectorSchemaRoot layout, Supplier<Optional<VectorSchemaRoot>> batches) {
        super(layout.getVector(0).getAllocator());
        this.layout = layout;
        this.batches = batches;
        current = layout;
    }

    public static ArrowFeed of(VectorSchemaRoot batch) {
        Deque<VectorSchemaRoot> left = new ArrayDeque<>(List.of(batch));
        return new ArrowFeed(batch, () -> Optional.ofNullable(left.poll()));
    }

    /** Exported buffers must stay under the root allocator that they came from. */
    public BufferAllocator allocator() {
        return allocator;
    }

    /** DuckDB keeps only the text of an exception that its source throws. */
    public void rethrowFailure() {
        if (failure != null) {
            throw failure;
        }
    }

    @Override
    public VectorSchemaRoot getVectorSchemaRoot() {
        return current;
    }

    @Override
    public boolean loadNextBatch() {
        try {
            Optional<VectorSchemaRoot> next = batches.get();
            current = next.orElse(layout);
            return next.isPresent();
        } catch (RuntimeException thrown) {
            failure = thrown;
            throw thrown;
        }
    }

    @Override
    public long bytesRead() {
        return 0;
    }

    @Override
    protected Schema readSchema() {
        return layout.getSchema();
    }

    @Override
    protected void closeReadSource() {
        // The batches stay with their owner.
    }
}
