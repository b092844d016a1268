package dev.forebay.tableserver.write;

import dev.forebay.model.table.GeneratedColumns;
import dev.forebay.tableserver.generate.CompletedRows;
import dev.forebay.tableserver.shard.HostedTable;
import org.jspecify.annotations.Nullable;

/** A writer's batch, checked and with its generated columns. Closing it frees those. */
final class IncomingBatch implements AutoCloseable {
    private final CheckedBatch checked;
    private final @Nullable CompletedRows completed;

    private IncomingBatch(CheckedBatch checked, @Nullable CompletedRows completed) {
        this.checked = checked;
        this.completed = completed;
    }

    /** @param given as its writer gave it */
    static IncomingBatch of(WritePath path, HostedTable table, CheckedBatch given, long rowsBefore) {
        if (!GeneratedColumns.anyAmong(given.table().columns())) {
            return new IncomingBatch(given, null);
        }
        CompletedRows completed = new CompletedRows(
                given.table(), given.columns(), rowsBefore, path.expressions(), path.sources.allocator());
        try {
            return new IncomingBatch(
                    CheckedBatch.trusted(table, given.table(), completed.compute(path.limits.rowBytes())), completed);
        } catch (RuntimeException | Error failure) {
            completed.close();
            throw failure;
        }
    }

    CheckedBatch checked() {
        return checked;
    }

    /** Refuses an update that gives a row another key or a lower ordering value by way of a generated column. */
    void checkAsUpdate() {
        if (completed != null) {
            completed.checkRowsStayThemselves();
        }
    }

    @Override
    public void close() {
        if (completed != null) {
            completed.close();
        }
    }
}
