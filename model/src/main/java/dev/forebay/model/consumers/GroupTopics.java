package dev.forebay.model.consumers;

import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * The names by which a group's members tell each other what they read. They are Kafka's topic names: {@code t} or {@code
 * db.t}, and where {@code a.b} could mean two tables, the older. A table that has no such name goes by its quoted one.
 */
public final class GroupTopics {
    private GroupTopics() {}

    public static String of(TableDefinition table, Function<TableName, Optional<TableDefinition>> catalog) {
        TableName name = table.name();
        String topic = name.database().equalsIgnoreCase(TableName.DEFAULT_DATABASE)
                ? name.table()
                : name.database() + "." + name.table();
        return find(topic, catalog).filter(found -> found.id().equals(table.id())).isPresent() ? topic : name.toSql();
    }

    public static Optional<TableDefinition> find(String topic, Function<TableName, Optional<TableDefinition>> catalog) {
        return candidates(topic).stream()
                .flatMap(name -> catalog.apply(name).stream())
                .min(Comparator.comparingLong(table -> table.id().value()));
    }

    private static List<TableName> candidates(String topic) {
        if (topic.isEmpty() || topic.startsWith("\"")) {
            try {
                return List.of(TableName.parse(topic));
            } catch (ForebayException noName) {
                return List.of();
            }
        }
        int dot = topic.indexOf('.');
        return dot < 1 || dot == topic.length() - 1
                ? List.of(TableName.of(topic))
                : List.of(TableName.of(topic), new TableName(topic.substring(0, dot), topic.substring(dot + 1)));
    }
}
