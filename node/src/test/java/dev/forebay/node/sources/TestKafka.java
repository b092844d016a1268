package dev.forebay.node.sources;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** A stock Kafka broker in a process of its own, on loopback. All tests that ask {@link Shared} for one get the same. */
final class TestKafka implements AutoCloseable {
    static final String PASSWORD = "s3cr\"et";

    private final Path folder = Files.createTempDirectory("forebay-kafka");
    private final List<String> addresses = freeAddresses(3);
    private final Process process;
    private final Admin admin;
    private final KafkaProducer<byte[], byte[]> producer;

    static final class Shared implements ParameterResolver {
        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            return parameter.getParameter().getType() == TestKafka.class;
        }

        @Override
        public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
            return context.getRoot().getStore(ExtensionContext.Namespace.GLOBAL).getOrComputeIfAbsent(TestKafka.class);
        }
    }

    TestKafka() throws IOException, InterruptedException {
        String config = configure().toString();
        Process keys = start(
                "keytool",
                "-genkeypair",
                "-keyalg",
                "EC",
                "-alias",
                "broker",
                "-dname",
                "CN=broker",
                "-ext",
                "san=ip:127.0.0.1",
                "-keystore",
                folder.resolve("broker.p12").toString(),
                "-storepass",
                "changeit");
        Process format =
                java("kafka.tools.StorageTool", "format", "--cluster-id=" + Uuid.randomUuid(), "--config=" + config);
        assertThat(keys.waitFor() + format.waitFor()).as(this::log).isZero();
        process = java("kafka.Kafka", config);
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
        admin = Admin.create(Map.of("bootstrap.servers", address(), "enable.metrics.push", "false"));
        producer = producer(Map.of());
    }

    String address() {
        return addresses.get(0);
    }

    /** It needs TLS, and the user {@code reader}. */
    String guardedAddress() {
        return addresses.get(1);
    }

    String certificate() throws IOException, GeneralSecurityException {
        byte[] encoded = KeyStore.getInstance(folder.resolve("broker.p12").toFile(), "changeit".toCharArray())
                .getCertificate("broker")
                .getEncoded();
        return "-----BEGIN CERTIFICATE-----\n" + Base64.getMimeEncoder().encodeToString(encoded)
                + "\n-----END CERTIFICATE-----";
    }

    void create(String topic, int partitions) {
        // One of the same name may still be on its way out.
        eventually(() -> admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1)))
                .all()
                .get());
        awaitLeader(topic, partitions - 1);
    }

    void grow(String topic, int partitions) {
        eventually(() -> admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(partitions)))
                .all()
                .get());
        awaitLeader(topic, partitions - 1);
    }

    void delete(String topic) {
        eventually(() -> admin.deleteTopics(List.of(topic)).all().get());
        eventually(() -> assertThat(topics()).doesNotContain(topic));
    }

    void expire(String topic, long before) {
        eventually(() -> admin.deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(before)))
                .all()
                .get());
    }

    Set<String> topics() {
        return admin.listTopics()
                .names()
                .toCompletionStage()
                .toCompletableFuture()
                .join();
    }

    /** To partition 0, with no keys. A single quote stands for a double one. */
    void send(String topic, String... values) {
        sendAll(Arrays.stream(values).map(value -> record(topic, null, value)).toList());
    }

    void sendAll(List<ProducerRecord<byte[], byte[]>> records) {
        sendAll(producer, records);
    }

    static void sendAll(KafkaProducer<byte[], byte[]> producer, List<ProducerRecord<byte[], byte[]>> records) {
        List<? extends Future<?>> sent = records.stream().map(producer::send).toList();
        producer.flush();
        assertThat(sent).allSatisfy(Future::get);
    }

    static ProducerRecord<byte[], byte[]> record(String topic, String key, String value) {
        return new ProducerRecord<>(topic, 0, json(key), json(value));
    }

    static byte[] json(String text) {
        return text == null ? null : text.replace('\'', '"').getBytes(UTF_8);
    }

    KafkaProducer<byte[], byte[]> producer(Map<String, Object> more) {
        Map<String, Object> settings = new HashMap<>(more);
        settings.putAll(Map.of(
                "bootstrap.servers",
                address(),
                "enable.metrics.push",
                "false",
                "max.request.size",
                16 << 20,
                "retry.backoff.ms",
                20));
        return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    }

    @Override
    public void close() throws IOException {
        producer.close(Duration.ZERO);
        admin.close(Duration.ZERO);
        process.destroyForcibly().onExit().join();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }

    private void awaitLeader(String topic, int partition) {
        eventually(() -> admin.listOffsets(Map.of(new TopicPartition(topic, partition), OffsetSpec.latest()))
                .all()
                .get());
    }

    private void eventually(org.awaitility.core.ThrowingRunnable step) {
        await().atMost(Duration.ofMinutes(2))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .failFast(() -> assertThat(process.isAlive()).as(this::log).isTrue())
                .ignoreExceptions()
                .untilAsserted(step);
    }

    private Path configure() throws IOException {
        Properties config = new Properties();
        config.putAll(Map.of(
                "process.roles", "broker,controller",
                "node.id", "1",
                "controller.quorum.voters", "1@" + addresses.get(2),
                "controller.listener.names", "CONTROLLER",
                "listeners", "PLAINTEXT://%s,SASL_SSL://%s,CONTROLLER://%s".formatted(addresses.toArray()),
                "listener.security.protocol.map", "PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT",
                "log.dirs", folder.resolve("logs").toString(),
                "log.cleaner.dedupe.buffer.size", "4000000",
                "log.retention.ms", "-1",
                "message.max.bytes", "16000000"));
        config.putAll(Map.of(
                "transaction.state.log.replication.factor",
                "1",
                "transaction.state.log.min.isr",
                "1",
                "transaction.state.log.num.partitions",
                "1",
                "ssl.keystore.location",
                folder.resolve("broker.p12").toString(),
                "ssl.keystore.password",
                "changeit",
                "sasl.enabled.mechanisms",
                "PLAIN",
                "listener.name.sasl_ssl.plain.sasl.jaas.config",
                "org.apache.kafka.common.security.plain.PlainLoginModule required user_reader='%s';"
                        .formatted(PASSWORD)));
        Path file = folder.resolve("server.properties");
        try (OutputStream out = Files.newOutputStream(file)) {
            config.store(out, null);
        }
        return file;
    }

    private Process java(String... arguments) throws IOException {
        String classPath =
                Files.readString(Path.of(System.getProperty("forebay.root"), "stock-kafka/target/classpath"));
        return start(
                "java",
                Stream.concat(
                                Stream.of("-Xmx400m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", classPath),
                                Stream.of(arguments))
                        .toArray(String[]::new));
    }

    private Process start(String tool, String... arguments) throws IOException {
        String program = Path.of(System.getProperty("java.home"), "bin", tool).toString();
        return new ProcessBuilder(
                        Stream.concat(Stream.of(program), Stream.of(arguments)).toList())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(
                        folder.resolve("kafka.log").toFile()))
                .start();
    }

    private String log() {
        try {
            return Files.readString(folder.resolve("kafka.log"));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static List<String> freeAddresses(int count) throws IOException {
        List<String> found = new ArrayList<>();
        if (count > 0) {
            // It is held until the others are found, so that they differ.
            try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                found.add("127.0.0.1:" + socket.getLocalPort());
                found.addAll(freeAddresses(count - 1));
            }
        }
        return found;
    }
}
