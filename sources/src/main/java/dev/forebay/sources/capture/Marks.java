package dev.forebay.sources.capture;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;

/** How far the database has said that its log is. Once the reading has passed such a mark, it is complete until that time. */
final class Marks {

    private static final int MOST_WAITING = 3600;

    private final Deque<Asked> waiting = new ArrayDeque<>();

    /** @param request the latest that came before the mark */
    record Asked(LoggingServer.Mark mark, long request) {}

    void add(LoggingServer.Mark mark, long request) {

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
