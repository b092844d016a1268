package dev.forebay.tableserver.write;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.tableserver.Staging;
import dev.forebay.tableserver.dedup.Repeats;
import dev.forebay.tableserver.entry.WriteIdentity;
import dev.forebay.tableserver.precommit.PreCommits;
import dev.forebay.tableserver.shard.HostedTable;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Checks, routes and logs the batches of transactions. Whatever could fail a commit is refused here. */
public final class StagedWrites implements Staging {
    private final WritePath path;
    private final Runnable confirmOwner;

    public StagedWrites(WritePath path, Runnable confirmOwner) {
        this.path = path;
        this.confirmOwner = confirmOwner;
    }

    @Override
    public void stage(long transaction, TableDefinition definition, VectorSchemaRoot batch, int sequence) {
        HostedTable table = path.writableBySource(definition);
        try (IncomingBatch rows = path.receive(table, definition, batch)) {
            stage(transaction, table, rows.checked(), sequence);
        }
    }

    private void stage(long transaction, HostedTable table, CheckedBatch checked, int sequence) {
        TableDefinition definition = checked.table();
        checkCommittable(table, checked);
        PreCommits.Size size = table.preCommits().sizeOf(transaction);
        if (sequence >= size.batches()) {
            checkRoom(definition, size, path.limits);
        }
        Appender.await(path.pipeline(
                table,
                checked,
                Long.hashCode(transaction * 0x9E3779B97F4A7C15L) + (long) sequence,
                entry -> path.appender.appendPreCommit(definition, entry, transaction, sequence, WriteIdentity.NONE)));
    }

    static void checkCommittable(HostedTable table, CheckedBatch checked) {
        TableDefinition definition = checked.table();
        if (Repeats.areDropped(table)) {
            // Which rows repeat is known only at the commit, which must neither wait nor rewrite them.
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED,
                    "A transaction cannot write to table %s, which has a 'dedup.key'; write outside one, and it drops what is sent again"
                            .formatted(definition.name()));
        }
        if (checked.openDeletes().count() > 0) {
            // The row that it would remove is known only at the commit, which must not have to read the lake.
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED,
                    "In a transaction, a delete from table %s needs a value for its ordering column '%s'"
                            .formatted(
                                    definition.name(),
                                    definition.orderingColumn().orElseThrow().name()));
        }
    }

    static void checkRoom(TableDefinition definition, PreCommits.Size size, WriteLimits limits) {
        if (size.bytes() >= BufferedWrite.MAX_BYTES || size.parts() >= limits.blocks()) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A transaction may hold %d GiB for table %s, in %d blocks; send larger batches, or split it"
                            .formatted(BufferedWrite.MAX_BYTES >> 30, definition.name(), limits.blocks()));
        }
    }

    @Override
    public int batches(long transaction, TableId id) {
        confirmOwner.run();
        HostedTable table = path.store.table(id);
        int batches = table.preCommits().sizeOf(transaction).batches();
        // A table that has just left has none.
        table.checkOpen();
        return batches;
    }
}
