package dev.forebay.gateway.kafka.topic;

import dev.forebay.gateway.kafka.api.Refusal;
import dev.forebay.model.service.Backend;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.protocol.Errors;

/** Finds the table behind a topic. Where {@code a.b} could mean two tables, the older one is the topic. */
public final class Topics {
    private final Backend backend;

    public Topics(Backend backend) {
        this.backend = backend;
    }

    /** Sees every change of the catalog that was acknowledged before. In a cluster it asks the masters. */
    public Optional<TableDefinition> find(String topic) {
        return TopicNames.tablesOf(topic).stream()
                .flatMap(name -> backend.catalog().find(name).stream())
                .min(Comparator.comparingLong(table -> table.id().value()));
    }

    /** For the paths that move rows. The definition can be a moment out of date. Refuses a topic that does not exist. */
    public TableDefinition table(String topic) {
        return find(topic).orElseThrow(() -> unknown(topic));
    }

    /** A new topic {@code a.b} is table {@code b} if there is a database {@code a}, and else lies in the default database. */
    public TableName nameForNew(String topic) {
        TopicNames.check(topic);
        List<TableName> names = TopicNames.tablesOf(topic);
        TableName split = names.get(names.size() - 1);
        String database = Names.fold(split.database());
        boolean isThere = !database.equals(TableName.DEFAULT_DATABASE)
                && backend.catalog().databases().stream().map(Names::fold).anyMatch(database::equals);
        return isThere ? split : names.get(0);
    }

    public static void checkPartition(TableDefinition table, int partition) {
        if (partition < 0 || partition >= table.shards()) {
            throw new Refusal(
                    Errors.UNKNOWN_TOPIC_OR_PARTITION,
                    "Topic %s has partitions 0 to %d, and no partition %d"
                            .formatted(TopicNames.of(table.name()), table.shards() - 1, partition));
        }
    }

    public static Refusal unknown(String topic) {
        return new Refusal(Errors.UNKNOWN_TOPIC_OR_PARTITION, "Topic '%.300s' does not exist".formatted(topic));
    }
}
