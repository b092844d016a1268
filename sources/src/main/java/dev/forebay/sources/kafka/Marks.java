package dev.forebay.sources.kafka;

import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/** Where the topics ended at some moments. Once the offsets pass a mark, the tables have all that Kafka had at its time. */
final class Marks {
    private static final int MAX_WAITING = 16;

    private final Deque<Mark> waiting = new ArrayDeque<>();
    private final Map<TopicPartition, Long> lastTimestamps = new HashMap<>();

    /** @param request the latest that came before its time */
    record Mark(Instant time, long request, Map<TopicPartition, Long> ends) {}

    /** In a long backlog, a further mark is kept only if a statement waits for it. */
    void add(Mark mark) {
        if (waiting.size() >= MAX_WAITING) {
            if (waiting.getLast().request() == mark.request()) {
                return;
            }
            waiting.removeLast();
        }
        waiting.addLast(mark);
    }

    /** For offsets that have gone back. */
    void clear() {
        waiting.clear();
        lastTimestamps.clear();
    }

    void saw(TopicPartition partition, long timestampMillis) {
        lastTimestamps.put(partition, timestampMillis);
    }

    /** The latest of those that these offsets have passed. */
    Optional<Mark> takePassed(Map<TopicPartition, Long> next) {
        Mark passed = null;
        while (!waiting.isEmpty() && behind(waiting.getFirst(), next).findAny().isEmpty()) {
            passed = waiting.removeFirst();
        }
        return Optional.ofNullable(passed);
    }

    /** In a backlog, the records' own timestamps tell how far behind the source is. */
    Optional<Instant> estimate(Map<TopicPartition, Long> next) {
        return Optional.ofNullable(waiting.peekFirst())
                .flatMap(mark -> behind(mark, next)
                        .map(partition -> Math.min(
                                lastTimestamps.getOrDefault(partition, -1L),
                                mark.time().toEpochMilli()))
                        .min(Long::compare)
                        .filter(millis -> millis > 0)
                        .map(Instant::ofEpochMilli));
    }

    private static Stream<TopicPartition> behind(Mark mark, Map<TopicPartition, Long> next) {
        return mark.ends().entrySet().stream()
                .filter(end -> next.getOrDefault(end.getKey(), Long.MAX_VALUE) < end.getValue())
                .map(Map.Entry::getKey);
    }
}
