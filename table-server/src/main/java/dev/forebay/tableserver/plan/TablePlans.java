package dev.forebay.tableserver.plan;

import dev.forebay.lake.LakeSnapshot;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.ImpliedFilters;
import dev.forebay.model.plan.Fetch;
import dev.forebay.model.plan.PlanOutline;
import dev.forebay.model.plan.ReadRequest;
import dev.forebay.model.plan.Sources;
import dev.forebay.model.plan.Statistics;
import dev.forebay.model.service.Savepoint;
import dev.forebay.model.service.Start;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.value.Values;
import dev.forebay.tableserver.PinnedTable;
import dev.forebay.tableserver.PlanAccess;
import dev.forebay.tableserver.read.BlockSources;
import dev.forebay.tableserver.read.Pin;
import dev.forebay.tableserver.read.Pins;
import dev.forebay.tableserver.read.StartPositions;
import dev.forebay.tableserver.shard.ShardStore;
import java.time.Clock;
import java.util.List;
import java.util.function.Consumer;

/** Plans reads of one table server's tables, holds their pins, and gives their readers what only the owner has. */
public final class TablePlans implements PlanAccess, AutoCloseable {
    private static final int MAX_SPLITS = 100_000;

    private final BlockSources sources;
    private final ShardStore store;
    private final Pins pins;
    private final Consumer<TableDefinition> beginRead;
    private final Clock clock;
    private final PinLeases leases;

    /** @param beginRead confirms that this server still owns the table */
    public TablePlans(
            BlockSources sources, ShardStore store, Pins pins, Consumer<TableDefinition> beginRead, Clock clock) {
        this.sources = sources;
        this.store = store;
        this.pins = pins;
        this.beginRead = beginRead;
        this.clock = clock;
        leases = new PinLeases(clock);
    }

    @Override
    public PlanOutline plan(ReadRequest request) {
        request.columns().forEach(request::column);
        beginRead.accept(request.table());
        Pin pin = pin(request.table(), request.view());
        try {
            Position position = pin.position();
            List<Sources> splits;
            if (request.view() instanceof ReadRequest.Changes changes) {
                Position earliest = pin.holdChanges();
                position = resolve(changes.to(), earliest, pin);
                splits = ChangeSplits.of(request, resolve(changes.from(), earliest, pin), position);
            } else {
                splits = SnapshotSplits.of(pin, request);
            }
            if (splits.size() > MAX_SPLITS) {
                throw new ForebayException(
                        ErrorCode.LIMIT_EXCEEDED,
                        "A read of table %s would have %d splits, and the limit is %d; read fewer partitions"
                                .formatted(request.table().name(), splits.size(), MAX_SPLITS));
            }
            return new PlanOutline(leases.add(pin, request.lease()), position, splits);
        } catch (RuntimeException | Error failure) {
            pin.close();
            throw failure;
        }
    }

    @Override
    public Statistics statistics(TableDefinition table, List<Filter> filters) {
        List<Filter> typed = ReadRequest.snapshot(table).where(filters).typedFilters();
        beginRead.accept(table);
        try (Pin pin = pins.of(table)) {
            return SnapshotSplits.size(pin, ImpliedFilters.addTo(table, typed));
        }
    }

    @Override
    public boolean renew(TableDefinition table, String lease) {
        beginRead.accept(table);
        return leases.renew(table.id(), lease).isPresent();
    }

    @Override
    public void release(TableDefinition table, String lease) {
        leases.release(lease);
    }

    @Override
    public PinnedTable leased(TableDefinition table, String lease) {
        beginRead.accept(table);
        return leases.renew(table.id(), lease)
                .orElseThrow(() -> new ForebayException(
                        ErrorCode.POSITION_EXPIRED,
                        "A read of table %s has lost its pin, since its lease ran out or the table's owner changed; plan it again"
                                .formatted(table.name())));
    }

    @Override
    public BatchStream fetch(TableDefinition table, Fetch.OfUnflushed unflushed) {
        beginRead.accept(table);
        return new UnflushedRows(sources, store.table(table), table, unflushed);
    }

    @Override
    public byte[] fetch(TableDefinition table, Fetch.OfBytes bytes) {
        try (LakeSnapshot latest = store.table(table).lake().pin()) {
            return latest.groups().read(bytes);
        }
    }

    /** A lease can be renewed for ever, so a purge does not wait for it. */
    public void revokeLeases(TableId table) {
        leases.releaseAllOf(table);
    }

    @Override
    public void close() {
        leases.close();
    }

    private Pin pin(TableDefinition table, ReadRequest.View view) {
        if (view instanceof ReadRequest.AtTime at) {
            return pins.at(table, at.time(), clock.instant());
        }
        if (view instanceof ReadRequest.AtSavepoint at) {
            Savepoint kept = store.table(table).lake().savepoints().stream()
                    .filter(savepoint -> savepoint.name().equals(at.name()))
                    .findFirst()
                    .orElseThrow(() -> new ForebayException(
                            ErrorCode.NOT_FOUND,
                            "Table %s has no savepoint %s".formatted(table.name(), Values.describe(at.name()))));
            return pins.at(table, kept.position(), kept.position());
        }
        if (view instanceof ReadRequest.AtPosition at) {
            // Where nothing has changed since, the present is the same and takes less to read.
            Pin present = pins.of(table);
            if (present.position().equals(at.position())) {
                return present;
            }
            present.close();
            return pins.at(table, StartPositions.within(store.table(table), at.position()), at.position());
        }
        return pins.of(table);
    }

    /** The ends are those of the pin, so that no range holds a part of a write. */
    private Position resolve(Start start, Position earliest, Pin pin) {
        if (start == Start.Named.SNAPSHOT) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT, "A range of changes cannot begin or end at the snapshot");
        }
        if (start instanceof Start.Named) {
            return start == Start.Named.EARLIEST ? earliest : pin.position();
        }
        Position found = StartPositions.resolve(sources, store.table(pin.definition()), start);
        return start instanceof Start.Since && found.hasReached(pin.position()) ? pin.position() : found;
    }
}
