package dev.forebay.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** The {@code redis-server} on the path, on loopback, with nothing kept on disk. */
final class RedisProcess implements AutoCloseable {
    private static final Duration READY_LIMIT = Duration.ofMinutes(1);

    private final int port = ServerProcess.freePorts(1);
    private final Process process;

    /** Returns once it answers. */
    RedisProcess(Path folder) throws IOException, InterruptedException {
        Path log = Files.createDirectories(folder).resolve("redis.log");
        process = new ProcessBuilder(
                        "redis-server", "--bind", ServerProcess.HOST, "--port", Integer.toString(port), "--save", "")
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        long began = System.nanoTime();
        while (!Files.readString(log).contains("Ready to accept connections")) {
            if (process.waitFor(20, TimeUnit.MILLISECONDS) || System.nanoTime() - began > READY_LIMIT.toNanos()) {
                close();
                throw new IllegalStateException("Redis did not start:\n" + TrialRunner.tail(log));
            }
        }
    }

    int port() {
        return port;
    }

    Usage usage() {
        return Usage.sinceLaunch("server", process.toHandle());
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
