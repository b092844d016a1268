package dev.forebay.gateway.kafka.groups;

import static dev.forebay.gateway.kafka.groups.Member.pollUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.gateway.kafka.Clients;
import dev.forebay.gateway.kafka.TestBroker;
import dev.forebay.gateway.kafka.TestBrokers;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class ClusterGroupsTest {
    @Test
    void aGroupKeepsItsGenerationAndItsOffsetsWhenItsCoordinatorIsLost(@TempDir Path folder) throws Exception {
        try (TestBrokers brokers = new TestBrokers(folder);
                Admin admin = brokers.clients().admin();
                Member first = new Member(brokers.clients(), "billing", "orders", Map.of());
                Member second = new Member(brokers.clients(), "billing", "orders", Map.of())) {
            Clients clients = brokers.clients();
            admin.createTopics(List.of(new NewTopic("orders", 2, (short) 3)))
                    .all()
                    .get();
            pollUntil(() -> first.partitions() == 1 && second.partitions() == 1, first, second);
            new Numbers(0, 10).send(clients, "orders", 2);
            pollUntil(() -> first.values.size() >= 5 && second.values.size() >= 5, first, second);
            first.consumer.commitSync();
            int generation = first.generation();
            assertThat(admin.listGroups().all().get())
                    .extracting(GroupListing::groupId)
                    .containsExactly("billing");

            int port = admin.describeConsumerGroups(List.of("billing"))
                    .all()
                    .get()
                    .get("billing")
                    .coordinator()
                    .port();
            brokers.stop(IntStream.range(0, 3)
                    .filter(node -> brokers.port(node) == port)
                    .findFirst()
                    .orElseThrow());
            new Numbers(10, 20).send(clients, "orders", 2);
            pollUntil(() -> first.values.size() >= 10 && second.values.size() >= 10, first, second);
            second.consumer.commitSync();

            assertThat(List.of(first, second)).allSatisfy(member -> {
                assertThat(member.generation()).isEqualTo(generation);
                assertThat(member.values).hasSize(10).doesNotHaveDuplicates();
            });
            assertThat(admin.listConsumerGroupOffsets("billing")
                            .partitionsToOffsetAndMetadata()
                            .get()
                            .values())
                    .extracting(OffsetAndMetadata::offset)
                    .containsExactlyInAnyOrder(5L, 10L);
            assertThat(TestBroker.sql(
                            brokers.cluster()
                                    .node(brokers.cluster().running().iterator().next()),
                            "SELECT state, lag FROM system.consumers"))
                    .containsExactlyInAnyOrder("stable|5", "stable|0");
        }
    }
}
