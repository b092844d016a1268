package dev.forebay.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.model.batch.Allocators;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.producer.BatchOrigin;
import dev.forebay.model.producer.NamedProducer;
import dev.forebay.model.service.TransactionId;
import dev.forebay.model.table.RawTopic;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import dev.forebay.node.SimulatedNode.Change;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Raw topics, and records as text such as {@code key=value}. */
final class Records {
    private Records() {}

    static TableDefinition createTopic(Node node, String name, int shards, Map<String, String> options) {
        return node.catalog().createTable(RawTopic.spec(TableName.of(name), shards, options), false);
    }

    static BatchOrigin from(NamedProducer producer, int shard, int sequence) {
        return new BatchOrigin(shard, producer.id(), producer.epoch(), sequence);
    }

    static long produce(Node node, TableDefinition topic, BatchOrigin origin, String... records) {
        return produce(node, topic, origin, null, records);
    }

    /** In the producer's transaction, which it begins if need be. */
    static long stage(Node node, TableDefinition topic, NamedProducer producer, int sequence, String... records) {
        TransactionId transaction = node.producers().enlist(producer, List.of(topic.id()));
        return produce(node, topic, from(producer, 0, sequence), transaction, records);
    }

    private static long produce(
            Node node, TableDefinition topic, BatchOrigin origin, TransactionId transaction, String... records) {
        List<Change> rows = Stream.of(records)
                .map(record -> record.split("=", -1))
                .map(parts ->
                        Change.upsert(parts[0].getBytes(UTF_8), parts.length > 1 ? parts[1].getBytes(UTF_8) : null))
                .toList();
        try (BufferAllocator allocator = Allocators.root();
                VectorSchemaRoot batch = SimulatedNode.batchOf(topic, rows, allocator)) {
            return node.producers().produce(topic, batch, origin, transaction).join();
        } catch (CompletionException failure) {
            throw ForebayException.from(failure);
        }
    }

    /** Each as {@code shard/offset key=value}. */
    static List<String> of(Node node, String topic) {
        return Region.sql(node, """
                        SELECT concat(_shard, '/', _offset, ' ', decode(key), '=' || decode(value))
                        FROM "%s$changes" ORDER BY _shard, _offset""".formatted(topic)).stream()
                .map(row -> (String) row.get(0))
                .toList();
    }
}
