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
            List.copyOf(holds).forEach(hold -> hold.pinBefore(number, changed));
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

    /**
     * One table as it was just before each commit, by the commit's number. Each table has its own, since one that has
     * just arrived can apply a commit after its neighbours have applied later ones.
     */
    private record Past(TableDefinition wanted, HostedTable table, NavigableMap<Long, Pin> before) {}

    private final class Hold implements HeldCut {
        private final List<Past> pasts = new ArrayList<>();
        private final long sinceNanos = System.nanoTime();
        private long decided;
        private @Nullable ForebayException failure;

        Hold(List<TableDefinition> wanted, List<HostedTable> tables) {
            for (int i = 0; i < tables.size(); i++) {
                pasts.add(new Past(wanted.get(i), tables.get(i), new TreeMap<>()));
            }
        }

        @Override
        public long decided() {
            return decided;
        }

        @Override
        public List<PinnedTable> pin(long number) {
            awaitApplied.accept(pasts.stream().map(Past::table).toList(), number);
            List<PinnedTable> pinned = new ArrayList<>();
            betweenCommits.lock();
            try {
                if (!holds.contains(this)) {
                    throw failure != null
                            ? failure
                            : new ForebayException(
                                    ErrorCode.CONFLICT,
                                    "The query took too long to reach the owners of its tables; try again");
                }
                for (Past past : pasts) {
                    Long next = past.before().higherKey(number);
                    pinned.add(
                            next == null
                                    ? pins.of(past.wanted())
                                    : requireNonNull(past.before().remove(next)));
                }
                // A table that has left, even if it is back, has had its commits behind this hold's back.
                pasts.forEach(past -> past.table().checkOpen());
                return pinned;
            } catch (RuntimeException | Error cause) {
                pinned.forEach(PinnedTable::close);
                throw cause;
            } finally {
                close();
                betweenCommits.unlock();
            }
        }

        /** A commit cannot fail, so it is the hold that does. */
        void pinBefore(long number, List<HostedTable> changed) {
            try {
                pasts.stream()
                        .filter(past -> changed.contains(past.table()))
                        .forEach(past -> past.before().computeIfAbsent(number, unused -> pins.of(past.wanted())));
            } catch (RuntimeException cause) {
                failure = ForebayException.from(cause);
            }
            if (failure != null || pasts.stream().anyMatch(past -> past.before().size() > MOST_COMMITS_IN_A_HOLD)) {
                close();
            }
        }

        @Override
        public void close() {
            locked(() -> {
                holds.remove(this);
                for (Past past : pasts) {
                    past.before().values().forEach(Pin::close);
                    past.before().clear();
                }
            });
        }
    }
}
