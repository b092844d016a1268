package dev.forebay.gateway.kafka.groups;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.gateway.kafka.RawClient;
import dev.forebay.gateway.kafka.TestBroker;
import java.util.List;
import org.apache.kafka.common.message.AddOffsetsToTxnRequestData;
import org.apache.kafka.common.message.AddOffsetsToTxnResponseData;
import org.apache.kafka.common.message.DeleteGroupsRequestData;
import org.apache.kafka.common.message.DeleteGroupsResponseData;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsResponseData;
import org.apache.kafka.common.message.EndTxnRequestData;
import org.apache.kafka.common.message.EndTxnResponseData;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.HeartbeatResponseData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupRequestData;
import org.apache.kafka.common.message.LeaveGroupResponseData;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListGroupsResponseData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData;
import org.apache.kafka.common.message.TxnOffsetCommitResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every advertised version, since the stock clients speak only the newest. Each request takes the nearest that it has. */
class GroupVersionsTest {
    private static final String TOPIC = "old";
    private static final byte[] SHARE = {1, 2, 3};

    @RegisterExtension
    static final TestBroker BROKER = new TestBroker();

    private final RawClient client = new RawClient(BROKER.port());

    @BeforeAll
    static void createTopic() {
        BROKER.createTopic(TOPIC, 1);
    }

    @AfterEach
    void disconnect() {
        client.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9})
    void aMemberLivesItsWholeLife(int version) {
        String group = "life-" + version;
        assertThat(coordinatorPort(group, Math.min(version, 6))).isEqualTo(BROKER.port());
        String id = enter(group, version);

        assertThat(heartbeat(group, id, 1, version)).isEqualTo(Errors.NONE);
        assertThat(heartbeat(group, id, 2, version)).isEqualTo(Errors.ILLEGAL_GENERATION);
        assertThat(commit(group, id, 2, version)).isEqualTo(Errors.ILLEGAL_GENERATION);
        assertThat(commit(group, id, 1, version)).isEqualTo(Errors.NONE);
        assertThat(committed(group, version)).isEqualTo(7);
        assertThat(client.ask(new ListGroupsRequestData(), Math.min(version, 5), ListGroupsResponseData.class)
                        .groups())
                .anyMatch(listed -> listed.groupId().equals(group));
        assertThat(describe(group, version).members())
                .singleElement()
                .satisfies(member -> assertThat(member.memberAssignment()).isEqualTo(SHARE));
        assertThat(delete(group, version)).isEqualTo(Errors.NON_EMPTY_GROUP);

        LeaveGroupRequestData leave = new LeaveGroupRequestData().setGroupId(group);
        if (version < 3) {
            leave.setMemberId(id);
        } else {
            leave.members().add(new LeaveGroupRequestData.MemberIdentity().setMemberId(id));
        }
        assertThat(client.ask(leave, Math.min(version, 5), LeaveGroupResponseData.class)
                        .errorCode())
                .isZero();
        assertThat(heartbeat(group, id, 1, version)).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        assertThat(delete(group, version)).isEqualTo(Errors.NONE);
        assertThat(delete(group, version)).isEqualTo(Errors.GROUP_ID_NOT_FOUND);
        assertThat(describe(group, version).groupState()).isEqualTo("Dead");
        assertThat(committed(group, version)).isEqualTo(-1);
        assertThat(commit("", "", -1, version)).isEqualTo(Errors.INVALID_GROUP_ID);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4})
    void anOlderProducerAddsTheGroupToItsTransactionFirst(int version) {
        String name = "transaction-" + version;
        InitProducerIdResponseData producer = client.ask(
                new InitProducerIdRequestData().setTransactionalId(name).setTransactionTimeoutMs(600_000),
                version,
                InitProducerIdResponseData.class);
        assertThat(stage(name, producer, version)).isEqualTo(Errors.INVALID_TXN_STATE);

        AddOffsetsToTxnRequestData add = new AddOffsetsToTxnRequestData()
                .setTransactionalId(name)
                .setProducerId(producer.producerId())
                .setProducerEpoch(producer.producerEpoch())
                .setGroupId(name);
        assertThat(client.ask(add, version, AddOffsetsToTxnResponseData.class).errorCode())
                .isZero();
        assertThat(stage(name, producer, version)).isEqualTo(Errors.NONE);
        assertThat(committed(name, version)).isEqualTo(-1);

        EndTxnRequestData end = new EndTxnRequestData()
                .setTransactionalId(name)
                .setProducerId(producer.producerId())
                .setProducerEpoch(producer.producerEpoch())
                .setCommitted(true);
        assertThat(client.ask(end, version, EndTxnResponseData.class).errorCode())
                .isZero();
        assertThat(committed(name, version)).isEqualTo(5);
    }

    private int coordinatorPort(String group, int version) {
        FindCoordinatorRequestData request = version < 4
                ? new FindCoordinatorRequestData().setKey(group)
                : new FindCoordinatorRequestData().setCoordinatorKeys(List.of(group));
        FindCoordinatorResponseData answer = client.ask(request, version, FindCoordinatorResponseData.class);
        return version < 4 ? answer.port() : answer.coordinators().get(0).port();
    }

    /** With a protocol that is not the consumers', as Kafka Connect has. */
    private String enter(String group, int version) {
        JoinGroupRequestData join = new JoinGroupRequestData()
                .setGroupId(group)
                .setSessionTimeoutMs(600_000)
                .setProtocolType("connect");
        join.protocols()
                .add(new JoinGroupRequestData.JoinGroupRequestProtocol()
                        .setName("mine")
                        .setMetadata(SHARE));
        JoinGroupResponseData joined = client.ask(join, version, JoinGroupResponseData.class);
        if (version >= 4) {
            assertThat(Errors.forCode(joined.errorCode())).isEqualTo(Errors.MEMBER_ID_REQUIRED);
            joined = client.ask(join.setMemberId(joined.memberId()), version, JoinGroupResponseData.class);
        }
        String id = joined.memberId();
        assertThat(joined.leader()).isEqualTo(id);
        assertThat(joined.members())
                .singleElement()
                .satisfies(self -> assertThat(self.metadata()).isEqualTo(SHARE));

        SyncGroupRequestData sync =
                new SyncGroupRequestData().setGroupId(group).setMemberId(id).setGenerationId(1);
        sync.assignments()
                .add(new SyncGroupRequestData.SyncGroupRequestAssignment()
                        .setMemberId(id)
                        .setAssignment(SHARE));
        assertThat(client.ask(sync, Math.min(version, 5), SyncGroupResponseData.class)
                        .assignment())
                .isEqualTo(SHARE);
        return id;
    }

    private Errors heartbeat(String group, String id, int generation, int version) {
        HeartbeatRequestData request =
                new HeartbeatRequestData().setGroupId(group).setMemberId(id).setGenerationId(generation);
        return Errors.forCode(client.ask(request, Math.min(version, 4), HeartbeatResponseData.class)
                .errorCode());
    }

    private Errors commit(String group, String id, int generation, int version) {
        var topic = new OffsetCommitRequestData.OffsetCommitRequestTopic().setName(TOPIC);
        topic.partitions().add(new OffsetCommitRequestData.OffsetCommitRequestPartition().setCommittedOffset(7));
        OffsetCommitRequestData request = new OffsetCommitRequestData()
                .setGroupId(group)
                .setMemberId(id)
                .setGenerationIdOrMemberEpoch(generation)
                .setTopics(List.of(topic));
        OffsetCommitResponseData answer = client.ask(request, Math.max(version, 2), OffsetCommitResponseData.class);
        return Errors.forCode(answer.topics().get(0).partitions().get(0).errorCode());
    }

    private Errors stage(String name, InitProducerIdResponseData producer, int version) {
        var topic = new TxnOffsetCommitRequestData.TxnOffsetCommitRequestTopic().setName(TOPIC);
        topic.partitions().add(new TxnOffsetCommitRequestData.TxnOffsetCommitRequestPartition().setCommittedOffset(5));
        TxnOffsetCommitRequestData request = new TxnOffsetCommitRequestData()
                .setTransactionalId(name)
                .setGroupId(name)
                .setProducerId(producer.producerId())
                .setProducerEpoch(producer.producerEpoch())
                .setTopics(List.of(topic));
        TxnOffsetCommitResponseData answer = client.ask(request, version, TxnOffsetCommitResponseData.class);
        return Errors.forCode(answer.topics().get(0).partitions().get(0).errorCode());
    }

    private long committed(String group, int version) {
        OffsetFetchRequestData request = new OffsetFetchRequestData();
        if (version < 8) {
            var topic = new OffsetFetchRequestData.OffsetFetchRequestTopic()
                    .setName(TOPIC)
                    .setPartitionIndexes(List.of(0));
            request.setGroupId(group).setTopics(List.of(topic));
        } else {
            var topic = new OffsetFetchRequestData.OffsetFetchRequestTopics()
                    .setName(TOPIC)
                    .setPartitionIndexes(List.of(0));
            request.groups()
                    .add(new OffsetFetchRequestData.OffsetFetchRequestGroup()
                            .setGroupId(group)
                            .setTopics(List.of(topic)));
        }
        OffsetFetchResponseData answer = client.ask(request, Math.max(version, 1), OffsetFetchResponseData.class);
        return version < 8
                ? answer.topics().get(0).partitions().get(0).committedOffset()
                : answer.groups().get(0).topics().get(0).partitions().get(0).committedOffset();
    }

    private DescribeGroupsResponseData.DescribedGroup describe(String group, int version) {
        DescribeGroupsRequestData request = new DescribeGroupsRequestData().setGroups(List.of(group));
        return client.ask(request, Math.min(version, 6), DescribeGroupsResponseData.class)
                .groups()
                .get(0);
    }

    private Errors delete(String group, int version) {
        DeleteGroupsRequestData request = new DeleteGroupsRequestData().setGroupsNames(List.of(group));
        DeleteGroupsResponseData answer = client.ask(request, Math.min(version, 3), DeleteGroupsResponseData.class);
        return Errors.forCode(answer.results().find(group).errorCode());
    }
}
