package dev.forebay.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.batch.Allocators;
import dev.forebay.model.consumers.GroupCaller;
import dev.forebay.model.consumers.ShardOffset;
import dev.forebay.model.service.TransactionId;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import dev.forebay.node.SimulatedNode.Change;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Moves a group on by one in table "source" with each row that it writes to table "sink", in one transaction. */
final class Relay {
    static final String GROUP = "relay";
    static final String SOURCE = "CREATE TABLE source (id BIGINT) WITH ('shards' = '1')";
    static final String SINK = "CREATE TABLE sink (id BIGINT) WITH ('shards' = '1')";

    private Relay() {}

    static TransactionId prepareStep(Node node) {
        TableDefinition sink = node.catalog().table(TableName.of("sink"));
        TransactionId id = node.transactions().begin(GROUP, UUID.randomUUID(), false, Duration.ofMinutes(1));
        long next = committed(node);
        try (BufferAllocator allocator = Allocators.root();
                VectorSchemaRoot batch = SimulatedNode.batchOf(sink, List.of(Change.upsert(next)), allocator)) {
            node.transactions().write(id, sink, batch, 0);
        }
        node.groups().offsets().commitIn(id, GroupCaller.outsider(GROUP), at(node, next + 1));
        node.transactions().prepare(id, Map.of(sink.id(), 1));
        return id;
    }

    static void step(Node node) {
        node.transactions().commit(prepareStep(node));
    }

    /** With no row. */
    static void commit(Node node, long offset) {
        node.groups().offsets().commit(GroupCaller.outsider(GROUP), at(node, offset));
    }

    static long committed(Node node) {
        return node.groups().offsets().progress(GROUP).committed().stream()
                .mapToLong(offset -> offset.next().offset())
                .sum();
    }

    static void assertInStep(Node node) {
        long committed = committed(node);
        assertThat(Region.sql(node, "SELECT count(*), count(DISTINCT id) FROM sink"))
                .containsExactly(List.of(committed, committed));
    }

    private static List<ShardOffset> at(Node node, long offset) {
        return List.of(
                new ShardOffset(node.catalog().table(TableName.of("source")).id(), 0, offset, ""));
    }
}
