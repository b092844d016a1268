package dev.forebay.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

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
final class ServerProcess implements AutoCloseable {
    private static final String HOST = "127.0.0.1";

    /** Long enough for the launcher to build the server first. */
    private static final Duration READY_LIMIT = Duration.ofMinutes(10);

    private final Process process;
    private final String url;
    private final long readyNanos;

    /** Returns once the server answers that it is ready. */
    ServerProcess(Settings settings, Path data, String... options) throws IOException, InterruptedException {
        int port = freePorts();
        url = "http://" + HOST + ":" + port;
        List<String> command = new ArrayList<>(List.of(
                settings.home().resolve("bin/forebay").toString(),
                "server",
                "--data",
                data.toString(),
                "--port",
                Integer.toString(port)));
        command.addAll(List.of(options));
        Path output = data.resolveSibling(data.getFileName() + ".log");
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output.toFile());
        builder.environment().put("FOREBAY_JAVA_OPTS", System.getenv().getOrDefault("FOREBAY_SERVER_JAVA_OPTS", ""));
        long began = System.nanoTime();
        process = builder.start();
        while (!isReady()) {
            if (process.waitFor(20, TimeUnit.MILLISECONDS) || System.nanoTime() - began > READY_LIMIT.toNanos()) {
                kill();
                throw new IllegalStateException("The server did not start:\n" + TrialRunner.tail(output));
            }
        }
        readyNanos = System.nanoTime() - began;
    }

    ForebayClient connect() {
        return ForebayClient.connect(url);
    }

    /** The sum of a metric's series. */
    double metric(String name) throws IOException {
        try (InputStream text = URI.create(url + "/metrics")
                .toURL()
                .openConnection(Proxy.NO_PROXY)
                .getInputStream()) {
            return new String(text.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> line.startsWith(name + " ") || line.startsWith(name + "{"))
                    .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                    .reduce(Double::sum)
                    .orElseThrow(() -> new IllegalStateException("The server has no metric " + name));
        }
    }

    /** From the launch of the script to the first answer that it is ready. */
    long readyNanos() {
        return readyNanos;
    }

    /** The launcher replaces itself with the JVM, so this is the server's own process. */
    Usage usage() {
        return Usage.sinceLaunch("server", process.toHandle());
    }

    void kill() {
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

    /** The first of two free ports in a row, below the range from which the system gives ports to outgoing connections. */
    private static int freePorts() throws IOException {
        InetAddress host = InetAddress.getLoopbackAddress();
        for (int attempt = 1; ; attempt++) {
            int port = ThreadLocalRandom.current().nextInt(20_000, 30_000);
            try (ServerSocket http = new ServerSocket(port, 1, host);
                    ServerSocket flight = new ServerSocket(port + 1, 1, host)) {
                return Math.min(http.getLocalPort(), flight.getLocalPort());
            } catch (IOException taken) {
                if (attempt == 100) {
                    throw taken;
                }
            }
        }
    }
}
