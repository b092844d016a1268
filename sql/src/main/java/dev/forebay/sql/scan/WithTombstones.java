package dev.forebay.sql.scan;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.service.Subscription;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Position;
import dev.forebay.sql.duckdb.Batches;
import dev.forebay.sql.duckdb.Resources;
import dev.forebay.tableserver.PinnedTable;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;

/** As {@code TableReads.withTombstones}: each key's winner in the lake, then the changes that are not flushed. */
public final class WithTombstones implements Subscription {
    private final Resources resources = new Resources();
    private final Deque<BatchStream> streams = new ArrayDeque<>();
    private final VectorSchemaRoot batch;
    private final Position cut;

    /** Takes over the pin. */
    public WithTombstones(PinnedTable pinned, List<Column> columns, BufferAllocator allocator) {
        resources.add(pinned);
        cut = pinned.position();
        try {
            streams.add(resources.add(pinned.lake().findAll(columns, allocator)));
            streams.add(resources.add(pinned.freshChanges(columns, List.of())));
            batch = resources.add(
                    VectorSchemaRoot.create(ArrowSchemas.forMerge(pinned.definition(), columns), allocator));
        } catch (RuntimeException | Error failure) {
            resources.close();
            throw failure;
        }
    }

    @Override
    public VectorSchemaRoot batch() {
        return batch;
    }

    @Override
    public Poll poll(Duration maxWait) {
        batch.clear();
        for (; !streams.isEmpty(); streams.removeFirst()) {
            if (streams.getFirst().next()) {
                Batches.share(streams.getFirst().batch(), batch);
                return Poll.BATCH;
            }
        }
        return Poll.END;
    }

    @Override
    public Optional<Position> position() {
        return streams.isEmpty() ? Optional.of(cut) : Optional.empty();
    }

    @Override
    public void close() {
        resources.close();
    }
}
