package dev.forebay.cluster.route;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Start;
import dev.forebay.model.service.Subscription;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.sql.duckdb.Batches;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** A subscription that outlives its table's owner: it goes on at the next from the position of its last batch. */
final class RoutedSubscription implements Subscription {
    private final TableDefinition table;
    private final Start start;
    private final Function<Start, Subscription> open;
    private final VectorSchemaRoot batch;
    private @Nullable Subscription source;
    private Optional<Position> position;
    private boolean gaveRows;

    /** @param open subscribes at the owner of the moment */
    RoutedSubscription(
            TableDefinition table, Start start, Function<Start, Subscription> open, BufferAllocator allocator) {
        this.table = table;
        this.start = start;
        this.open = open;
        source = open.apply(start);
        position = source.position();
        batch = VectorSchemaRoot.create(source.batch().getSchema(), allocator);
    }

    @Override
    public VectorSchemaRoot batch() {
        return batch;
    }

    @Override
    public Poll poll(Duration maxWait) {
        batch.clear();
        long began = System.nanoTime();
        Optional<Position> before = position;
        Duration left = maxWait;
        while (true) {
            Poll found = pollOnce(left);
            left = maxWait.minusNanos(System.nanoTime() - began);
            if (found != Poll.IDLE || left.isNegative() || !position.equals(before)) {
                return found;
            }
        }
    }

    @Override
    public Optional<Position> position() {
        return position;
    }

    @Override
    public void close() {
        batch.close();
        closeSource();
    }

    private Poll pollOnce(Duration maxWait) {
        Subscription current = source != null ? source : reopen();
        try {
            Poll found = current.poll(maxWait);
            if (found == Poll.BATCH) {
                Batches.share(current.batch(), batch);
                gaveRows = true;
            }
            position = current.position();
            return found;
        } catch (ForebayException failure) {
            if (failure.code() != ErrorCode.NOT_OWNER) {
                throw failure;
            }
            closeSource();
            return Poll.IDLE;
        }
    }

    private Subscription reopen() {
        if (position.isEmpty() && gaveRows) {
            throw new ForebayException(
                    ErrorCode.UNAVAILABLE,
                    "The owner of table %s changed while its snapshot was being read; subscribe again"
                            .formatted(table.name()));
        }
        source = open.apply(position.<Start>map(Start.At::new).orElse(start));
        return source;
    }

    private void closeSource() {
        if (source != null) {
            source.close();
            source = null;
        }
    }
}
