package dev.forebay.cluster.query;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.sql.duckdb.Batches;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;

/** A query's rows, of which the first batch is at hand. Up to there the query can be run again; after that it cannot. */
final class StartedRows implements BatchStream {
    private final BatchStream rows;
    private final VectorSchemaRoot batch;
    private final boolean hasRows;
    private boolean atStart = true;

    /** Takes over the rows. */
    StartedRows(BatchStream rows, BufferAllocator allocator) {
        this.rows = rows;
        try {
            hasRows = rows.next();
            batch = VectorSchemaRoot.create(rows.batch().getSchema(), allocator);
        } catch (RuntimeException | Error failure) {
            rows.close();
            throw failure;
        }
    }

    @Override
    public VectorSchemaRoot batch() {
        return batch;
    }

    @Override
    public boolean next() {
        batch.clear();
        boolean found = hasRows && (atStart || advance());
        atStart = false;
        if (found) {
            Batches.share(rows.batch(), batch);
        }
        return found;
    }

    @Override
    public void close() {
        try (rows) {
            batch.close();
        }
    }

    private boolean advance() {
        try {
            return rows.next();
        } catch (ForebayException failure) {
            if (failure.code() != ErrorCode.NOT_OWNER) {
                throw failure;
            }
            throw new ForebayException(
                    ErrorCode.UNAVAILABLE,
                    "The query lost a table's owner part way through its result; run it again. " + failure.getMessage(),
                    failure);
        }
    }
}
