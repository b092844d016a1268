package dev.forebay.gateway.kafka;

import static org.awaitility.Awaitility.await;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.batch.JsonRows;
import dev.forebay.model.service.Cancellation;
import dev.forebay.node.Node;
import dev.forebay.node.NodeSettings;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A real node behind a gateway, for one class of tests. Each test must leave no Arrow memory with the gateway. */
public final class TestBroker implements BeforeAllCallback, AfterEachCallback, AfterAllCallback {
    public static final String HOST = "127.0.0.1";
    public static final Duration PATIENCE = Duration.ofSeconds(90);

    private final KafkaSettings settings;
    private Path data;
    private Node node;
    private KafkaGateway gateway;
    private Admin admin;
    private int port;

    public TestBroker() {
        this(KafkaSettings.defaults());
    }

    public TestBroker(KafkaSettings settings) {
        this.settings = settings;
    }

    @Override
    public void beforeAll(ExtensionContext context) throws IOException {
        data = Files.createTempDirectory("forebay-kafka");
        start();
        admin = clients().admin();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        if (node == null) {
            start();
        }
        awaitTrue(() -> gatewayBytes() == 0);
    }

    @Override
    public void afterAll(ExtensionContext context) throws IOException {
        admin.close(Duration.ZERO);
        stop();
        try (Stream<Path> paths = Files.walk(data)) {
            paths.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
        }
    }

    /** On the same port each time. */
    public void start() {
        node = Node.open(NodeSettings.in(data));
        gateway = KafkaGateway.start(node, HOST, port, settings);
        port = gateway.port();
    }

    public void stop() {
        gateway.close();
        node.close();
        node = null;
    }

    public void restart() {
        stop();
        start();
    }

    public Node node() {
        return node;
    }

    public int port() {
        return port;
    }

    public String bootstrap() {
        return HOST + ":" + port;
    }

    public Clients clients() {
        return new Clients(bootstrap());
    }

    /** Shared; do not close it. */
    public Admin admin() {
        return admin;
    }

    public void createTopic(String name, int partitions, Map<String, String> configs) {
        admin.createTopics(List.of(new NewTopic(name, partitions, (short) 1).configs(configs)))
                .all()
                .toCompletionStage()
                .toCompletableFuture()
                .join();
    }

    public void createTopic(String name, int partitions) {
        createTopic(name, partitions, Map.of());
    }

    /** Each row of the result as its values with bars between them. */
    public List<String> sql(String statement) {
        return sql(node, statement);
    }

    public static List<String> sql(Node node, String statement) {
        List<String> lines = new ArrayList<>();
        try (BatchStream result = node.statements().execute(statement, new Cancellation())) {
            JsonRows rows = new JsonRows(result.batch());
            while (result.next()) {
                for (int row = 0; row < result.batch().getRowCount(); row++) {
                    int at = row;
                    lines.add(
                            IntStream.range(0, result.batch().getFieldVectors().size())
                                    .mapToObj(column -> Objects.requireNonNullElse(rows.text(column, at), "NULL"))
                                    .collect(Collectors.joining("|")));
                }
            }
        }
        return lines;
    }

    public long gatewayBytes() {
        return node.allocator().getChildAllocators().stream()
                .filter(child -> child.getName().equals("kafka"))
                .mapToLong(BufferAllocator::getAllocatedMemory)
                .sum();
    }

    public static void awaitTrue(Callable<Boolean> condition) {
        await().atMost(PATIENCE)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .until(condition);
    }
}
