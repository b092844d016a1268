package dev.forebay.faults.processes;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.NodeAddress;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The processes of a run on loopback, with the network and the warehouse that they share. One node is a plain server. */
public final class Cluster implements AutoCloseable {
    private static final int PORTS_PER_NODE = 10;
    private static final int MASTERS = 3;
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private final List<NodeProcess> nodes = new CopyOnWriteArrayList<>();
    private final Network network;
    private final Warehouse warehouse;
    private final Thread onExit = new Thread(this::killAll);

    /** Returns before the nodes are ready. */
    public Cluster(Path home, Path folder, int size) throws IOException {
        String launcher = home.resolve("bin/forebay").toString();
        build(launcher, folder.resolve("build.log"));
        int firstPort = freePorts(size * PORTS_PER_NODE);

        warehouse = new Warehouse(folder);
        List<NodeAddress> addresses = IntStream.range(0, size)
                .mapToObj(index -> new NodeAddress(Network.NAME, firstPort + index * PORTS_PER_NODE))
                .toList();
        network = new Network(addresses);
        List<String> shared = new ArrayList<>(List.of(launcher, "server", "--memory", "1g"));
        shared.addAll(List.of("--warehouse", warehouse.location().toString()));
        if (size > 1) {
            shared.addAll(List.of("--host", "127.0.0.1", "--advertise", Network.NAME, "--masters"));
            shared.add(addresses.stream().limit(MASTERS).map(String::valueOf).collect(Collectors.joining(",")));
        }
        // Killed JVMs leave their unpacked libraries behind.
        Path temporary = Files.createDirectories(folder.resolve("tmp"));
        Runtime.getRuntime().addShutdownHook(onExit);
        for (int index = 0; index < size; index++) {
            NodeAddress address = addresses.get(index);
            ProcessBuilder launch = new ProcessBuilder(new ArrayList<>(shared));
            launch.command()
                    .addAll(List.of("--data", folder.resolve("node" + index).toString()));
            launch.command().addAll(List.of("--port", Integer.toString(address.port())));
            launch.environment().put("TMPDIR", temporary.toString());
            Path hosts = Files.write(folder.resolve("node" + index + ".hosts"), Network.hostsOf(index));
            // A node lives for a minute or so, in which the optimizing compiler would only take CPU from the others.
            launch.environment().put("FOREBAY_JAVA_OPTS", "-XX:TieredStopAtLevel=1 -Djdk.net.hosts.file=" + hosts);
            nodes.add(new NodeProcess(index, address, launch, folder.resolve("node" + index + ".log")));
        }
    }

    public List<NodeProcess> nodes() {
        return nodes;
    }

    public Network network() {
        return network;
    }

    public Warehouse warehouse() {
        return warehouse;
    }

    /** Throws if a node has ended that nobody killed. */
    public void checkAlive() {
        for (NodeProcess node : nodes) {
            if (!node.isAlive()) {
                throw new IllegalStateException(node + " has ended by itself");
            }
        }
    }

    public void awaitReady(NodeProcess node) {
        Waiting.until(node + " to be ready", () -> {
            checkAlive();
            return node.isReady();
        });
    }

    /** Runs a statement that may be repeated, at one node after another until it succeeds. */
    public void execute(String statement) {
        askAnyNode(statement, http -> http.sql(statement));
    }

    public NodeProcess leadingMaster() {
        return nodeIn("nodes", node -> node.path("leadsMasters").asBoolean(), "address");
    }

    public NodeProcess ownerOf(String table) {
        return nodeIn(
                "groups",
                group -> streamOf(group.path("tables"))
                        .anyMatch(name -> name.asText().equals(table)),
                "owner");
    }

    public void move(String table, NodeProcess target) {
        askAnyNode("a move of " + table + " to " + target, http -> http.move(table, target.address()));
    }

    public void killAll() {
        nodes.forEach(NodeProcess::kill);
    }

    @Override
    public void close() throws IOException {
        killAll();
        network.close();
        Runtime.getRuntime().removeShutdownHook(onExit);
    }

    private <T> T askAnyNode(String what, Function<HttpApi, T> question) {
        AtomicInteger attempts = new AtomicInteger();
        return Waiting.forAnswer(
                what,
                () -> question.apply(
                        nodes.get(attempts.getAndIncrement() % nodes.size()).http(PATIENCE)));
    }

    /** The node that a field names, in the chosen item of one of the status's lists. */
    private NodeProcess nodeIn(String list, Predicate<JsonNode> chosen, String field) {
        return askAnyNode("the " + field + " among the " + list, http -> {
            JsonNode status = http.clusterStatus();
            return streamOf(status.path(list))
                    .filter(chosen)
                    .flatMap(item -> nodes.stream()
                            .filter(node -> node.address()
                                    .toString()
                                    .equals(item.path(field).asText())))
                    .findFirst()
                    .orElseThrow(() -> new ForebayException(ErrorCode.UNAVAILABLE, "The status is " + status));
        });
    }

    private static Stream<JsonNode> streamOf(JsonNode array) {
        return IntStream.range(0, array.size()).mapToObj(array::get);
    }

    /** The launcher builds the server if it must, which takes longer than any node may take to start. */
    private static void build(String launcher, Path log) throws IOException {
        Process build = new ProcessBuilder(launcher, "--help")
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        if (build.onExit().join().exitValue() != 0) {
            throw new IOException("The server could not be built:\n" + Files.readString(log));
        }
    }

    /** The first of {@code count} free ports in a row, below those that the system gives to outgoing connections. */
    private static int freePorts(int count) throws IOException {
        for (int attempt = 1; ; attempt++) {
            int first = ThreadLocalRandom.current().nextInt(1_000, 2_000) * PORTS_PER_NODE;
            try {
                for (int port = first; port < first + count; port++) {
                    new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
                }
                return first;
            } catch (IOException taken) {
                if (attempt == 100) {
                    throw taken;
                }
            }
        }
    }
}
