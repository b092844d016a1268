package dev.forebay.cli.recovery;

import dev.forebay.cli.server.StorageOptions;
import dev.forebay.cli.terminal.StandardStreams;
import dev.forebay.cli.terminal.UsageException;
import dev.forebay.lake.storage.Storage;
import dev.forebay.node.NodeSettings;
import dev.forebay.node.Recovery;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Makes a data folder that a server can open. */
@Command(
        name = "restore",
        description = "Make a data folder from a backup, or from a warehouse alone.",
        sortOptions = false)
public final class RestoreCommand implements Callable<Integer> {
    @Parameters(paramLabel = "SRC", arity = "0..1", description = "The folder or storage URI of a backup.")
    @Nullable
    String source;

    @Option(names = "--data", paramLabel = "DIR", required = true, description = "The data folder to make.")
    String data = "";

    @Option(
            names = "--from-warehouse",
            description = "Use what --warehouse holds, up to its last flushes. Stop every server that used it first.")
    boolean fromWarehouse;

    @Option(
            names = "--expire-positions",
            description = "With --from-warehouse: make offsets jump ahead, so that every earlier position is refused.")
    boolean expirePositions;

    @Mixin
    StorageOptions storage = new StorageOptions();

    @Override
    public Integer call() throws IOException {
        if (fromWarehouse == (source != null)) {
            throw new UsageException("Give either a backup or --from-warehouse");
        }
        if (expirePositions && !fromWarehouse) {
            throw new UsageException("--expire-positions needs --from-warehouse");
        }
        if (data.isBlank()) {
            throw new UsageException("--data needs a folder");
        }
        NodeSettings settings = storage.embeddedNode(Path.of(data));
        Recovery.Outcome outcome = source == null
                ? Recovery.restoreFromWarehouse(settings, expirePositions)
                : Recovery.restore(Storage.path(source), settings);
        outcome.ends().forEach((table, end) -> StandardStreams.note("Table " + table + " goes on from " + end));
        outcome.unrecorded()
                .forEach(folder -> StandardStreams.note(
                        "The Hudi table in " + folder + " was not in the catalog; CALL adopt serves it"));
        StandardStreams.note("Restored %d tables. Start a server with --data %s"
                .formatted(outcome.ends().size(), data));
        return 0;
    }
}
