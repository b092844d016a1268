package dev.forebay.tableserver.server;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableId;
import dev.forebay.tableserver.entry.LogEntry;
import dev.forebay.tableserver.shard.Handover;
import dev.forebay.tableserver.shard.HostedTable;
import dev.forebay.tableserver.shard.ShardStore;
import dev.forebay.tableserver.write.Appender;
import java.time.Duration;
import org.apache.arrow.memory.BufferAllocator;

/** Gives tables to other groups, and takes them in. */
public final class TableTransfers {
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(5);

    private final ShardStore store;
    private final Sealer sealer;
    private final Appender appender;
    private final Runnable confirmOwner;
    private final BufferAllocator allocator;

    TableTransfers(
            ShardStore store, Sealer sealer, Appender appender, Runnable confirmOwner, BufferAllocator allocator) {
        this.store = store;
        this.sealer = sealer;
        this.appender = appender;
        this.confirmOwner = confirmOwner;
        this.allocator = allocator;
    }

    /**
     * Stops serving a table. Its image stays, so that {@link TableServer#open} serves it again if the move fails. If this
     * fails, the table is served as before.
     */
    public Handover release(TableId id, long move) {
        HostedTable table = store.table(id);
        if (table.editTurns().anyAnnounced()) {
            throw new ForebayException(
                    ErrorCode.CONFLICT,
                    "Table " + table.definition().name() + " cannot move while a statement replaces its rows");
        }
        ForebayException moving = new ForebayException(
                ErrorCode.NOT_OWNER, "Table " + table.definition().name() + " is moving");
        return sealer.alone(() -> {
            // Twice while writes go on, so that they wait only for the little that came during the second time.
            sealer.seal(table);
            sealer.seal(table);
            table.gate().close(moving, LONGEST_PAUSE);
            try {
                // A write of unknown outcome ends the journal. This group may yet remember it as stored, and the
                // handover would lack its rows.
                confirmOwner.run();
                Handover handover = sealer.seal(table).numbered(move);
                store.park(table, handover.image(), moving);
                return handover;
            } catch (RuntimeException | Error failure) {
                table.gate().reopen();
                throw failure;
            }
        });
    }

    /** Durably keeps a table's state until {@link TableServer#open} serves it. One of an earlier move is passed over. */
    public void receive(Handover handover) {
        appender.appendArrival(handover.table(), LogEntry.ofMarker(handover.encode(), allocator));
    }
}
