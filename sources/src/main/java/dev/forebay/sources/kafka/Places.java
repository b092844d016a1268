package dev.forebay.sources.kafka;

import dev.forebay.master.sources.Source;
import dev.forebay.sources.run.Delivery;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;

/** A source's place in its topics, as the master keeps it. It outlasts a topic's time in the source, so none is read twice. */
record Places(Map<String, String> saved) {
    private static final String CHOICE = "topics";

    Places(Source source) {
        this(source.progress().saved());
    }

    /** Whether the source would have taken this topic already, had it been there. */
    boolean wasAwaited(String topic) {
        String choice = saved.get(CHOICE);
        return choice != null && topic.matches(choice);
    }

    Optional<String> idOf(String topic) {
        return Optional.ofNullable(saved.get("id/" + topic));
    }

    /** A resync up to this request has been dealt with. */
    long answeredFor(String topic) {
        return Long.parseLong(saved.getOrDefault("answered/" + topic, "0"));
    }

    /** The next to read. A partition that is new since the topic's start is read whole. */
    long offsetOf(TopicPartition partition) {
        return Long.parseLong(saved.getOrDefault(keyOf(partition), "0"));
    }

    void saveChoice(TopicChoice choice, Delivery delivery) {
        delivery.save(CHOICE, choice.spelled());
    }

    boolean hasChoice(TopicChoice choice) {
        return choice.spelled().equals(saved.get(CHOICE));
    }

    /** Forgets the offsets of any earlier topic of this name. */
    void begin(Brokers.Topic topic, Delivery delivery) {
        saved.keySet().stream()
                .filter(key -> key.startsWith("offset/" + topic.name() + "/"))
                .forEach(key -> delivery.save(key, ""));
        delivery.save("id/" + topic.name(), topic.id());
    }

    static void saveAnswered(String topic, long request, Delivery delivery) {
        delivery.save("answered/" + topic, Long.toString(request));
    }

    static void save(TopicPartition partition, long offset, Delivery delivery) {
        delivery.save(keyOf(partition), Long.toString(offset));
    }

    private static String keyOf(TopicPartition partition) {
        return "offset/" + partition.topic() + "/" + partition.partition();
    }
}
