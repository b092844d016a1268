package dev.forebay.bench.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.bench.measure.Settings;
import dev.forebay.bench.measure.Usage;
import dev.forebay.client.ForebayClient;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** A real {@code bin/forebay server} on free loopback ports. */
public final class ServerProcess implements Launched {
    public static final int PORTS = 10;

    public static final String HOST = "127.0.0.1";

    /** Long enough for the launcher to build the server first. */
    private static final Duration READY_LIMIT = Duration.ofMinutes(10);

    private final String address;
    private final String url;
    private final ProcessBuilder builder;
    private final Path output;
    private Process process;
    private long launchedAt;
    private long readyNanos;

    /** Returns once the server answers that it is ready. */
    public ServerProcess(Settings settings, Path data, String... options) throws IOException, InterruptedException {
        this(settings, data, freePorts(1), List.of(options));
        awaitReady();
    }

    /** Returns at once, since a node of a cluster is not ready before the others have started. */
    public ServerProcess(Settings settings, Path data, int port, List<String> options) throws IOException {
        address = addressOf(port);
        url = "http://" + address;
        List<String> command = new ArrayList<>(List.of(
                settings.home().resolve("bin/forebay").toString(),
                "server",
                "--data",
                data.toString(),
                "--port",
                Integer.toString(port)));
        command.addAll(options);
        output = data.resolveSibling(data.getFileName() + ".log");
        builder = new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output.toFile());
        builder.environment().put("FOREBAY_JAVA_OPTS", System.getenv().getOrDefault("FOREBAY_SERVER_JAVA_OPTS", ""));
        launch();
    }

    public static String addressOf(int port) {
        return HOST + ":" + port;
    }

    /** Starts it again after a {@link #kill}. */
    public void launch() throws IOException {
        launchedAt = System.nanoTime();
        process = builder.start();
    }

    public void awaitReady() throws IOException, InterruptedException {
        while (!isReady()) {
            if (process.waitFor(20, TimeUnit.MILLISECONDS) || System.nanoTime() - launchedAt > READY_LIMIT.toNanos()) {
                kill();
                throw new IllegalStateException("The server did not start:\n" + Output.tail(output));
            }
        }
        readyNanos = System.nanoTime() - launchedAt;
    }

    public String address() {
        return address;
    }

    public long pid() {
        return process.pid();
    }

    public String url() {
        return url;
    }

    public ForebayClient connect() {
        return ForebayClient.connect(url);
    }

    /** Runs {@code forebay load} against it. */
    public void load(String table, Path file) throws IOException, InterruptedException {
        command("load", table, file.toString(), "--url", url);
    }

    /** Runs a command of its launcher to the end. */
    public void command(String name, String... arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(builder.command().get(0), name));
        command.addAll(List.of(arguments));
        new PeerProcess(new ProcessBuilder(command), output.resolveSibling(name + ".log")).awaitSuccess();
    }

    /** The sum of a metric's series. */
    public double metric(String name) throws IOException {
        return request("GET", "/metrics")
                .lines()
                .filter(line -> line.startsWith(name + " ") || line.startsWith(name + "{"))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                .reduce(Double::sum)
                .orElseThrow(() -> new IllegalStateException("The server has no metric " + name));
    }

    /** Sends a request with no body, and gives the answer. */
    public String request(String method, String path) throws IOException {
        HttpURLConnection call =
                (HttpURLConnection) URI.create(url + path).toURL().openConnection(Proxy.NO_PROXY);
        call.setRequestMethod(method);
        boolean refused = call.getResponseCode() != HttpURLConnection.HTTP_OK;
        try (InputStream body = refused ? call.getErrorStream() : call.getInputStream()) {
            String answer = body == null ? "" : new String(body.readAllBytes(), UTF_8);
            if (refused) {
                throw new IOException(method + " " + path + " was refused: " + answer);
            }
            return answer;
        }
    }

    /** From the launch of the script to the first answer that it is ready. */
    public long readyNanos() {
        return readyNanos;
    }

    @Override
    public long launchedAt() {
        return launchedAt;
    }

    /** The launcher replaces itself with the JVM, so this is the server's own process. */
    @Override
    public Usage usage() {
        return Usage.sinceLaunch("server", process.toHandle());
    }

    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    /** Lets the server stop by itself first, so that a profiler can write its recording. */
    @Override
    public void close() {
        process.destroy();
        process.onExit().completeOnTimeout(process, 1, TimeUnit.MINUTES).join();
        kill();
    }

    private boolean isReady() throws IOException {
        HttpURLConnection status =
                (HttpURLConnection) URI.create(url + "/v1/status").toURL().openConnection(Proxy.NO_PROXY);
        status.setReadTimeout(10_000);
        try {
            return status.getResponseCode() == HttpURLConnection.HTTP_OK;
        } catch (IOException notListeningYet) {
            return false;
        } finally {
            status.disconnect();
        }
    }

    /** The first port of so many nodes in a row, below the range from which the system gives ports to outgoing connections. */
    public static int freePorts(int nodes) throws IOException {
        for (int attempt = 1; ; attempt++) {
            int first = ThreadLocalRandom.current().nextInt(20_000, 30_000);
            try {
                for (int port = first; port < first + nodes * PORTS; port++) {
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
