package dev.forebay.model.table;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** How Kafka's topics and tables are named after each other. */
public final class TopicName {
    private TopicName() {}

    /** The name under which a table is listed. */
    public static String of(TableName table) {
        return table.database().equalsIgnoreCase(TableName.DEFAULT_DATABASE)
                ? table.table()
                : table.database() + "." + table.table();
    }

    /**
     * Where {@code a.b} could mean two tables, the older one is the topic. Case counts for a raw topic, so that two topics
     * of a Kafka cluster are never taken for one.
     */
    public static Optional<TableDefinition> resolve(
            String topic, Function<TableName, Optional<TableDefinition>> lookUp) {
        return readings(topic).stream()
                .flatMap(name -> lookUp.apply(name).stream()
                        .filter(table ->
                                !table.isRawTopic() || table.name().table().equals(name.table())))
                .min(Comparator.comparingLong(table -> table.id().value()));
    }

    /** The whole name in the default database, and then, if it has a dot, what follows the first as a table of what precedes it. */
    public static List<TableName> readings(String topic) {
        int dot = topic.indexOf('.');
        return dot < 1 || dot == topic.length() - 1
                ? List.of(TableName.of(topic))
                : List.of(TableName.of(topic), new TableName(topic.substring(0, dot), topic.substring(dot + 1)));
    }
}
