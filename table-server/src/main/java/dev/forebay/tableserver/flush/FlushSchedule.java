package dev.forebay.tableserver.flush;

import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableId;
import dev.forebay.model.value.Micros;
import dev.forebay.tableserver.shard.HostedTable;
import dev.forebay.tableserver.shard.ShardStore;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Decides which tables are due for a flush, by the size and the age of what waits. */
public final class FlushSchedule {
    private static final Duration TICK = Duration.ofMillis(50);
    private static final Duration IDLE_TICK = Duration.ofMillis(100);

    /** A table that arrives with a backlog applies nothing. */
    private static final Duration LONGEST_LULL = Duration.ofSeconds(1);

    private final ShardStore store;
    private final Clock clock;
    private final long tableBytes;
    private volatile boolean anyWaiting = true;
    private volatile @Nullable Lull lull;

    /** Nothing waited when this much had been applied, so until more is, there is no need to look at every table. */
    private record Lull(ShardStore.Progress applied, long sinceNanos) {}

    /** A table is due at {@code tableBytes}; so is the largest, once all of them together hold that much. */
    public FlushSchedule(ShardStore store, Clock clock, long tableBytes) {
        this.store = store;
        this.clock = clock;
        this.tableBytes = tableBytes;
    }

    /** Always waits one tick first, so that a caller who cannot act on the answer yet does not spin. */
    public List<TableId> awaitDue(Duration maxWait) {
        List<TableId> due = List.of();
        Duration tick = anyWaiting ? TICK : IDLE_TICK;
        for (Duration left = maxWait; due.isEmpty() && left.compareTo(Duration.ZERO) > 0; left = left.minus(tick)) {
            try {
                TimeUnit.NANOSECONDS.sleep(Math.min(left.toNanos(), tick.toNanos()));
            } catch (InterruptedException interrupt) {
                throw ForebayException.interrupted(interrupt);
            }
            due = due();
        }
        return due;
    }

    private List<TableId> due() {
        ShardStore.Progress applied = store.progress();
        Lull last = lull;
        if (last != null
                && last.applied().equals(applied)
                && System.nanoTime() - last.sinceNanos() < LONGEST_LULL.toNanos()) {
            return List.of();
        }
        long nowMicros = Micros.of(clock.instant());
        long totalBytes = 0;
        long largestBytes = 0;
        boolean anyUnflushed = false;
        List<HostedTable> waiting = new ArrayList<>();
        for (HostedTable table : store.tables()) {
            long bytes = table.backlog().waitingBytes();
            totalBytes += bytes;
            anyUnflushed |= !table.backlog().isEmpty();
            largestBytes = Math.max(largestBytes, bytes);
            // Most tables are idle, and need no second look.
            if (table.backlog().isDue(0, nowMicros)) {
                waiting.add(table);
            }
        }
        anyWaiting = totalBytes > 0;
        lull = anyWaiting || anyUnflushed ? null : new Lull(applied, System.nanoTime());
        long dueBytes = totalBytes >= tableBytes ? Math.min(tableBytes, largestBytes) : tableBytes;
        List<TableId> due = new ArrayList<>();
        for (HostedTable table : waiting) {
            // The interval is the lake's greatest lag, so the flush starts early enough to end within it.
            long startAfterMicros =
                    TimeUnit.MICROSECONDS.convert(table.definition().options().flushInterval()) / 5 * 4;
            if (table.backlog().isDue(dueBytes, nowMicros - startAfterMicros)) {
                due.add(table.definition().id());
            }
        }
        return due;
    }
}
