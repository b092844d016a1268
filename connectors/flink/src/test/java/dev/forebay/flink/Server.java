package dev.forebay.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.forebay.client.ForebayClient;
import dev.forebay.gateway.flight.FlightGateway;
import dev.forebay.node.Node;
import dev.forebay.node.NodeSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** A real node in this process, and a client of it. */
final class Server implements AutoCloseable {
    private final Path data;
    private final ForebayClient client;
    private Node node;
    private FlightGateway gateway;

    Server(Path data) {
        this.data = data;
        start(0);
        client = ForebayClient.connect(url());
    }

    String url() {
        return "grpc://127.0.0.1:" + gateway.port();
    }

    ForebayClient client() {
        return client;
    }

    void run(String... statements) {
        Arrays.stream(statements).forEach(client::execute);
    }

    /** Each row's values, with a bar between them. */
    List<String> rows(String query) {
        return client.query(query).toList().stream()
                .map(row -> row.values().stream().map(String::valueOf).collect(Collectors.joining("|")))
                .toList();
    }

    long count(String table) {
        return Long.parseLong(rows("SELECT count(*) FROM " + table).get(0));
    }

    /** Waits until a query gives these rows, in any order. */
    void awaitRows(String query, String... expected) {
        eventually(() -> assertThat(rows(query)).containsExactlyInAnyOrder(expected));
    }

    static void eventually(Runnable assertion) {
        await().atMost(Duration.ofMinutes(3))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(100))
                .untilAsserted(assertion::run);
    }

    /** On the same port. */
    void restart() {
        int port = gateway.port();
        stop();
        start(port);
    }

    @Override
    public void close() {
        client.close();
        stop();
    }

    private void start(int port) {
        node = Node.open(NodeSettings.in(data));
        gateway = FlightGateway.start(node, "127.0.0.1", port);
    }

    private void stop() {
        gateway.close();
        node.close();
    }
}
