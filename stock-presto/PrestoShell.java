import static java.nio.charset.StandardCharsets.UTF_8;

import com.facebook.drift.transport.netty.server.DriftNettyServerConfig;
import com.facebook.drift.transport.netty.server.DriftNettyServerTransport;
import com.facebook.drift.transport.server.ServerMethodInvoker;
import com.facebook.drift.transport.server.ServerTransportFactory;
import com.facebook.presto.server.PrestoServer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.inject.Module;
import com.google.inject.matcher.Matchers;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TimeZone;

/**
 * Starts a Presto server on loopback, with the jar of the first argument in its plugin folder and a catalog
 * {@code forebay} at the URL of the second. Then takes a JSON object with {@code sql} on each line, and answers each with
 * a line of JSON. It ends with its input. It keeps its files in the working directory.
 */
public final class PrestoShell {
    private final ObjectMapper json = new ObjectMapper();
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Map<String, String> sessionProperties = new HashMap<>();
    private final URI address;

    private PrestoShell(URI address) {
        this.address = address;
    }

    public static void main(String[] arguments) throws Exception {
        PrintStream replies = new PrintStream(System.out, true, UTF_8);
        System.setOut(System.err);
        PrestoShell shell = new PrestoShell(configure(Path.of(arguments[0]), arguments[1]));
        new LoopbackServer().run();
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            String sql = shell.json.readTree(line).get("sql").asText();
            replies.println(shell.json.writeValueAsString(shell.executeOnceAnnounced(sql)));
        }
        Runtime.getRuntime().halt(0);
    }

    private static URI configure(Path pluginJar, String url) throws IOException {
        Path link = Files.createDirectories(Path.of("plugin/forebay")).resolve("forebay-presto.jar");
        Files.deleteIfExists(link);
        Files.createSymbolicLink(link, pluginJar.toAbsolutePath());
        Files.writeString(
                Files.createDirectories(Path.of("etc/catalog")).resolve("forebay.properties"),
                "connector.name=forebay\nforebay.url=" + url + "\n");
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        System.setProperty("http-server.http.port", "" + port);
        System.setProperty("discovery.uri", "http://127.0.0.1:" + port);
        // Presto takes this to mean that a JMX agent runs, and so does not open one on every interface.
        System.setProperty("com.sun.management.jmxremote.port", "" + port);
        return URI.create("http://127.0.0.1:" + port);
    }

    /** A new server takes some seconds to find its own catalogs through discovery, and has no node for them till then. */
    private Map<String, Object> executeOnceAnnounced(String sql) throws IOException, InterruptedException {
        Map<String, Object> reply = execute(sql);
        for (int tries = 0;
                tries < 120 && String.valueOf(reply.get("error")).startsWith("NO_NODES_AVAILABLE");
                tries++) {
            Thread.sleep(500);
            reply = execute(sql);
        }
        return reply;
    }

    private Map<String, Object> execute(String sql) throws IOException, InterruptedException {
        HttpRequest.Builder request = HttpRequest.newBuilder(address.resolve("/v1/statement"))
                .header("X-Presto-User", "shell")
                .header("X-Presto-Catalog", "forebay")
                .header("X-Presto-Schema", "default")
                .header("X-Presto-Time-Zone", TimeZone.getDefault().getID())
                .POST(HttpRequest.BodyPublishers.ofString(sql, UTF_8));
        sessionProperties.values().forEach(property -> request.header("X-Presto-Session", property));
        List<String> rows = new ArrayList<>();
        JsonNode answer = send(request);
        while (true) {
            for (JsonNode row : answer.path("data")) {
                StringJoiner values = new StringJoiner("|");
                row.forEach(value -> values.add(value.isContainerNode() ? value.toString() : value.asText()));
                rows.add(values.toString());
            }
            if (answer.has("error")) {
                System.err.println(answer.get("error").path("failureInfo"));
                return Map.of(
                        "error",
                        answer.at("/error/errorName").asText() + ": "
                                + answer.at("/error/message").asText());
            }
            if (!answer.has("nextUri")) {
                return Map.of("rows", rows);
            }
            answer =
                    send(HttpRequest.newBuilder(URI.create(answer.get("nextUri").asText())));
        }
    }

    private JsonNode send(HttpRequest.Builder request) throws IOException, InterruptedException {
        HttpResponse<String> response = http.send(request.build(), HttpResponse.BodyHandlers.ofString(UTF_8));
        if (response.statusCode() != 200) {
            throw new IOException("Presto answered " + response.statusCode() + ": " + response.body());
        }
        response.headers()
                .allValues("X-Presto-Set-Session")
                .forEach(property -> sessionProperties.put(property.split("=")[0], property));
        response.headers().allValues("X-Presto-Clear-Session").forEach(sessionProperties::remove);
        return json.readTree(response.body());
    }

    /** Presto's Thrift server has no setting for its address, and nothing uses it, so it is left unopened. */
    private static final class LoopbackServer extends PrestoServer {
        @Override
        protected Iterable<? extends Module> getAdditionalModules() {
            Module noThriftPort = binder -> binder.bindInterceptor(
                    Matchers.subclassesOf(ServerTransportFactory.class),
                    Matchers.any(),
                    call -> call.getMethod().getName().equals("createServerTransport")
                            ? new UnopenedTransport((ServerMethodInvoker) call.getArguments()[0])
                            : call.proceed());
            return List.of(noThriftPort);
        }
    }

    private static final class UnopenedTransport extends DriftNettyServerTransport {
        UnopenedTransport(ServerMethodInvoker invoker) {
            super(invoker, new DriftNettyServerConfig().setIoThreadCount(1).setWorkerThreadCount(1));
        }

        @Override
        public void start() {}

        @Override
        public int getPort() {
            return 0;
        }

        @Override
        public void shutdown() {}
    }
}
