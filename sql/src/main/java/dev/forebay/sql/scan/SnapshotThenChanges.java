package dev.forebay.sql.scan;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.service.Subscription;
import dev.forebay.model.table.Position;
import dev.forebay.sql.duckdb.Batches;
import java.time.Duration;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;

/** A snapshot's rows, then every change after its cut. */
public final class SnapshotThenChanges implements Subscription {
    private final BatchStream snapshot;
    private final Subscription changes;
    private final VectorSchemaRoot batch;
    private boolean snapshotRead;

    /** Takes over both. {@code changes} starts at the snapshot's cut, and has its columns. */
    public SnapshotThenChanges(BatchStream snapshot, Subscription changes, BufferAllocator allocator) {
        this.snapshot = snapshot;
        this.changes = changes;
        this.batch = VectorSchemaRoot.create(changes.batch().getSchema(), allocator);
    }

    @Override
    public VectorSchemaRoot batch() {
        return batch;
    }

    @Override
    public Poll poll(Duration maxWait) {
        batch.clear();
        if (!snapshotRead && snapshot.next()) {
            Batches.share(snapshot.batch(), batch);
            return Poll.BATCH;
        }
        // The end of the snapshot gives the reader its first position, which should not wait for a change.
        Duration wait = snapshotRead ? maxWait : Duration.ZERO;
        snapshotRead = true;
        Poll found = changes.poll(wait);
        if (found == Poll.BATCH) {
            Batches.share(changes.batch(), batch);
        }
        return found;
    }

    @Override
    public Optional<Position> position() {
        return snapshotRead ? changes.position() : Optional.empty();
    }

    @Override
    public void close() {
        try (changes;
                snapshot) {
            batch.close();
        }
    }
}
