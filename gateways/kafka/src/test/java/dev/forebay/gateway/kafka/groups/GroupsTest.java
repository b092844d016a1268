package dev.forebay.gateway.kafka.groups;

import static dev.forebay.gateway.kafka.groups.Member.pollUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.gateway.kafka.Clients;
import dev.forebay.gateway.kafka.TestBroker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListGroupsOptions;
import org.apache.kafka.clients.admin.MemberToRemove;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.StickyAssignor;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.GroupNotEmptyException;
import org.apache.kafka.common.errors.GroupSubscribedToTopicException;
import org.apache.kafka.common.errors.InconsistentGroupProtocolException;
import org.apache.kafka.common.errors.InvalidSessionTimeoutException;
import org.apache.kafka.common.errors.OffsetMetadataTooLarge;
import org.apache.kafka.common.errors.UnknownMemberIdException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Kafka's stock consumer, producer and admin client in groups. Each test's group has the name of its topic. */
class GroupsTest {
    @RegisterExtension
    static final TestBroker BROKER = new TestBroker();

    private final Clients clients = BROKER.clients();
    private final Admin admin = BROKER.admin();

    @Test
    void aGroupOutlivesARestartAndGoesOnFromItsCommit() throws Exception {
        create("orders", 2, new Numbers(0, 10));
        try (Member first = member("orders", Map.of())) {
            pollUntil(() -> first.values.size() >= 10, first);
            BROKER.restart();
            first.consumer.commitSync();
            assertThat(describe("orders").members()).hasSize(1);
            assertThat(first.generation()).isEqualTo(1);
        }
        new Numbers(10, 16).send(clients, "orders", 2);
        assertThat(BROKER.sql(
                        "SELECT state, shard, committed_offset, lag FROM system.consumers WHERE group_name = 'orders'"))
                .containsExactly("empty|0|5|3", "empty|1|5|3");

        try (Member next = member("orders", Map.of("enable.auto.commit", true))) {
            pollUntil(() -> next.values.size() >= 6, next);
            assertThat(next.values).containsExactlyInAnyOrderElementsOf(new Numbers(10, 16).values());
        }
        assertThat(offsets("orders").values())
                .extracting(OffsetAndMetadata::offset)
                .containsExactly(8L, 8L);
    }

    @Test
    void membersShareThePartitionsAndTakeOverThoseOfOneThatLeaves() throws Exception {
        BROKER.createTopic("shared", 4);
        try (Member first = member("shared", Map.of("client.id", "first"))) {
            try (Member second = member("shared", Map.of("client.id", "second"))) {
                pollUntil(() -> first.partitions() == 2 && second.partitions() == 2, first, second);
                new Numbers(0, 8).send(clients, "shared", 4);
                pollUntil(() -> first.values.size() + second.values.size() >= 8, first, second);
                second.consumer.commitSync();
                first.consumer.commitSync();

                assertThat(second.values).containsExactlyInAnyOrder("2", "3", "6", "7");
                assertThat(describe("shared").partitionAssignor()).isEqualTo("range");
                assertThat(describe("shared").members())
                        .hasSize(2)
                        .allSatisfy(each ->
                                assertThat(each.assignment().topicPartitions()).hasSize(2));
                assertThat(
                                BROKER.sql(
                                        "SELECT client, host, lag FROM system.consumers WHERE group_name = 'shared' AND shard % 2 = 0"))
                        .containsExactly("first|127.0.0.1|0", "second|127.0.0.1|0");
            }
            pollUntil(() -> first.partitions() == 4, first);
            new Numbers(8, 12).send(clients, "shared", 4);
            pollUntil(() -> first.values.size() >= 8, first);
            assertThat(first.values).containsExactlyInAnyOrder("0", "1", "4", "5", "8", "9", "10", "11");
        }
    }

    @Test
    void cooperativeMembersGiveUpOnlyWhatMovesAndTakeNewPartitionsIn() throws Exception {
        BROKER.createTopic("gentle", 4);
        Map<String, ?> settings = Map.of(
                "partition.assignment.strategy", CooperativeStickyAssignor.class.getName(), "metadata.max.age.ms", 200);
        try (Member first = member("gentle", settings);
                Member second = member("gentle", settings)) {
            pollUntil(() -> first.partitions() == 4, first);
            pollUntil(() -> second.partitions() == 2, first, second);
            admin.createPartitions(Map.of("gentle", NewPartitions.increaseTo(6)))
                    .all()
                    .get();
            pollUntil(() -> first.partitions() == 3 && second.partitions() == 3, first, second);

            assertThat(first.revoked).hasSize(2);
            assertThat(second.revoked).isEmpty();
        }
    }

    @Test
    void aStaticMemberReturnsWithNoRebalanceFencesItsFormerSelfAndCanBeRemoved() throws Exception {
        create("pinned", 2, new Numbers(0, 2));
        Map<String, ?> settings = Map.of("group.instance.id", "box-1");
        try (Member old = member("pinned", settings);
                Member successor = member("pinned", settings)) {
            pollUntil(() -> old.partitions() == 2, old);
            pollUntil(() -> successor.values.size() == 2, successor);

            assertThat(successor.generation()).isEqualTo(old.generation());
            assertThatThrownBy(() -> pollUntil(() -> false, old)).isInstanceOf(FencedInstanceIdException.class);
        }
        assertThat(describe("pinned").members())
                .singleElement()
                .satisfies(member -> assertThat(member.groupInstanceId()).contains("box-1"));

        admin.removeMembersFromConsumerGroup(
                        "pinned", new RemoveMembersFromConsumerGroupOptions(List.of(new MemberToRemove("box-1"))))
                .all()
                .get();
        assertThat(describe("pinned").groupState()).isEqualTo(GroupState.EMPTY);
    }

    @Test
    void aSilentMembersPartitionsGoToTheOthers() {
        BROKER.createTopic("silent", 2);
        try (Member staying = member("silent", Map.of())) {
            // A static member says nothing when it is closed.
            try (Member going = member("silent", Map.of("group.instance.id", "box", "session.timeout.ms", 1500))) {
                pollUntil(() -> staying.partitions() == 1 && going.partitions() == 1, staying, going);
            }
            pollUntil(() -> staying.partitions() == 2, staying);
            assertThat(staying.lost).isEmpty();
        }
    }

    @Test
    void theAdminClientResetsAndDeletesAGroupOnlyOnceItIsEmpty() throws Exception {
        create("audit", 1, new Numbers(0, 5));
        TopicPartition partition = new TopicPartition("audit", 0);
        Map<TopicPartition, OffsetAndMetadata> back = Map.of(partition, new OffsetAndMetadata(3, "again"));
        try (Member member = member("audit", Map.of())) {
            pollUntil(() -> member.values.size() == 5, member);
            member.consumer.commitSync();

            assertThat(listed(GroupState.STABLE)).contains("audit");
            assertThat(listed(GroupState.EMPTY)).doesNotContain("audit");
            assertThatThrownBy(admin.alterConsumerGroupOffsets("audit", back).all()::get)
                    .hasCauseInstanceOf(UnknownMemberIdException.class);
            assertThatThrownBy(admin.deleteConsumerGroupOffsets("audit", Set.of(partition))
                            .all()::get)
                    .hasCauseInstanceOf(GroupSubscribedToTopicException.class);
            assertThatThrownBy(admin.deleteConsumerGroups(List.of("audit")).all()::get)
                    .hasCauseInstanceOf(GroupNotEmptyException.class);
        }
        admin.alterConsumerGroupOffsets("audit", back).all().get();
        assertThat(offsets("audit")).isEqualTo(back);
        try (Member member = member("audit", Map.of())) {
            pollUntil(() -> member.values.size() >= 2, member);
            assertThat(member.values).containsExactly("3", "4");
        }

        admin.deleteConsumerGroupOffsets("audit", Set.of(partition)).all().get();
        assertThat(offsets("audit")).isEmpty();
        admin.deleteConsumerGroups(List.of("audit")).all().get();
        assertThatThrownBy(() -> describe("audit")).hasCauseInstanceOf(GroupIdNotFoundException.class);
    }

    @Test
    void aTopicThatIsMadeAgainHasNoneOfTheOldOffsets() throws Exception {
        BROKER.createTopic("again", 1);
        try (KafkaConsumer<byte[], byte[]> reader =
                clients.reader("again", Map.of("group.id", "again", "enable.auto.commit", false))) {
            reader.commitSync(at("again", 7));
            assertThat(reader.committed(reader.assignment())).isEqualTo(at("again", 7));
        }
        admin.deleteTopics(List.of("again")).all().get();
        BROKER.createTopic("again", 1);

        assertThat(offsets("again")).isEmpty();
    }

    @Test
    void offsetsInATransactionTakeEffectWithItsRecordsOrNotAtAll() throws Exception {
        create("copied", 1, new Numbers(0, 3));
        BROKER.createTopic("copies", 1);
        try (KafkaProducer<byte[], byte[]> producer = clients.producer(Map.of("transactional.id", "copier"));
                Member member = member("copied", Map.of())) {
            pollUntil(() -> member.values.size() == 3, member);
            producer.initTransactions();
            for (boolean commits : List.of(false, true)) {
                producer.beginTransaction();
                producer.send(new ProducerRecord<>("copies", Clients.bytes("" + commits)))
                        .get();
                producer.sendOffsetsToTransaction(at("copied", commits ? 2 : 3), member.consumer.groupMetadata());
                assertThat(offsets("copied")).isEmpty();
                if (commits) {
                    producer.commitTransaction();
                } else {
                    producer.abortTransaction();
                }
            }
            assertThat(offsets("copied")).isEqualTo(at("copied", 2));

            producer.beginTransaction();
            producer.sendOffsetsToTransaction(at("copied", 3), member.consumer.groupMetadata());
            producer.commitTransaction();
        }
        assertThat(offsets("copied")).isEqualTo(at("copied", 3));
        assertThat(BROKER.sql("SELECT decode(value) FROM copies")).containsExactly("true");
    }

    @Test
    void theNextMemberWaitsForAnOpenTransactionAndTheFormerCanAddNothingToOne() throws Exception {
        create("handed", 1, new Numbers(0, 3));
        try (KafkaProducer<byte[], byte[]> producer = clients.producer(Map.of("transactional.id", "hander"))) {
            producer.initTransactions();
            producer.beginTransaction();
            ConsumerGroupMetadata past;
            try (Member former = member("handed", Map.of())) {
                pollUntil(() -> former.values.size() == 3, former);
                past = former.consumer.groupMetadata();
                producer.sendOffsetsToTransaction(at("handed", 2), past);
            }
            try (Member next = member("handed", Map.of())) {
                pollUntil(() -> next.partitions() == 1, next);
                assertThat(next.consumer.poll(Duration.ofMillis(300))).isEmpty();
                producer.commitTransaction();
                pollUntil(() -> !next.values.isEmpty(), next);
                assertThat(next.values).containsExactly("2");

                producer.beginTransaction();
                assertThatThrownBy(() -> producer.sendOffsetsToTransaction(at("handed", 3), past))
                        .isInstanceOf(CommitFailedException.class);
                producer.abortTransaction();
            }
        }
        assertThat(offsets("handed")).isEqualTo(at("handed", 2));
    }

    @Test
    void whatCannotWorkIsRefusedByName() {
        BROKER.createTopic("picky", 1);
        try (Member member = member("picky", Map.of());
                Member hasty = member("picky", Map.of("session.timeout.ms", 500));
                Member odd = member("picky", Map.of("partition.assignment.strategy", StickyAssignor.class.getName()))) {
            pollUntil(() -> member.partitions() == 1, member);

            assertThatThrownBy(() -> pollUntil(() -> false, hasty)).isInstanceOf(InvalidSessionTimeoutException.class);
            assertThatThrownBy(() -> pollUntil(() -> false, odd))
                    .isInstanceOf(InconsistentGroupProtocolException.class);
            assertThatThrownBy(() -> member.consumer.commitSync(
                            Map.of(new TopicPartition("picky", 0), new OffsetAndMetadata(0, "x".repeat(5000)))))
                    .isInstanceOf(OffsetMetadataTooLarge.class);
        }
        try (KafkaConsumer<byte[], byte[]> modern =
                clients.consumer(Map.of("group.id", "picky", "group.protocol", "consumer"))) {
            modern.subscribe(List.of("picky"));
            assertThatThrownBy(() -> Clients.poll(modern, 1)).hasMessageContaining("group.protocol=classic");
        }
    }

    private void create(String topic, int partitions, Numbers records) throws Exception {
        BROKER.createTopic(topic, partitions);
        records.send(clients, topic, partitions);
    }

    private Member member(String topic, Map<String, ?> settings) {
        return new Member(clients, topic, topic, settings);
    }

    private ConsumerGroupDescription describe(String group) throws Exception {
        return admin.describeConsumerGroups(List.of(group)).all().get().get(group);
    }

    private Map<TopicPartition, OffsetAndMetadata> offsets(String group) throws Exception {
        return admin.listConsumerGroupOffsets(group)
                .partitionsToOffsetAndMetadata()
                .get();
    }

    private List<String> listed(GroupState state) throws Exception {
        return admin.listGroups(new ListGroupsOptions().inGroupStates(Set.of(state))).all().get().stream()
                .map(GroupListing::groupId)
                .toList();
    }

    private static Map<TopicPartition, OffsetAndMetadata> at(String topic, long offset) {
        return Map.of(new TopicPartition(topic, 0), new OffsetAndMetadata(offset));
    }
}
