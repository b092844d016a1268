package dev.forebay.tableserver.write;

import dev.forebay.model.direct.DirectCommit;
import dev.forebay.model.direct.DirectWriteId;
import dev.forebay.model.direct.Effect;
import dev.forebay.model.direct.Opening;
import dev.forebay.model.direct.StagedFile;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.DirectWriteService;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.entry.WriteIdentity;
import dev.forebay.tableserver.segment.StagingFolder;
import dev.forebay.tableserver.shard.HostedTable;
import dev.forebay.tableserver.shard.Waits;
import java.time.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Begins and ends the direct writes of a group's tables. Between those calls it keeps nothing of them. */
public final class DirectWritePath implements DirectWriteService {
    private static final Logger LOG = LoggerFactory.getLogger(DirectWritePath.class);
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);

    private final WritePath path;
    private final Edits edits;
    private final Clock clock;
    private final Runnable confirmOwner;

    /** The writers that are committing, and the tables in which a commit does more than add rows. Guarded by this. */
    private final Set<Object> busy = new HashSet<>();

    public DirectWritePath(WritePath path, Edits edits, Clock clock, Runnable confirmOwner) {
        this.path = path;
        this.edits = edits;
        this.clock = clock;
        this.confirmOwner = confirmOwner;
    }

    @Override
    public Opening begin(TableDefinition definition, Duration timeout) {
        if (timeout.toSeconds() < 1 || timeout.compareTo(MAX_TIMEOUT) > 0) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT, "The time-out of a direct write must be from 1 second to 7 days");
        }
        HostedTable table = writable(definition);
        DirectWriteId id = new DirectWriteId(clock.instant().plus(timeout).getEpochSecond(), UUID.randomUUID());
        StagingFolder staging = table.segments().staging();
        staging.open(id);
        return new Opening(id, staging.location(), table.end(), path.limits.rowBytes());
    }

    @Override
    public void upload(TableDefinition definition, DirectWriteId write, StagedFile file, byte[] content) {
        if (content.length != file.bytes()) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "A file of %d bytes came with %d".formatted(file.bytes(), content.length));
        }
        HostedTable table = writable(definition);
        checkOpen(table, write);
        // Its repeat must not write the same temporary file.
        inTurn(List.of(write.fileName(file)), () -> table.segments().staging().store(write.fileName(file), content));
    }

    @Override
    public void commit(TableDefinition definition, DirectCommit commit) {
        HostedTable table = writable(definition);
        WriteIdentity.Rising identity = commit.epoch()
                .map(epoch ->
                        new WriteIdentity.Rising(WriteIdentity.scoped(definition.id(), epoch.stream()), epoch.number()))
                .orElseGet(() -> new WriteIdentity.Rising(
                        WriteIdentity.scoped(definition.id(), commit.write().unique()), 0));
        List<Object> needed = commit.effect() instanceof Effect.Add
                ? List.of(identity.writer())
                : List.of(identity.writer(), definition.id());
        inTurn(needed, () -> {
            try {
                if (!path.store.isRepeat(table.definition().id(), identity)) {
                    checkOpen(table, commit.write());
                    new DirectChange(path, edits, table, definition, commit, identity).commit();
                }
            } catch (ForebayException failure) {
                if (failure.code() != ErrorCode.OUTCOME_UNKNOWN) {
                    // Another owner may have committed it, and taken its files.
                    confirmOwner.run();
                    table.checkOpen();
                }
                throw failure;
            }
        });
        try {
            table.segments().staging().remove(commit.write());
        } catch (ForebayException failure) {
            LOG.debug("The files of write {} are left to a cleaning", commit.write(), failure);
        }
    }

    @Override
    public void abort(TableDefinition definition, DirectWriteId write) {
        writable(definition).segments().staging().remove(write);
    }

    public void removeAbandoned(HostedTable table) {
        if (!table.definition().isAdopted()) {
            table.segments().staging().removeAbandoned(clock.instant());
        }
    }

    private HostedTable writable(TableDefinition definition) {
        confirmOwner.run();
        path.store.standby().checkWritable(definition);
        return path.writable(definition);
    }

    private void checkOpen(HostedTable table, DirectWriteId write) {
        if (!table.segments().staging().isOpen(write, clock.instant())) {
            throw new ForebayException(
                    ErrorCode.ABORTED,
                    "Write %s to table %s has ended: it was aborted, or is past its time-out"
                            .formatted(write, table.definition().name()));
        }
    }

    /** A repeat waits for the attempt that is still running. */
    private void inTurn(List<Object> needed, Runnable step) {
        synchronized (this) {
            while (!Waits.until(this, () -> Collections.disjoint(busy, needed), LONGEST_WAIT)) {
                confirmOwner.run();
            }
            busy.addAll(needed);
        }
        try {
            step.run();
        } finally {
            synchronized (this) {
                needed.forEach(busy::remove);
                notifyAll();
            }
        }
    }
}
