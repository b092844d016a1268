package dev.forebay.tableserver.commit;

import static java.util.Objects.requireNonNull;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.HeldCut;
import dev.forebay.tableserver.PinnedTable;
import dev.forebay.tableserver.read.Pin;
import dev.forebay.tableserver.read.Pins;
import dev.forebay.tableserver.shard.HostedTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The open {@link HeldCut}s of a group. A commit does not wait for them, which would let one paused node stop all
 * transactions, and two queries wait for each other. It pins their tables for them before it changes any.
 */
final class HeldCuts implements AutoCloseable {
    private static final Duration LONGEST_HOLD = Duration.ofSeconds(10);
    private static final int MOST_COMMITS_IN_A_HOLD = 1000;

    private final Pins pins;
    private final ObjLongConsumer<List<HostedTable>> awaitApplied;

    /** Fair, so that a run of commits keeps no query out. Guards the holds. */
    private final Lock betweenCommits = new ReentrantLock(true);

    private final Set<Hold> holds = new HashSet<>();

    /** @param awaitApplied returns once the tables have every commit up to a decision */
    HeldCuts(Pins pins, ObjLongConsumer<List<HostedTable>> awaitApplied) {
        this.pins = pins;
        this.awaitApplied = awaitApplied;
    }

    HeldCut hold(List<TableDefinition> wanted, List<HostedTable> tables) {
        Hold hold = new Hold(wanted, tables);
        locked(() -> {
            hold.decided = tables.stream()
                    .mapToLong(table -> table.preCommits().decided())
                    .max()
                    .orElse(0);
            holds.add(hold);
        });
        return hold;
    }

    /** Runs the step that applies the commit with this number to these tables. */
    void around(long number, List<HostedTable> changed, Runnable apply) {
        locked(() -> {
            List.copyOf(holds).stream()
                    .filter(hold -> !Collections.disjoint(hold.tables, changed))
                    .forEach(hold -> hold.pinBefore(number));
            apply.run();
        });
    }

    void expire() {
        locked(() -> List.copyOf(holds).stream()
                .filter(hold -> System.nanoTime() - hold.sinceNanos > LONGEST_HOLD.toNanos())
                .forEach(Hold::close));
    }

    @Override
    public void close() {
        locked(() -> List.copyOf(holds).forEach(Hold::close));
    }

    private void locked(Runnable step) {
        betweenCommits.lock();
        try {
            step.run();
        } finally {
            betweenCommits.unlock();
        }
    }

    private final class Hold implements HeldCut {
        private final List<TableDefinition> wanted;
        private final List<HostedTable> tables;
        private final long sinceNanos = System.nanoTime();

        /** The tables as they were just before each commit, by its number. */
        private final NavigableMap<Long, List<Pin>> before = new TreeMap<>();

        private long decided;
        private @Nullable ForebayException failure;

        Hold(List<TableDefinition> wanted, List<HostedTable> tables) {
            this.wanted = wanted;
            this.tables = tables;
        }

        @Override
        public long decided() {
            return decided;
        }

        @Override
        public List<PinnedTable> pin(long number) {
            awaitApplied.accept(tables, number);
            List<PinnedTable> pinned = new ArrayList<>();
            locked(() -> {
                // A table that has left gets its commits elsewhere.
                tables.forEach(HostedTable::checkOpen);
                if (!holds.contains(this)) {
                    throw failure != null
                            ? failure
                            : new ForebayException(
                                    ErrorCode.CONFLICT,
                                    "The query took too long to reach the owners of its tables; try again");
                }
                Long next = before.higherKey(number);
                pinned.addAll(next == null ? pinNow() : requireNonNull(before.remove(next)));
                close();
            });
            return pinned;
        }

        /** A commit cannot fail, so it is the hold that does. */
        void pinBefore(long number) {
            try {
                if (before.size() >= MOST_COMMITS_IN_A_HOLD) {
                    close();
                } else if (!before.containsKey(number)) {
                    before.put(number, pinNow());
                }
            } catch (RuntimeException cause) {
                failure = ForebayException.from(cause);
                close();
            }
        }

        private List<Pin> pinNow() {
            List<Pin> pinned = pins.all(wanted);
            try {
                tables.forEach(HostedTable::checkOpen);
                return pinned;
            } catch (ForebayException left) {
                pinned.forEach(Pin::close);
                throw left;
            }
        }

        @Override
        public void close() {
            locked(() -> {
                holds.remove(this);
                before.values().forEach(pinned -> pinned.forEach(Pin::close));
                before.clear();
            });
        }
    }
}
