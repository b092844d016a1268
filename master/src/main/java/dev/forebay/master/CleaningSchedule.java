package dev.forebay.master;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/**
 * When a table is next cleaned: at once after a rewrite or many flushes, soon after one flush, and then ever more rarely
 * while it is idle, since the files that readers still needed last time come free later.
 */
final class CleaningSchedule {
    private static final Duration SHORTEST_PAUSE = Duration.ofMinutes(1);
    private static final Duration LONGEST_PAUSE = Duration.ofHours(6);
    /** Keeps the active timeline short however fast the flushes come. */
    private static final int MANY_FLUSHES = 50;

    // Partitions expire with no write, so a table with a ttl is cleaned every tenth of it, within these bounds.
    private static final Duration SHORTEST_TTL_PAUSE = Duration.ofSeconds(5);
    private static final Duration LONGEST_TTL_PAUSE = Duration.ofMinutes(10);

    private final CurrentTable table;
    private final Clock clock;
    private Instant due = Instant.MAX;
    private Duration pause = SHORTEST_PAUSE;
    private int flushes;

    CleaningSchedule(CurrentTable table, Clock clock) {
        this.table = table;
        this.clock = clock;
        dueWithin(SHORTEST_PAUSE);
    }

    synchronized boolean isDue() {
        return !clock.instant().isBefore(due);
    }

    synchronized void flushed() {
        pause = SHORTEST_PAUSE;
        dueWithin(++flushes >= MANY_FLUSHES ? Duration.ZERO : pause);
    }

    synchronized void rewritten() {
        pause = SHORTEST_PAUSE;
        dueWithin(Duration.ZERO);
    }

    /** A retention or the ttl may have become shorter. */
    synchronized void redefined() {
        pause = SHORTEST_PAUSE;
        dueWithin(SHORTEST_TTL_PAUSE);
    }

    /** A cleaning begins, so whatever happens from now on is for the next one. */
    synchronized void cleaning() {
        flushes = 0;
        due = Instant.MAX;
        dueWithin(pause);
        pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
    }

    private void dueWithin(Duration time) {
        Duration ttlPause = table.definition()
                .options()
                .ttl()
                .map(ttl -> Collections.min(List.of(ttl.dividedBy(10), LONGEST_TTL_PAUSE)))
                .map(tenth -> Collections.max(List.of(tenth, SHORTEST_TTL_PAUSE)))
                .orElse(time);
        Instant now = clock.instant();
        due = Collections.min(List.of(due, now.plus(time), now.plus(ttlPause)));
    }
}
