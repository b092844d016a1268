package dev.forebay.gateway.kafka.topic;

import dev.forebay.gateway.kafka.api.Refusal;
import dev.forebay.model.table.TableName;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.kafka.common.protocol.Errors;

/** How topics and tables are named after each other. */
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
        return table.database().equalsIgnoreCase(TableName.DEFAULT_DATABASE)
                ? table.table()
                : table.database() + "." + table.table();
    }

    /** The table of the default database with the whole name, and then the one that is named by what follows the first dot. */
    static List<TableName> tablesOf(String topic) {
        int dot = topic.indexOf('.');
        return dot < 1 || dot == topic.length() - 1
                ? List.of(TableName.of(topic))
                : List.of(TableName.of(topic), new TableName(topic.substring(0, dot), topic.substring(dot + 1)));
    }
}
