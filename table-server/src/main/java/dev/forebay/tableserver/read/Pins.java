package dev.forebay.tableserver.read;

import dev.forebay.lake.LakeSnapshot;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.Micros;
import dev.forebay.tableserver.eventtime.TableTime;
import dev.forebay.tableserver.shard.FlushStops;
import dev.forebay.tableserver.shard.HostedTable;
import dev.forebay.tableserver.shard.LoggedEdit;
import dev.forebay.tableserver.shard.ShardStore;
import dev.forebay.tableserver.shard.TableCut;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Pins tables at the present or in the past. */
public final class Pins {
    private final BlockSources sources;
    private final ShardStore store;
    private final String owner;
    private final Runnable confirmOwner;

    /** @param owner how {@code t$shards} names this server */
    public Pins(BlockSources sources, ShardStore store, String owner, Runnable confirmOwner) {
        this.sources = sources;
        this.store = store;
        this.owner = owner;
        this.confirmOwner = confirmOwner;
    }

    public Pin of(TableDefinition table) {
        return all(List.of(table)).get(0);
    }

    /** With whichever columns the table has now. */
    public Pin latest(HostedTable table) {
        while (true) {
            TableDefinition definition = table.definition();
            try {
                return of(definition);
            } catch (ForebayException failure) {
                if (table.definition().equals(definition)) {
                    throw failure;
                }
            }
        }
    }

    public List<Pin> all(List<TableDefinition> wanted) {
        return store.standby().reading(wanted, () -> pinAll(wanted));
    }

    /** Changes are held before the lake is pinned, so none after its snapshot can expire. */
    private List<Pin> pinAll(List<TableDefinition> wanted) {
        List<HostedTable> tables = wanted.stream().map(store::table).toList();
        List<HostedTable.Hold> holds = new ArrayList<>();
        List<LakeSnapshot> snapshots = new ArrayList<>();
        try {
            tables.forEach(table -> holds.add(table.holdUnflushed()));
            List<TableCut> cuts = cutAndPin(tables, snapshots);
            // A table that has left stands still here, while transactions go on in the others.
            tables.forEach(HostedTable::checkOpen);
            List<Pin> pins = new ArrayList<>();
            for (int i = 0; i < tables.size(); i++) {
                HostedTable table = tables.get(i);
                table.checkSchemaIs(wanted.get(i));
                checkNotBehind(table, snapshots.get(i).flushed(), holds.get(i).from());
                List<LoggedEdit> edits = cuts.get(i).editsAfter(snapshots.get(i));
                snapshots.set(i, edited(snapshots.get(i), edits));
                Pin.View view = new Pin.View(
                        wanted.get(i),
                        snapshots.get(i),
                        edits,
                        cuts.get(i).position(),
                        cuts.get(i).time(),
                        false);
                pins.add(new Pin(sources, table, view, holds.get(i), owner));
            }
            return pins;
        } catch (RuntimeException | Error failure) {
            holds.forEach(HostedTable.Hold::close);
            snapshots.forEach(LakeSnapshot::close);
            tables.forEach(HostedTable::checkOpen);
            throw failure;
        }
    }

    /** At the stop that {@code start} adds, with all of the table in the lake. {@code flush} gets it there. */
    public Pin flushed(
            HostedTable table,
            TableDefinition definition,
            Supplier<FlushStops.Stop> start,
            Consumer<TableDefinition> flush) {
        HostedTable.Hold hold = table.holdUnflushed();
        Optional<LakeSnapshot> lake = Optional.empty();
        try (FlushStops.Stop stop = start.get()) {
            for (lake = stop.takeSnapshot(); lake.isEmpty(); lake = stop.takeSnapshot()) {
                flush.accept(definition);
            }
            table.checkSchemaIs(definition);
            Pin.View view = new Pin.View(
                    definition,
                    lake.get(),
                    List.of(),
                    stop.cut().position(),
                    stop.cut().time(),
                    false);
            return new Pin(sources, table, view, hold, owner);
        } catch (RuntimeException | Error failure) {
            hold.close();
            lake.ifPresent(LakeSnapshot::close);
            throw failure;
        }
    }

    public Pin at(TableDefinition definition, Instant time, Instant now) {
        if (time.isAfter(now)) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "Cannot read table %s as it was at %s, which is in the future".formatted(definition.name(), time));
        }

        return store.standby().reading(List.of(definition), () -> pinAt(definition, time));
    }

    private Pin pinAt(TableDefinition definition, Instant time) {
        HostedTable table = store.table(definition);
        try (HostedTable.Hold hold = table.holdAll()) {
            if (Micros.of(time) < table.expiredThroughMicros()) {
                throw table.expired("The time " + time);
            }
            Instant after = time.truncatedTo(ChronoUnit.MICROS).plus(1, ChronoUnit.MICROS);
            return at(definition, StartPositions.since(sources, table, hold.from(), table.end(), after), time);
        }
    }

    /**
     * An older state of the lake, and every change from there to a position.
     *
     * @param asked names the position in errors
     */
    public Pin at(TableDefinition definition, Position position, Object asked) {
        return store.standby().reading(List.of(definition), () -> pinAt(definition, position, asked));
    }

    private Pin pinAt(TableDefinition definition, Position position, Object asked) {
        HostedTable table = store.table(definition);
        HostedTable.Hold hold = table.holdAll();
        Optional<LakeSnapshot> lake = Optional.empty();
        try {
            Position intact = definition.isRawTopic() ? table.retention().intact() : hold.from();
            lake = table.lake().pinBefore(position);
            table.checkSchemaIs(definition);
            if (lake.filter(found ->
                            found.flushed().equals(position) || found.flushed().hasReached(intact))
                    .isEmpty()) {
                throw new ForebayException(
                        ErrorCode.POSITION_EXPIRED,
                        "Table %s can no longer be read as it was at %s, which is past its history.retention"
                                .formatted(definition.name(), asked));
            }
            List<LoggedEdit> forgets = table.cut().editsAfter(lake.get()).stream()
                    .filter(edit -> edit.forgets() && !edit.start().hasReached(position))
                    .map(LoggedEdit::onlyForgetting)
                    .toList();
            lake = Optional.of(edited(lake.get(), forgets));
            return new Pin(
                    sources,
                    table,
                    new Pin.View(definition, lake.get(), forgets, position, TableTime.NONE, true),
                    hold,
                    owner);
        } catch (RuntimeException | Error failure) {
            hold.close();
            lake.ifPresent(LakeSnapshot::close);
            throw failure;
        }
    }

    /**
     * The lake is pinned after the cut, since an edit names files that an older snapshot may not have. Should a flush
     * pass the cut in between, both are taken again.
     */
    private List<TableCut> cutAndPin(List<HostedTable> tables, List<LakeSnapshot> snapshots) {
        while (true) {
            List<TableCut> cuts = store.cuts(tables);
            boolean passed = false;
            for (int i = 0; i < tables.size(); i++) {
                snapshots.add(tables.get(i).lake().pin());
                Position inLake = snapshots.get(i).flushed();
                if (tables.get(i).end().hasReached(inLake)) {
                    passed |= !cuts.get(i).position().hasReached(inLake);
                } else {
                    // A later owner has flushed it, or else the lake is another table's. No later cut would reach it.
                    confirmOwner.run();
                }
            }
            if (!passed) {
                return cuts;
            }
            snapshots.forEach(LakeSnapshot::close);
            snapshots.clear();
        }
    }

    /** Takes the snapshot over, unless it fails. */
    private static LakeSnapshot edited(LakeSnapshot lake, List<LoggedEdit> edits) {
        if (edits.isEmpty()) {
            return lake;
        }
        LakeSnapshot edited = lake.with(LoggedEdit.editsOf(edits));
        lake.close();
        return edited;
    }

    private static void checkNotBehind(HostedTable table, Position inLake, Position flushed) {
        if (!inLake.hasReached(flushed)) {
            throw new ForebayException(
                    ErrorCode.CORRUPT_DATA,
                    "Table %s was flushed up to %s, but %s holds it only up to %s; is this the right warehouse?"
                            .formatted(
                                    table.definition().name(),
                                    flushed,
                                    table.lake().location(),
                                    inLake));
        }
    }
}
