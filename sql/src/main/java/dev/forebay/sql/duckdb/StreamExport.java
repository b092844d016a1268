package dev.forebay.sql.duckdb;

import dev.forebay.model.batch.BatchStream;
import java.io.IOException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Hands a {@link BatchStream} to DuckDB, which reads it once, on threads of its own. */
final class StreamExport extends ArrowReader {
    private final Schema schema;
    private final Supplier<BatchStream> opener;
    private final Consumer<Throwable> onFailure;
    private @Nullable BatchStream source;
    private boolean closed;

    /** The source is opened only if DuckDB reads it. */
    StreamExport(
            Schema schema, Supplier<BatchStream> opener, Consumer<Throwable> onFailure, BufferAllocator allocator) {
        super(allocator);
        this.schema = schema;
        this.opener = opener;
        this.onFailure = onFailure;
    }

    @Override
    public synchronized boolean loadNextBatch() throws IOException {
        try {
            if (closed) {
                throw new IllegalStateException("A stream was read after its query ended");
            }
            if (source == null) {
                source = opener.get();
            }
            if (!source.next()) {
                return false;
            }
            Batches.share(source.batch(), getVectorSchemaRoot());
            // DuckDB holds several batches at a time, so the source must not write the next one into these buffers.
            source.batch().clear();
            return true;
        } catch (RuntimeException | Error failure) {
            // Only the text of an exception crosses the C interface.
            onFailure.accept(failure);
            throw new IOException(failure);
        }
    }

    @Override
    public long bytesRead() {
        return 0;
    }

    @Override
    public synchronized void close() throws IOException {
        if (!closed) {
            closed = true;
            super.close();
        }
    }

    @Override
    protected void closeReadSource() {
        if (source != null) {
            source.close();
        }
    }

    @Override
    protected Schema readSchema() {
        return schema;
    }
}
