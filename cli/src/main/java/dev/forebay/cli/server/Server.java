package dev.forebay.cli.server;

import dev.forebay.gateway.flight.FlightGateway;
import dev.forebay.gateway.http.HttpGateway;
import dev.forebay.node.Node;
import dev.forebay.node.NodeSettings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;

/** A node with its gateways. */
public final class Server implements AutoCloseable {
    public static final String LOOPBACK = "127.0.0.1";
    public static final int DEFAULT_PORT = 7400;

    private final Deque<Runnable> closers = new ArrayDeque<>();
    private String url = "";

    private Server() {}

    /** Returns once it serves. HTTP answers 503 while the node recovers. */
    public static Server start(NodeSettings settings, String host, int port) {
        return assemble(server -> {
            HttpGateway http = HttpGateway.start(host, port);
            server.closers.push(http::close);
            Node node = server.openNode(settings, host, port + 1).node();
            http.serve(node);
            server.closers.push(http::close);
            server.url = "http://%s:%d".formatted(host.contains(":") ? "[" + host + "]" : host, port);
        });
    }

    /** A node for this process's own client: no HTTP, and Flight on any free loopback port. */
    public static Server startEmbedded(NodeSettings settings) {
        return assemble(server -> server.url = "grpc://%s:%d"
                .formatted(LOOPBACK, server.openNode(settings, LOOPBACK, 0).flightPort()));
    }

    /** A loopback port that is free just now, as is the one after it. */
    public static int freePort() throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        for (int attempt = 1; ; attempt++) {
            try (ServerSocket second = new ServerSocket(0, 1, loopback);
                    ServerSocket first = new ServerSocket(second.getLocalPort() - 1, 1, loopback)) {
                return first.getLocalPort();
            } catch (IOException taken) {
                if (attempt == 100) {
                    throw taken;
                }
            }
        }
    }

    /** What a client connects to. */
    public String url() {
        return url;
    }

    /** Stops the gateways first, so that no request meets a closed node. */
    @Override
    public void close() {
        Runnable next = closers.poll();
        if (next != null) {
            try {
                next.run();
            } finally {
                close();
            }
        }
    }

    private record Opened(Node node, int flightPort) {}

    private Opened openNode(NodeSettings settings, String host, int flightPort) {
        Node node = Node.open(settings);
        closers.push(node::close);
        FlightGateway flight = FlightGateway.start(node, host, flightPort);
        closers.push(flight::close);
        return new Opened(node, flight.port());
    }

    private static Server assemble(Consumer<Server> steps) {
        Server server = new Server();
        try {
            steps.accept(server);
            return server;
        } catch (RuntimeException failure) {
            server.close();
            throw failure;
        }
    }
}
