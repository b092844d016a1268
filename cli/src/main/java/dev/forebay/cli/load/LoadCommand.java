package dev.forebay.cli.load;

import dev.forebay.cli.server.Endpoint;
import dev.forebay.cli.terminal.DisplayText;
import dev.forebay.cli.terminal.StandardStreams;
import dev.forebay.cli.terminal.UsageException;
import dev.forebay.ingest.FileFormat;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import java.io.IOException;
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
            description = "CSV, TSV, JSON, JSON Lines, Parquet or Arrow, also gzipped. - is standard input.")
    List<String> files = new ArrayList<>();

    @Mixin
    TableShape shape = new TableShape();

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "csv, tsv, json, jsonl, parquet or arrow. Default: by each file's name and first bytes.")
    @Nullable
    String format;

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
        Sources sources = new Sources(files, Optional.ofNullable(format).map(this::formatNamed));
        long began = System.nanoTime();
        endpoint.withClient(client -> {
            Load.Result loaded;
            try (ProgressBar progress = new ProgressBar(StandardStreams::draw, StandardStreams.errorWidth())) {
                loaded =
                        new Load(client, sources, idempotencyKey, stream, progress).into(TableName.parse(table), shape);
            }
            if (loaded.created()) {
                StandardStreams.note("Created table %s (%s)".formatted(table, columnsOf(loaded.table())));
            }
            System.out.printf(
                    Locale.ROOT,
                    "Loaded %d %s into %s in %.1f s%n",
                    loaded.rows(),
                    loaded.rows() == 1 ? "row" : "rows",
                    DisplayText.harmless(table),
                    (System.nanoTime() - began) / 1e9);
        });
        return 0;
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
