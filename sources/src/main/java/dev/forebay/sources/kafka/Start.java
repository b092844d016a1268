package dev.forebay.sources.kafka;

import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.NameList;
import dev.forebay.model.table.Names;
import dev.forebay.model.value.Values;
import dev.forebay.sources.run.SourceOptions;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.kafka.common.TopicPartition;

/** Where the reading of one topic begins, and up to where the user has told it to skip. */
final class Start {
    static final String START = "start";
    static final String SKIP_TO = "skip-to";

    private static final Pattern OFFSETS =
            Pattern.compile("\\d{1,9} ?: ?\\d{1,18}(?:\\s*,\\s*\\d{1,9} ?: ?\\d{1,18})*+");

    private final SourceOptions options;
    private final String start;
    private final Optional<Instant> time;
    private final Map<Integer, Long> offsets;
    private final Map<Integer, Long> skips;

    /** @param options of one topic */
    Start(SourceOptions options) {
        this.options = options;
        start = Names.fold(options.find(START).orElse("earliest").strip());
        offsets = offsetsOf(start);
        time = offsets.isEmpty() && !List.of("earliest", "latest").contains(start)
                ? Optional.of(timeOf(options))
                : Optional.empty();
        skips = offsetsOf(options.find(SKIP_TO).orElse("").strip());
        if (skips.isEmpty() && options.find(SKIP_TO).isPresent()) {
            throw options.invalid(
                    "option '%s' must list partitions and offsets, such as '0:120, 1:98'".formatted(SKIP_TO));
        }
    }

    /** For each of the topic's partitions. */
    Map<TopicPartition, Long> offsets(Brokers.Topic topic, Brokers brokers) {
        if (time.isPresent()) {
            return brokers.at(topic.partitions(), time.get());
        } else if (start.equals("latest")) {
            return brokers.stableEnds(topic.partitions());
        }
        Map<TopicPartition, Long> found = brokers.beginnings(topic.partitions());
        offsets.forEach((partition, offset) -> found.replace(new TopicPartition(topic.name(), partition), offset));
        return found;
    }

    /** Zero if nothing is to be skipped. */
    long skipTo(int partition) {
        return skips.getOrDefault(partition, 0L);
    }

    boolean skips() {
        return !skips.isEmpty();
    }

    /**
     * Refuses offsets that the topic does not have.
     *
     * @param hasBegun whether the start no longer counts
     */
    void check(Brokers.Topic topic, Brokers brokers, boolean hasBegun) {
        if (!hasBegun && !offsets.isEmpty()) {
            check(START, offsets, topic, brokers.beginnings(topic.partitions()), brokers.ends(topic.partitions()));
        }
        if (skips()) {
            check(SKIP_TO, skips, topic, Map.of(), brokers.ends(topic.partitions()));
        }
    }

    private void check(
            String key,
            Map<Integer, Long> given,
            Brokers.Topic topic,
            Map<TopicPartition, Long> firsts,
            Map<TopicPartition, Long> ends) {
        given.forEach((number, offset) -> {
            TopicPartition partition = new TopicPartition(topic.name(), number);
            Long end = ends.get(partition);
            long first = firsts.getOrDefault(partition, 0L);
            if (end == null) {
                throw options.invalid("option '%s' names partition %d, and topic %s has %d"
                        .formatted(key, number, topic.name(), topic.partitionCount()));
            } else if (offset < first || offset > end) {
                throw options.invalid("option '%s' names offset %d, and partition %d of topic %s runs from %d to %d"
                        .formatted(key, offset, number, topic.name(), first, end));
            }
        });
    }

    private static Instant timeOf(SourceOptions options) {
        String text = options.find(START).orElseThrow();
        try {
            return (Instant) Values.coerce(ColumnType.Scalar.TIMESTAMPTZ, text);
        } catch (ForebayException notATime) {
            throw options.invalid(
                    "option '%s' must be earliest, latest, a timestamp, or partitions and offsets such as '0:120, 1:98', not %s"
                            .formatted(START, Values.describe(text)));
        }
    }

    /** Empty if the text is not such a list. */
    private static Map<Integer, Long> offsetsOf(String text) {
        Map<Integer, Long> found = new TreeMap<>();
        for (String pair : OFFSETS.matcher(text).matches() ? NameList.parse(text) : List.<String>of()) {
            int colon = pair.indexOf(':');
            found.put(
                    Integer.parseInt(pair.substring(0, colon).strip()),
                    Long.parseLong(pair.substring(colon + 1).strip()));
        }
        return found;
    }
}
