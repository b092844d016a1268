package dev.forebay.cli.server;

import dev.forebay.cli.terminal.StopSignals;
import dev.forebay.cli.terminal.UsageException;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.node.NodeSettings;
import dev.forebay.node.WorkerSettings;
import dev.forebay.worker.ThreadBounds;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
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

    private static final List<String> ROLES = List.of("master", "table-server", "worker");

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
            description =
                    "HTTP listens on N, Arrow Flight on N+1, and workers connect to N+5. Default: ${DEFAULT-VALUE}.")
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

    @Option(
            names = "--roles",
            paramLabel = "LIST",
            converter = Converters.Text.class,
            description = "With master,table-server it leaves rewrites to worker processes. Default: ${DEFAULT-VALUE}.")
    String roles = String.join(",", ROLES);

    @Option(
            names = "--worker-threads",
            paramLabel = "MIN-MAX",
            converter = Converters.Threads.class,
            description =
                    "How many tasks its own worker runs at once. Default: from 1 to half the cores, as memory allows.")
    @Nullable
    ThreadBounds workerThreads;

    @Option(
            names = "--worker-lease",
            paramLabel = "TIME",
            converter = Converters.TimeLimit.class,
            description = "How long a silent worker keeps a task. Default: 10s.")
    Duration workerLease = WorkerSettings.DEFAULT_LEASE_TERM;

    @Mixin
    StorageOptions storage = new StorageOptions();

    @Option(names = "--masters", hidden = true)
    @Nullable
    String masters;

    @Override
    public Integer call() throws Exception {
        NodeSettings settings = settings();
        Logger log = talkativeLogger();
        try (StopSignals stop = new StopSignals();
                Server server = Server.start(settings, host, port, true)) {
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

    /** A process that runs for long logs more than a client does. Call it before any other logger is made. */
    static Logger talkativeLogger() {
        System.getProperties().putIfAbsent(LOG_LEVEL, "info");
        return LoggerFactory.getLogger(ServerCommand.class);
    }

    NodeSettings settings() throws IOException {
        if (masters != null) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED, "--masters is not supported: Forebay runs as a single node");
        }
        storage.readConfig(spec);
        if (data == null) {
            throw new UsageException("Missing required option: '--data=DIR'");
        }
        return storage.node(data, memoryBytes, queryTimeLimit).with(new WorkerSettings(ownWorker(), workerLease));
    }

    private Optional<ThreadBounds> ownWorker() {
        List<String> given =
                Arrays.stream(roles.split(",", -1)).map(String::strip).toList();
        if (!ROLES.containsAll(given)) {
            throw new UsageException("--roles takes %s, not '%s'".formatted(String.join(", ", ROLES), roles));
        }
        if (!given.containsAll(List.of("master", "table-server"))) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED,
                    "--roles without both master and table-server is not supported. For a worker alone, run 'forebay worker'");
        }
        if (given.contains("worker")) {
            return Optional.ofNullable(workerThreads).or(WorkerSettings.forServer(memoryBytes)::ownThreads);
        }
        if (workerThreads != null) {
            throw new UsageException("--worker-threads needs the worker role");
        }
        return Optional.empty();
    }
}
