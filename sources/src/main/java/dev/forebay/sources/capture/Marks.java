package dev.forebay.sources.capture;

import java.util.ArrayDeque;
import java.util.Deque;
import java.time.Duration;
import java.util.Optional;

/** Asks the database now and then how far its log is. Once the reading has passed such a mark, it is complete until that time. */
final class Marks {
    private static final Duration BETWEEN = Duration.ofSeconds(1);
    private static final int MOST_WAITING = 3600;

    private final Deque<Asked> waiting = new ArrayDeque<>();
    private long lastNanos = System.nanoTime() - BETWEEN.toNanos();

    /** @param request the latest that came before the mark, and before the last look at the catalog */
    record Asked(LoggingServer.Mark mark, long request) {}

    boolean isDue() {
        return System.nanoTime() - lastNanos >= BETWEEN.toNanos();
    }

    void add(LoggingServer.Mark mark, long request) {
        lastNanos = System.nanoTime();
        if (waiting.size() == MOST_WAITING) {
            waiting.removeLast();
        }
        waiting.add(new Asked(mark, request));
    }

    boolean anyPassed(long position) {
        return !waiting.isEmpty() && waiting.getFirst().mark.position() <= position;
    }

    /** The latest of those that are passed, which are then forgotten. */
    Optional<Asked> takePassed(long position) {
        Asked latest = null;
        while (anyPassed(position)) {
            latest = waiting.removeFirst();
        }
        return Optional.ofNullable(latest);
    }
}
