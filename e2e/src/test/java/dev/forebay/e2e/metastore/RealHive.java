package dev.forebay.e2e.metastore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.e2e.harness.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;

/** Hive's own metastore in a process of its own, which takes a while to start listening. */
final class RealHive implements AutoCloseable {
    private static final Path MODULE = Path.of(System.getProperty("forebay.root"), "stock-spark");

    private final int port = ServerProcess.freePorts();
    private final Process process;

    interface Question<T> {
        T ask(ThriftHiveMetastore.Client hive) throws TException;
    }

    RealHive(Path warehouse) throws IOException {
        process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "@" + MODULE.resolve("java.options"),
                        "-cp",
                        Files.readString(MODULE.resolve("target/classpath")),
                        MODULE.resolve("HiveMetastore.java").toString(),
                        Integer.toString(port),
                        warehouse.toString())
                .directory(MODULE.resolve("target").toFile())
                .redirectError(MODULE.resolve("target/hive.log").toFile())
                .start();
    }

    String uri() {
        return "thrift://127.0.0.1:" + port;
    }

    void awaitReady() {
        assertThat(process.inputReader(UTF_8).lines().anyMatch("ready"::equals))
                .as("Hive started; its log is in stock-spark/target")
                .isTrue();
    }

    <T> T ask(Question<T> question) throws TException {
        try (TSocket socket = new TSocket("127.0.0.1", port)) {
            socket.open();
            return question.ask(new ThriftHiveMetastore.Client(new TBinaryProtocol(socket)));
        }
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
