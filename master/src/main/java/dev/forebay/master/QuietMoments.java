package dev.forebay.master;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Finds the moments at which a table's files may be rearranged: between flushes, with no edit unflushed or open, and no
 * outside commit waiting. Flushes and writes go on while it waits.
 */
final class QuietMoments {
    private static final Duration PAUSE = Duration.ofMillis(50);
    private static final Duration LONGEST_WAIT_FOR_EDITS = Duration.ofMinutes(30);
    private static final Duration PAUSE_AFTER_CONFLICT = Duration.ofMillis(250);
    private static final Duration LONGEST_CONFLICT = Duration.ofMinutes(2);

    private final CurrentTable table;
    private final ShardOwner owner;
    private final TableFlushes flushes;
    private final TableFollower follower;

    QuietMoments(CurrentTable table, ShardOwner owner, TableFlushes flushes, TableFollower follower) {
        this.table = table;
        this.owner = owner;
        this.flushes = flushes;
        this.follower = follower;
    }

    /** Runs a short step now, unless an edit is unflushed or open. */
    <T> Optional<T> tryNow(Supplier<T> step) {
        return flushes.betweenFlushes(() -> owner.withoutEdits(table.id(), step));
    }

    /** As {@link #once}, and again while the lake answers {@code CONFLICT} because another writer is in the way. */
    <T> T await(Supplier<T> step) {
        long startNanos = System.nanoTime();
        while (true) {
            try {
                return once(step);
            } catch (ForebayException e) {
                if (e.code() != ErrorCode.CONFLICT || System.nanoTime() - startNanos > LONGEST_CONFLICT.toNanos()) {
                    throw e;
                }
            }
            table.pause(PAUSE_AFTER_CONFLICT);
        }
    }

    /** Runs a short step once, after flushing what is in its way and waiting for an open edit. */
    <T> T once(Supplier<T> step) {
        follower.sync();
        long startNanos = System.nanoTime();
        Optional<T> result = tryNow(step);
        for (int attempt = 1; result.isEmpty(); attempt++) {
            if (System.nanoTime() - startNanos > LONGEST_WAIT_FOR_EDITS.toNanos()) {
                throw new ForebayException(
                        ErrorCode.CONFLICT,
                        "Statements have been changing the files of table %s for %d minutes without a break; try again"
                                .formatted(table.name(), LONGEST_WAIT_FOR_EDITS.toMinutes()));
            }
            table.pause(attempt == 1 ? Duration.ZERO : PAUSE);
            // No flush helps against an open edit, which can last for minutes, so they come ever more rarely.
            if (attempt <= 8 || attempt % 32 == 0) {
                flushes.flushOnce();
            }
            result = tryNow(step);
        }
        return result.get();
    }
}
