package dev.forebay.gateway.kafka.topic;

import dev.forebay.gateway.kafka.api.Refusal;
import dev.forebay.model.table.TableName;
import dev.forebay.model.table.TopicName;
import java.util.regex.Pattern;
import org.apache.kafka.common.protocol.Errors;

/** The names that Kafka allows for a topic. */
public final class TopicNames {
    private static final Pattern LEGAL = Pattern.compile("(?!\\.{1,2}$)[a-zA-Z0-9._-]{1,249}");

    private TopicNames() {}

    /** Whether Kafka's clients and tools take this name. */
    public static boolean isLegal(String topic) {
        return LEGAL.matcher(topic).matches();
    }

    public static void check(String topic) {
        if (!isLegal(topic)) {
            throw new Refusal(
                    Errors.INVALID_TOPIC_EXCEPTION,
                    "'%.300s' is not a topic's name: use 1 to 249 ASCII letters, digits, dots, underscores and hyphens"
                            .formatted(topic));
        }
    }

    public static String of(TableName table) {
        return TopicName.of(table);
    }
}
