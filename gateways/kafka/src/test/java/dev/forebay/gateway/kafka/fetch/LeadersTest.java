package dev.forebay.gateway.kafka.fetch;

import static dev.forebay.gateway.kafka.TestBroker.awaitTrue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.gateway.kafka.Clients;
import dev.forebay.gateway.kafka.TestBroker;
import dev.forebay.gateway.kafka.TestBrokers;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import dev.forebay.node.TestCluster;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartitionInfo;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class LeadersTest {
    private final List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();

    @Test
    void aConsumerFollowsItsTableThroughAMoveAndAFailoverAndGetsEachRecordOnce(@TempDir Path folder) throws Exception {
        try (TestBrokers brokers = new TestBrokers(folder);
                Admin admin = brokers.clients().admin()) {
            TestCluster cluster = brokers.cluster();
            admin.createTopics(List.of(new NewTopic("t", 1, (short) 3))).all().get();
            TableDefinition table = cluster.node(0).catalog().table(TableName.of("t"));
            awaitTrue(() -> partition(admin).isr().size() == 3);
            assertThat(partition(admin).replicas())
                    .extracting(Node::rack)
                    .containsExactlyInAnyOrder("zone0", "zone1", "zone2");
            Map<String, ?> strict = Map.of("auto.offset.reset", "none", "fetch.max.wait.ms", 20_000);
            try (Consumer<byte[], byte[]> consumer = brokers.clients().reader("t", strict)) {
                writeAndRead(cluster, consumer);
                cluster.moveOn(table);
                writeAndRead(cluster, consumer);
                awaitTrue(() -> partition(admin).leader().port() == brokers.port(cluster.ownerOf(table)));

                int lost = cluster.ownerOf(table);
                brokers.stop(lost);
                writeAndRead(cluster, consumer);
                awaitTrue(() -> admin.describeCluster().nodes().get().stream()
                        .noneMatch(node -> node.port() == brokers.port(lost)));
                // A plain close would wait for the fetch that is under way.
                consumer.close(CloseOptions.timeout(Duration.ZERO));
            }
            assertThat(records)
                    .extracting(record -> record.offset() + " " + Clients.text(record.value()))
                    .isEqualTo(IntStream.range(0, 30)
                            .mapToObj(number -> number + " " + number)
                            .toList());
        }
    }

    private void writeAndRead(TestCluster cluster, Consumer<byte[], byte[]> consumer) {
        TestBroker.sql(
                cluster.node(cluster.running().get(0)),
                "INSERT INTO t (value) SELECT encode((%d + range)::VARCHAR) FROM range(10)".formatted(records.size()));
        records.addAll(Clients.poll(consumer, 10));
    }

    private static TopicPartitionInfo partition(Admin admin) throws Exception {
        return admin.describeTopics(List.of("t"))
                .allTopicNames()
                .get()
                .get("t")
                .partitions()
                .get(0);
    }
}
