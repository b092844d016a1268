package dev.forebay.tableserver.write;

import dev.forebay.lake.FileChange;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.TableEdit;
import dev.forebay.tableserver.read.Pin;
import dev.forebay.tableserver.shard.FlushStops;
import dev.forebay.tableserver.shard.HostedTable;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** The changes that are made with files: overwrites and their kin, expiry, and other writers' commits. */
public final class Edits {
    private static final int MOST_CONFLICTS = 5;

    private final WritePath path;
    private final Consumer<TableDefinition> flush;

    /** @param flush commits all of a table's acknowledged changes to the lake */
    public Edits(WritePath path, Consumer<TableDefinition> flush) {
        this.path = path;
        this.flush = flush;
    }

    public TableEdit begin(TableDefinition definition) {
        path.writable(definition);
        return open(definition);
    }

    public TableEdit begin(TableDefinition definition, Supplier<Position> start) {
        path.writable(definition);
        return open(definition, stops -> stops.addAt(start));
    }

    public void dropExpiredPartitions(HostedTable table, Instant now) {
        if (table.definition().options().ttl().isEmpty()
                || table.definition().isAdopted()
                || path.store.standby().isFenced(table.definition())) {
            return;
        }
        try (Pin pin = path.pins.latest(table)) {
            if (pin.lake().expiredPartitions(now).isEmpty()) {
                return;
            }
        }
        try (OpenEdit edit = open(table.definition())) {
            edit.commitReplacing(edit.pinned().lake().expiredPartitions(now));
        }
    }

    /** Says how many they were. */
    public int takeInOutsideCommits(HostedTable table) {
        return table.editTurns().takingIn(() -> {
            int taken = 0;
            for (int conflicts = 0; ; ) {
                try {
                    if (!takeInNext(table)) {
                        return taken;
                    }
                    taken++;
                } catch (ForebayException failure) {
                    if (failure.code() != ErrorCode.CONFLICT || ++conflicts > MOST_CONFLICTS) {
                        throw failure;
                    }
                }
            }
        });
    }

    /** Runs a step while no edit is unflushed, none can be logged, and none is choosing files. */
    public <T> Optional<T> withoutEdits(HostedTable table, Supplier<T> step) {
        return table.editTurns().alone(() -> {
            table.learnFlushedEdits();
            // A keyed table's edits name partitions, which no rewrite changes.
            boolean busy = table.hasUnflushedEdits()
                    || (!table.definition().isKeyed() && table.editTurns().anyAnnounced());
            return busy ? Optional.empty() : Optional.of(step.get());
        });
    }

    private boolean takeInNext(HostedTable table) {
        try (Pin pin = path.pins.latest(table)) {
            Optional<FileChange> next = pin.lake().nextOutsideCommit();
            if (next.isPresent()) {
                try (FileChange change = next.get();
                        FileChanges changes = new FileChanges(path, table, pin)) {
                    changes.commit(change);
                }
            }
            return next.isPresent();
        }
    }

    OpenEdit open(TableDefinition definition) {
        return open(definition, FlushStops::add);
    }

    private OpenEdit open(TableDefinition definition, Function<FlushStops, FlushStops.Stop> start) {
        HostedTable table = path.writableBySource(definition);
        Runnable ended = table.editTurns().announce();
        LaterDeletes deletes = new LaterDeletes(path, table, definition);
        LaterInputs inputs = path.resolved.listen(table, definition);
        try {
            Pin pin = path.pins.flushed(table, definition, () -> listenFrom(start, table, deletes), flush);
            return new OpenEdit(path, table, pin, deletes, inputs, ended);
        } catch (RuntimeException | Error failure) {
            deletes.close();
            inputs.close();
            ended.run();
            throw failure;
        }
    }

    /** No delete commits while the start is chosen, or one from before it could count as a later one. */
    private static FlushStops.Stop listenFrom(
            Function<FlushStops, FlushStops.Stop> start, HostedTable table, LaterDeletes deletes) {
        Runnable leave = table.definition().orderingColumn().isPresent()
                ? table.deleteWatch().gate().enter(true, Admission.MAX_WAIT)
                : () -> {};
        try {
            deletes.listen();
            return start.apply(table.flushStops());
        } finally {
            leave.run();
        }
    }
}
