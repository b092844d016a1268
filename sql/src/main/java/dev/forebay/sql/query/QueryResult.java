package dev.forebay.sql.query;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.sql.duckdb.Resources;
import dev.forebay.sql.duckdb.Run;
import dev.forebay.sql.duckdb.Session;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a running query. Its connection and pins are given back as soon as it ends, fails or is stopped, even if
 * its reader never calls again.
 */
public final class QueryResult implements BatchStream {
    private final Session.Cursor cursor;
    private final VectorSchemaRoot batch;
    private final Cut cut;
    private final Resources resources;
    private final Run run;
    /** Held by whichever of the reader and the watchdog is using the fields below. */
    private final Lock inUse = new ReentrantLock();

    private boolean endsRun;
    private boolean finished;
    private @Nullable RuntimeException failure;

    QueryResult(Session.Cursor cursor, VectorSchemaRoot batch, Cut cut, Resources resources, Run run) {
        this.cursor = cursor;
        this.batch = batch;
        this.cut = cut;
        this.resources = resources;
        this.run = run;
    }

    /** The cut at which the query reads one of its tables. Ask before reading any row. */
    public Position position(TableDefinition table) {
        return cut.of(TableView.snapshot(table)).position();
    }

    /** Makes the run end with this result, which can then be handed to a reader that may stall. */
    public QueryResult endingRun() {
        endsRun = true;
        run.progress();
        run.handToReader();
        run.whileStopped(this::releaseIfIdle);
        return this;
    }

    @Override
    public VectorSchemaRoot batch() {
        return batch;
    }

    @Override
    public boolean next() {
        inUse.lock();
        try {
            if (failure != null) {
                throw failure;
            }
            batch.clear();
            return !finished && advance();
        } finally {
            inUse.unlock();
        }
    }

    @Override
    public void close() {
        inUse.lock();
        try {
            finished = true;
            batch.close();
            release();
        } finally {
            inUse.unlock();
        }
    }

    private boolean advance() {
        try {
            run.progress();
            run.resume();
            // A cursor checks its run first, so it touches nothing that the watchdog has released.
            finished = !cursor.next(batch);
            run.handToReader();
            run.progress();
        } catch (RuntimeException failed) {
            failure = failed;
            release();
            throw failed;
        }
        if (finished) {
            release();
        }
        return !finished;
    }

    private void releaseIfIdle() {
        if (inUse.tryLock()) {
            try {
                release();
            } finally {
                inUse.unlock();
            }
        }
    }

    private void release() {
        resources.close();
        if (endsRun) {
            run.close();
        }
    }
}
