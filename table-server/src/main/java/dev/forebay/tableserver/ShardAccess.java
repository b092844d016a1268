package dev.forebay.tableserver;

import dev.forebay.model.filter.Selection;
import dev.forebay.model.service.AtomicWrite;
import dev.forebay.model.service.Start;
import dev.forebay.model.service.Subscription;
import dev.forebay.model.service.TableProgress;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** What the SQL engine asks of a table server. */
public interface ShardAccess {
    /** Pins the tables at one cut: an atomic write is in all of the result or in none of it. Throws
     * {@code CONFLICT} if a table's columns have changed since its definition was looked up. */
    List<PinnedTable> pin(List<TableDefinition> tables);

    /** For a query that also reads the tables of other groups. */
    HeldCut hold(List<TableDefinition> tables);

    /** As {@code TableReads.subscribe}, from any start but the snapshot. */
    Subscription subscribe(TableDefinition table, Start start, Selection selection, boolean follow);

    PlanAccess plans();

    KeyAccess keys();

    ViewAccess views();

    /** As {@code TableReads.awaitProgress}. */
    TableProgress awaitProgress(TableDefinition table, Optional<TableProgress> seen, Duration maxWait);

    /** A write whose commit ends in {@code CONFLICT} if any of its keys has a change at or after {@code read}. */
    AtomicWrite beginIfUnchanged(TableDefinition table, Position read);

    /** A write that holds back the table's other writers from now until it is closed, so that it cannot conflict. */
    AtomicWrite beginAlone(TableDefinition table);

    /**
     * Pins a table as it was when every change up to a time had been acknowledged, with today's columns. Throws {@code
     * POSITION_EXPIRED} if what that takes is no longer kept. A time in the future is refused.
     */
    PinnedTable pinAt(TableDefinition table, Instant time);

    /** As {@link #pinAt(TableDefinition, Instant)}, at the position of a savepoint. */
    PinnedTable pinAt(TableDefinition table, Position position);

    /** Starts to replace or remove rows as they are now. No other writer waits for it. */
    TableEdit beginEdit(TableDefinition table);

    /**
     * As {@link #beginEdit(TableDefinition)}, at the position at which {@code start} pins the table. Throws {@code CONFLICT} if a flush or
     * another edit has passed that already.
     */
    TableEdit beginEdit(TableDefinition table, Supplier<Position> start);
}
