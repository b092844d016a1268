package dev.forebay.bench;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.Uuid;

/** A stock Kafka broker that is its own controller, with the heap and collector of its start script, on loopback. */
final class KafkaProcess implements AutoCloseable {
    private final String bootstrap;
    private final Process process;

    /** Returns before it listens; clients wait for it. */
    KafkaProcess(Settings settings, Path folder) throws IOException, InterruptedException {
        Files.createDirectories(folder);
        Path log = folder.resolve("kafka.log");
        String classPath = Checkout.classPathOf("stock-kafka", settings, log);
        int port = ServerProcess.freePorts(1);
        bootstrap = ServerProcess.addressOf(port);
        String config = configure(folder, ServerProcess.addressOf(port + 1)).toString();
        Process format = java(
                classPath,
                log,
                "kafka.tools.StorageTool",
                "format",
                "--cluster-id=" + Uuid.randomUuid(),
                "--config=" + config);
        if (format.waitFor() != 0) {
            throw new IllegalStateException("Kafka could not format its folder:\n" + TrialRunner.tail(log));
        }
        process = java(classPath, log, "kafka.Kafka", config);
    }

    String bootstrap() {
        return bootstrap;
    }

    Usage usage() {
        return Usage.sinceLaunch("server", process.toHandle());
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    private Path configure(Path folder, String controller) throws IOException {
        Properties config = new Properties();
        config.putAll(Map.of(
                "process.roles",
                "broker,controller",
                "node.id",
                "1",
                "controller.quorum.voters",
                "1@" + controller,
                "controller.listener.names",
                "CONTROLLER",
                "listeners",
                "PLAINTEXT://" + bootstrap + ",CONTROLLER://" + controller,
                "log.dirs",
                folder.resolve("logs").toString()));
        Path file = folder.resolve("server.properties");
        try (OutputStream out = Files.newOutputStream(file)) {
            config.store(out, null);
        }
        return file;
    }

    private static Process java(String classPath, Path log, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xms1g",
                "-Xmx1g",
                "-XX:+UseG1GC",
                "-XX:MaxGCPauseMillis=20",
                "-XX:InitiatingHeapOccupancyPercent=35",
                "-cp",
                classPath));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
    }
}
