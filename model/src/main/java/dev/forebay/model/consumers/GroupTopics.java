package dev.forebay.model.consumers;

import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import dev.forebay.model.table.TopicName;
import java.util.Optional;
import java.util.function.Function;

/**
 * The names by which a group's members tell each other what they read. They are those of {@link TopicName}, and a table
 * that no topic's name reaches goes by its quoted one.
 */
public final class GroupTopics {
    private GroupTopics() {}

    public static String of(TableDefinition table, Function<TableName, Optional<TableDefinition>> catalog) {
        String topic = TopicName.of(table.name());
        return find(topic, catalog)
                        .filter(found -> found.id().equals(table.id()))
                        .isPresent()
                ? topic
                : table.name().toSql();
    }

    public static Optional<TableDefinition> find(String topic, Function<TableName, Optional<TableDefinition>> catalog) {
        if (!topic.isEmpty() && !topic.startsWith("\"")) {
            return TopicName.resolve(topic, catalog);
        }
        return quoted(topic).flatMap(catalog);
    }

    private static Optional<TableName> quoted(String topic) {
        try {
            return Optional.of(TableName.parse(topic));
        } catch (ForebayException noName) {
            return Optional.empty();
        }
    }
}
