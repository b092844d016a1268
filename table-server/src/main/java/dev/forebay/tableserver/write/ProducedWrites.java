package dev.forebay.tableserver.write;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.producer.BatchOrigin;
import dev.forebay.model.service.Producers;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.entry.WriteIdentity;
import dev.forebay.tableserver.shard.HostedTable;
import java.util.concurrent.CompletableFuture;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Checks, routes and logs the batches of producers, as {@link Producers#produce} describes. */
public final class ProducedWrites {
    private final WritePath path;

    public ProducedWrites(WritePath path) {
        this.path = path;
    }

    public CompletableFuture<Long> write(TableDefinition definition, VectorSchemaRoot batch, BatchOrigin origin) {
        HostedTable table = path.writable(definition);
        try (IncomingBatch rows = check(table, definition, batch, origin)) {
            CheckedBatch checked = rows.checked();
            WriteIdentity identity = new WriteIdentity.Produced(origin, checked.rows());
            if (WritePath.needsResolving(table, checked)) {
                path.writeResolving(table, checked, origin.shard(), identity);
                return CompletableFuture.completedFuture(Producers.NO_OFFSET);
            }
            return path.pipeline(
                    table, checked, origin.shard(), entry -> path.appender.append(definition, entry, identity));
        }
    }

    public CompletableFuture<Long> stage(
            long transaction, TableDefinition definition, VectorSchemaRoot batch, BatchOrigin origin) {
        HostedTable table = path.writable(definition);
        try (IncomingBatch rows = check(table, definition, batch, origin)) {
            CheckedBatch checked = rows.checked();
            StagedWrites.checkCommittable(table, checked);
            StagedWrites.checkRoom(definition, table.preCommits().sizeOf(transaction), path.limits);
            WriteIdentity identity = new WriteIdentity.Produced(origin, checked.rows());
            return path.pipeline(
                    table,
                    checked,
                    origin.shard(),
                    entry -> path.appender.appendPreCommit(definition, entry, transaction, 0, identity));
        }
    }

    private IncomingBatch check(
            HostedTable table, TableDefinition definition, VectorSchemaRoot batch, BatchOrigin origin) {
        if (origin.shard() < 0 || origin.shard() >= definition.shards()) {
            throw new ForebayException(
                    ErrorCode.NOT_FOUND, "Table %s has no shard %d".formatted(definition.name(), origin.shard()));
        }
        if (batch.getRowCount() == 0 || (origin.isNumbered() && (origin.epoch() < 0 || origin.sequence() < 0))) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "A producer's batch needs a row, and neither its epoch nor its sequence number may be negative");
        }
        return path.receive(table, definition, batch);
    }
}
