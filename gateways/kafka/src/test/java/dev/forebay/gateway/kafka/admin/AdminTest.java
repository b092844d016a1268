package dev.forebay.gateway.kafka.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.gateway.kafka.RawClient;
import dev.forebay.gateway.kafka.TestBroker;
import dev.forebay.model.table.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicCollection;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidPartitionsException;
import org.apache.kafka.common.errors.InvalidReplicaAssignmentException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.common.message.AlterConfigsRequestData;
import org.apache.kafka.common.message.AlterConfigsResponseData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdminTest {
    @RegisterExtension
    static final TestBroker BROKER = new TestBroker();

    private final Admin admin = BROKER.admin();

    @Test
    void aTopicIsATableFromItsCreationToItsDeletion() throws Exception {
        BROKER.createTopic("orders.v1", 3);
        Node broker = admin.describeCluster().controller().get();
        assertThat(broker.host() + ":" + broker.port()).isEqualTo(BROKER.bootstrap());
        TopicDescription topic = describe("orders.v1");
        assertThat(topic.partitions())
                .hasSize(3)
                .allMatch(partition -> partition.leader().equals(broker));
        assertThat(BROKER.sql("SELECT count(*) FROM \"orders.v1\"")).containsExactly("0");
        assertThat(admin.describeTopics(TopicCollection.ofTopicIds(List.of(topic.topicId())))
                        .allTopicIds()
                        .get()
                        .values())
                .extracting(TopicDescription::name)
                .containsExactly("orders.v1");
        admin.deleteTopics(TopicCollection.ofTopicIds(List.of(topic.topicId())))
                .all()
                .get();
        assertThat(BROKER.node().catalog().find(TableName.of("orders.v1"))).isEmpty();
        assertRefused(
                admin.deleteTopics(List.of("orders.v1")).all(), UnknownTopicOrPartitionException.class, "orders.v1");
    }

    @Test
    void aDottedNameLiesInItsDatabaseIfThereIsOneAndKeepsItsTable() throws Exception {
        BROKER.createTopic("early.t", 1);
        BROKER.sql("CREATE DATABASE early");
        BROKER.sql("CREATE TABLE early.t (n INT) WITH ('shards' = '2')");
        BROKER.sql("CREATE TABLE \"not a topic\" (n INT)");
        BROKER.createTopic("early.u", 1);
        assertThat(BROKER.node().catalog().find(new TableName("early", "u"))).isPresent();
        assertThat(describe("early.t").partitions()).hasSize(1);
        assertThat(admin.listTopics().names().get())
                .contains("early.t", "early.u")
                .doesNotContain("not a topic");
    }

    @Test
    void aTopicThatCannotBeAsAskedIsRefusedWithTheReason() throws Exception {
        BROKER.createTopic("taken", 1);
        assertNotCreated(topic("taken"), TopicExistsException.class, "already exists");
        assertNotCreated(topic("TAKEN"), InvalidTopicException.class, "differs only in case from 'taken'");
        assertNotCreated(topic("a b"), InvalidTopicException.class, "ASCII letters");
        assertNotCreated(new NewTopic("x", 257, (short) 1), InvalidPartitionsException.class, "1 to 256");
        assertNotCreated(new NewTopic("x", 1, (short) 3), InvalidReplicationFactorException.class, "has 1");
        assertNotCreated(new NewTopic("x", Map.of(0, List.of(1))), InvalidReplicaAssignmentException.class, "by hand");
        for (Map.Entry<String, String> config : Map.of(
                        "retention.bytes", "100",
                        "message.timestamp.type", "LogAppendTime",
                        "remote.storage.enable", "true",
                        "retention.ms", "soon",
                        "max.message.bytes", "16777217",
                        "follower.replication.throttled.replicas", "*",
                        "cleanup.policy", "shred",
                        "segment.bytes", "large",
                        "forebay.shards", "2")
                .entrySet()) {
            assertNotCreated(
                    topic("x").configs(Map.ofEntries(config)), InvalidConfigurationException.class, config.getKey());
        }
        admin.createTopics(List.of(topic("x")), new CreateTopicsOptions().validateOnly(true))
                .all()
                .get();
        assertThat(admin.listTopics().names().get()).doesNotContain("x");
    }

    @Test
    void configsAreTheTablesOptions() throws Exception {
        BROKER.createTopic(
                "tuned", 1, Map.of("retention.ms", "3600000", "segment.bytes", "1024", "forebay.flush.interval", "5s"));
        assertThat(options("tuned")).containsEntry("changelog.retention", "1h").containsEntry("flush.interval", "5s");
        alter("tuned", op("cleanup.policy", "compact", OpType.APPEND), op("segment.bytes", null, OpType.DELETE))
                .get();
        assertRefused(
                alter("tuned", op("retention.ms", "5", OpType.SET), op("forebay.ttl", "1d", OpType.SET)),
                InvalidConfigurationException.class,
                "'ttl' needs a partition column");
        assertThat(configsSet("tuned"))
                .isEqualTo(Map.of(
                        "retention.ms", "3600000", "cleanup.policy", "compact,delete", "forebay.flush.interval", "5s"));

        AlterConfigsRequestData.AlterConfigsResource whole = new AlterConfigsRequestData.AlterConfigsResource()
                .setResourceType(ConfigResource.Type.TOPIC.id())
                .setResourceName("tuned");
        whole.configs()
                .add(new AlterConfigsRequestData.AlterableConfig()
                        .setName("retention.ms")
                        .setValue("-1"));
        AlterConfigsRequestData older = new AlterConfigsRequestData();
        older.resources().add(whole);
        try (RawClient client = new RawClient(BROKER.port())) {
            client.ask(older, 0, AlterConfigsResponseData.class);
        }
        assertThat(configsSet("tuned")).isEqualTo(Map.of("retention.ms", "-1", "forebay.flush.interval", "5s"));
    }

    @Test
    void aTopicTakesNoBatchPastItsMaxMessageBytes() throws Exception {
        BROKER.createTopic("small", 1, Map.of("max.message.bytes", "1000"));

        try (Producer<byte[], byte[]> producer = BROKER.clients().producer(Map.of())) {
            assertRefused(
                    producer.send(new ProducerRecord<>("small", new byte[1000])),
                    RecordTooLargeException.class,
                    "the max.message.bytes of topic small is 1000");
            alter("small", op("max.message.bytes", null, OpType.DELETE)).get();
            assertThat(producer.send(new ProducerRecord<>("small", new byte[1000]))
                            .get()
                            .offset())
                    .isZero();
        }
    }

    @Test
    void aCompactionLagIsTakenOnlyWhereTheRetentionKeepsIt() {
        BROKER.createTopic("lagging", 1, Map.of("cleanup.policy", "compact", "min.compaction.lag.ms", "60000"));

        assertRefused(
                alter("lagging", op("retention.ms", "59999", OpType.SET)),
                InvalidConfigurationException.class,
                "Raise it to the 'min.compaction.lag.ms' of 60000");
    }

    @ParameterizedTest
    @CsvSource({
        "0, 0d",
        "1500, 1500ms",
        "604800000, 7d",
        "2592000001, 2592001s",
        "-1, 36500d",
        "9223372036854775807, 36500d"
    })
    void aRetentionIsNeverShortened(String millis, String option) {
        Map<String, String> options = new HashMap<>();
        TopicConfigs.set(options, "retention.ms", millis, true);
        assertThat(options).isEqualTo(Map.of("changelog.retention", option));
    }

    @Test
    void onlyARawTopicGainsPartitions() throws Exception {
        BROKER.createTopic("growing", 2);
        BROKER.sql("CREATE TABLE fixed (k INT PRIMARY KEY)");
        grow("growing", 3).get();
        assertThat(describe("growing").partitions()).hasSize(3);
        assertThat(BROKER.clients().readAll("growing")).isEmpty();
        assertRefused(grow("growing", 3), InvalidPartitionsException.class, "has 3 partitions already");
        assertRefused(grow("fixed", 8), InvalidPartitionsException.class, "only a raw topic");
    }

    @Test
    void aClientThatMayCreateATopicDoesSoByNamingIt() {
        try (Consumer<?, ?> may = BROKER.clients().consumer(Map.of());
                Consumer<?, ?> mayNot = BROKER.clients().consumer(Map.of("allow.auto.create.topics", false))) {
            assertThat(mayNot.partitionsFor("named")).isEmpty();
            assertThat(may.partitionsFor("named")).hasSize(1);
        }
        assertThat(BROKER.node().catalog().table(TableName.of("named")).isRawTopic())
                .isTrue();
    }

    @Test
    void aClientThatAsksWhatItMayDoIsTold() throws Exception {
        BROKER.createTopic("open", 1);

        assertThat(admin.describeTopics(List.of("open"), new DescribeTopicsOptions().includeAuthorizedOperations(true))
                        .allTopicNames()
                        .get()
                        .get("open")
                        .authorizedOperations())
                .contains(AclOperation.READ, AclOperation.WRITE, AclOperation.DELETE);
        assertThat(admin.describeCluster(new DescribeClusterOptions().includeAuthorizedOperations(true))
                        .authorizedOperations()
                        .get())
                .contains(AclOperation.CREATE);
    }

    @Test
    void theClientItselfRefusesWhatIsNotAdvertised() {
        assertRefused(
                admin.describeLogDirs(List.of(1)).allDescriptions(),
                UnsupportedVersionException.class,
                "DESCRIBE_LOG_DIRS");
    }

    private TopicDescription describe(String topic) throws Exception {
        return admin.describeTopics(List.of(topic)).allTopicNames().get().get(topic);
    }

    private KafkaFuture<Void> grow(String topic, int partitions) {
        return admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(partitions)))
                .all();
    }

    private KafkaFuture<Void> alter(String topic, AlterConfigOp... operations) {
        return admin.incrementalAlterConfigs(Map.of(resource(topic), List.of(operations)))
                .all();
    }

    private Map<String, String> configsSet(String topic) throws Exception {
        return admin.describeConfigs(List.of(resource(topic))).all().get().get(resource(topic)).entries().stream()
                .filter(entry -> !entry.isDefault())
                .collect(Collectors.toMap(ConfigEntry::name, ConfigEntry::value));
    }

    private void assertNotCreated(NewTopic topic, Class<?> error, String reason) {
        assertRefused(admin.createTopics(List.of(topic)).all(), error, reason);
    }

    private static void assertRefused(Future<?> call, Class<?> error, String reason) {
        assertThatThrownBy(call::get)
                .isInstanceOf(ExecutionException.class)
                .cause()
                .isInstanceOf(error)
                .hasMessageContaining(reason);
    }

    private static Map<String, String> options(String table) {
        return BROKER.node().catalog().table(TableName.of(table)).options().given();
    }

    private static NewTopic topic(String name) {
        return new NewTopic(name, 1, (short) 1);
    }

    private static ConfigResource resource(String topic) {
        return new ConfigResource(ConfigResource.Type.TOPIC, topic);
    }

    private static AlterConfigOp op(String name, String value, OpType type) {
        return new AlterConfigOp(new ConfigEntry(name, value), type);
    }
}
