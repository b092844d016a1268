package dev.forebay.gateway.flight;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.forebay.client.ForebayClient;
import dev.forebay.client.Row;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.node.Node;
import dev.forebay.node.NodeSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A real node behind a gateway, and a client. Each test must leave no Arrow memory with the client or the gateway. */
final class TestServer implements BeforeAllCallback, AfterEachCallback, AfterAllCallback {
    static final String HOST = "127.0.0.1";
    static final Duration PATIENCE = Duration.ofSeconds(60);

    private Path data;
    private Node node;
    private FlightGateway gateway;
    private ForebayClient client;
    private int port;

    @Override
    public void beforeAll(ExtensionContext context) throws IOException {
        data = Files.createTempDirectory("forebay-flight");
        start();
        client = ForebayClient.connect(url());
    }

    @Override
    public void afterEach(ExtensionContext context) {
        if (node == null) {
            start();
        }
        awaitTrue(() -> client.allocator().getAllocatedMemory() == 0);
        awaitTrue(() -> gatewayBytes() == 0);
    }

    @Override
    public void afterAll(ExtensionContext context) throws IOException {
        client.close();
        stop();
        try (Stream<Path> paths = Files.walk(data)) {
            paths.sorted(Comparator.reverseOrder())
                    .forEach(path -> path.toFile().delete());
        }
    }

    /** On the same port each time. */
    void start() {
        node = Node.open(NodeSettings.in(data));
        gateway = FlightGateway.start(node, HOST, port);
        port = gateway.port();
    }

    void stop() {
        gateway.close();
        node.close();
        node = null;
    }

    void restart() {
        stop();
        start();
    }

    Node node() {
        return node;
    }

    Path warehouse() {
        return data.resolve("warehouse");
    }

    ForebayClient client() {
        return client;
    }

    int port() {
        return port;
    }

    String url() {
        return "http://" + HOST + ":" + (port - 1);
    }

    List<List<Object>> rows(String query) {
        return client.query(query).toList().stream().map(Row::values).toList();
    }

    long count(String table) {
        return (Long) rows("SELECT count(*) FROM " + table).get(0).get(0);
    }

    static void awaitTrue(Callable<Boolean> condition) {
        await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .until(condition);
    }

    static AbstractThrowableAssert<?, ForebayException> assertFails(
            ErrorCode code, ThrowableAssert.ThrowingCallable call) {
        Throwable thrown = catchThrowable(call);
        assertThat(thrown).isNotNull();
        ForebayException error = ForebayException.from(thrown);
        assertThat(error.code()).as(error.getMessage()).isEqualTo(code);
        return assertThat(error);
    }

    private long gatewayBytes() {
        return node.allocator().getChildAllocators().stream()
                .filter(child -> child.getName().equals("flight"))
                .mapToLong(BufferAllocator::getAllocatedMemory)
                .sum();
    }
}
