package dev.forebay.master;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/**
 * When a table is next cleaned: at once after a compaction, soon after a flush, and then ever more rarely while it is
 * idle, since the files that readers still needed last time come free later.
 */
final class CleaningSchedule {
    private static final Duration SHORTEST_PAUSE = Duration.ofMinutes(1);
    private static final Duration LONGEST_PAUSE = Duration.ofHours(6);

    private final Clock clock;
    private Instant due = Instant.MAX;
    private Duration pause = SHORTEST_PAUSE;

    CleaningSchedule(Clock clock) {
        this.clock = clock;
    }

    synchronized boolean isDue() {
        return !clock.instant().isBefore(due);
    }

    synchronized void flushed() {
        pause = SHORTEST_PAUSE;
        due = Collections.min(List.of(due, clock.instant().plus(pause)));
    }

    synchronized void compacted() {
        pause = SHORTEST_PAUSE;
        due = clock.instant();
    }

    synchronized void cleaned() {
        due = clock.instant().plus(pause);
        pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
    }
}
