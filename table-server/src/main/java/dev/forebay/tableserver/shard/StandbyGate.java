package dev.forebay.tableserver.shard;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;

/**
 * Guards the tables that a standby follows. Their changes and their lake move on in two steps, so a snapshot is taken
 * only between such switches, and after a start only once a switch that was cut short has been finished.
 */
public final class StandbyGate {
    private static final Duration MAX_WAIT = Duration.ofSeconds(10);

    private final Whereabouts whereabouts;
    private final ReentrantReadWriteLock switches = new ReentrantReadWriteLock(true);
    private final Set<TableId> whole = ConcurrentHashMap.newKeySet();

    StandbyGate(Whereabouts whereabouts) {
        this.whereabouts = whereabouts;
    }

    public boolean follows(TableDefinition table) {
        return whereabouts.isFollowed(table.id());
    }

    public void checkWritable(TableDefinition table) {
        if (follows(table)) {
            throw new ForebayException(
                    ErrorCode.FORBIDDEN,
                    "Cannot write to table %s: this is a standby. Write to its primary, or promote it"
                            .formatted(table.name()));
        }
    }

    public boolean isFenced(TableDefinition table) {
        return whereabouts.isFenced(table.id());
    }

    void checkNotFenced(TableDefinition table) {
        if (isFenced(table)) {
            throw new ForebayException(
                    ErrorCode.FORBIDDEN,
                    "Cannot write to table %s: a standby was promoted, and has taken it over".formatted(table.name()));
        }
    }

    /** Runs a step that takes a snapshot of these tables. */
    public <T> T reading(List<TableDefinition> tables, Supplier<T> step) {
        if (tables.stream().noneMatch(this::follows)) {
            return step.get();
        }
        if (switches.getReadHoldCount() == 0) {
            synchronized (this) {
                Waits.until(this, () -> firstPartial(tables).isEmpty(), MAX_WAIT);
            }
        }
        switches.readLock().lock();
        try {
            firstPartial(tables).ifPresent(table -> {
                throw new ForebayException(
                        ErrorCode.UNAVAILABLE,
                        "Table %s is still being copied to this standby; try again".formatted(table.name()));
            });
            return step.get();
        } finally {
            switches.readLock().unlock();
        }
    }

    /** Runs a step after which the table is whole. If it fails, the table cannot be read until another has succeeded. */
    public void switching(TableId table, Runnable step) {
        switches.writeLock().lock();
        try {
            whole.remove(table);
            step.run();
            whole.add(table);
        } finally {
            switches.writeLock().unlock();
        }
        synchronized (this) {
            notifyAll();
        }
    }

    public boolean isWhole(TableId table) {
        return whole.contains(table);
    }

    private Optional<TableDefinition> firstPartial(List<TableDefinition> tables) {
        return tables.stream()
                .filter(table -> follows(table) && !isWhole(table.id()))
                .findFirst();
    }
}
