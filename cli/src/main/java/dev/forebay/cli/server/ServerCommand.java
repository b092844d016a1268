package dev.forebay.cli.server;

import dev.forebay.cli.terminal.StopSignals;
import dev.forebay.cli.terminal.UsageException;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.node.NodeSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Runs one node until a signal stops it. */
@Command(name = "server", description = "Run a node.", sortOptions = false)
public final class ServerCommand implements Callable<Integer> {
    private static final String LOG_LEVEL = "org.slf4j.simpleLogger.log.dev.forebay";

    @Spec
    @SuppressWarnings("NullAway.Init")
    CommandSpec spec;

    @Option(
            names = "--data",
            paramLabel = "DIR",
            converter = Converters.Folder.class,
            description = "The node's own folder, which is created if it is missing. Required.")
    @Nullable
    Path data;

    @Option(
            names = "--host",
            paramLabel = "HOST",
            converter = Converters.Text.class,
            description = "The address to listen on. Default: ${DEFAULT-VALUE}.")
    String host = Server.LOOPBACK;

    @Option(
            names = "--port",
            paramLabel = "N",
            converter = Converters.Port.class,
            description = "HTTP listens on N, and Arrow Flight on N+1. Default: ${DEFAULT-VALUE}.")
    int port = Server.DEFAULT_PORT;

    @Option(
            names = "--memory",
            paramLabel = "SIZE",
            converter = Converters.MemoryBytes.class,
            description = "The budget for rows, queries and flushes, such as 512m. Default: 2g.")
    long memoryBytes = NodeSettings.DEFAULT_MEMORY_BYTES;

    @Option(
            names = "--query-time-limit",
            paramLabel = "TIME",
            converter = Converters.TimeLimit.class,
            description = "The longest that one statement may run, such as 30s. Default: 10m.")
    Duration queryTimeLimit = NodeSettings.DEFAULT_QUERY_TIME_LIMIT;

    @Mixin
    StorageOptions storage = new StorageOptions();

    @Option(names = "--masters", hidden = true)
    @Nullable
    String masters;

    @Option(names = "--roles", hidden = true)
    @Nullable
    String roles;

    @Override
    public Integer call() throws Exception {
        NodeSettings settings = settings();
        System.getProperties().putIfAbsent(LOG_LEVEL, "info");
        Logger log = LoggerFactory.getLogger(ServerCommand.class);
        try (StopSignals stop = new StopSignals();
                Server server = Server.start(settings, host, port)) {
            log.info(
                    "Ready at {}, with data in {} and tables in {}",
                    server.url(),
                    settings.data(),
                    settings.warehouse());
            stop.await();
        }
        log.info("Stopped");
        return 0;
    }

    NodeSettings settings() throws IOException {
        if (masters != null || roles != null) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED,
                    (masters != null ? "--masters" : "--roles") + " is not supported: Forebay runs as a single node");
        }
        storage.readConfig(spec);
        if (data == null) {
            throw new UsageException("Missing required option: '--data=DIR'");
        }
        return storage.node(data, memoryBytes, queryTimeLimit);
    }
}
