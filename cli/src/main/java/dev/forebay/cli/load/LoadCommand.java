package dev.forebay.cli.load;

import dev.forebay.cli.server.Endpoint;
import dev.forebay.cli.terminal.DisplayText;
import dev.forebay.cli.terminal.StandardStreams;
import dev.forebay.cli.terminal.UsageException;
import dev.forebay.ingest.FileFormat;
import dev.forebay.ingest.ReadOptions;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Loads files into a table, all together or not at all. */
@Command(name = "load", description = "Load files into a table, and create it if it is missing.", sortOptions = false)
public final class LoadCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "TABLE", description = "t or db.t.")
    String table = "";

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "FILE",
            description = "CSV, TSV, JSON, JSON Lines, Parquet or Arrow, also gzipped, or a folder of Parquet"
                    + " files. - is standard input.")
    List<String> files = new ArrayList<>();

    @Mixin
    TableShape shape = new TableShape();

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "csv, tsv, json, jsonl, parquet or arrow. Default: by each file's name and first bytes.")
    @Nullable
    String format;

    @Mixin
    TextOptions text = new TextOptions();

    @Option(
            names = "--rejects",
            paramLabel = "FILE",
            description = "List the rows that cannot be stored in this file, as JSON Lines, and load the rest.")
    @Nullable
    String rejects;

    @Option(
            names = "--idempotency-key",
            paramLabel = "KEY",
            description = "Within an hour, a repeat of the load with this key stores nothing.")
    @Nullable
    String idempotencyKey;

    @Option(
            names = "--stream",
            paramLabel = "STREAM",
            description = "The stream of a wide table that the files are of. They may hold no other's columns.")
    @Nullable
    String stream;

    @Mixin
    Endpoint endpoint = new Endpoint();

    @Override
    public Integer call() throws IOException {
        if (Collections.frequency(files, Sources.STANDARD_INPUT) > 1) {
            throw new UsageException("Standard input can be read only once");
        }
        Optional<FileFormat> named = Optional.ofNullable(format).map(this::formatNamed);
        ReadOptions options = text.toReadOptions();
        long began = System.nanoTime();
        try (Sources sources =
                new Sources(files, named, options, Optional.ofNullable(rejects).map(Path::of))) {
            endpoint.withClient(client -> {
                Load.Result loaded;
                try (ProgressBar progress = new ProgressBar(StandardStreams::draw, StandardStreams.errorWidth())) {
                    loaded = new Load(client, sources, idempotencyKey, stream, progress)
                            .into(TableName.parse(table), shape);
                }
                report(loaded, sources.rejects().map(RejectsFile::count).orElse(0L), System.nanoTime() - began);
            });
        }
        return 0;
    }

    private void report(Load.Result loaded, long rejected, long nanos) {
        if (loaded.created()) {
            StandardStreams.note("Created table %s (%s)".formatted(table, columnsOf(loaded.table())));
        }
        loaded.notes().forEach(StandardStreams::note);
        System.out.printf(
                Locale.ROOT,
                "Loaded %s into %s in %.1f s%n",
                rows(loaded.rows()),
                DisplayText.harmless(table),
                nanos / 1e9);
        if (rejected > 0) {
            StandardStreams.note("Left out %s; see %s".formatted(rows(rejected), rejects));
        }
    }

    private static String rows(long count) {
        return count + (count == 1 ? " row" : " rows");
    }

    private FileFormat formatNamed(String name) {
        return FileFormat.ofName(name)
                .orElseThrow(() ->
                        new UsageException("--format is csv, tsv, json, jsonl, parquet or arrow, not '" + name + "'"));
    }

    private static String columnsOf(TableDefinition created) {
        return created.columns().stream()
                .map(column -> column.name() + " " + column.type())
                .collect(Collectors.joining(", "));
    }
}
