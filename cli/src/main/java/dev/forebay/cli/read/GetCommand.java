package dev.forebay.cli.read;

import dev.forebay.cli.output.Format;
import dev.forebay.cli.output.RowPrinter;
import dev.forebay.cli.server.Endpoint;
import dev.forebay.cli.terminal.StandardStreams;
import dev.forebay.cli.terminal.UsageException;
import dev.forebay.client.ForebayClient;
import dev.forebay.client.Result;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.batch.PlacedRows;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.KeyText;
import dev.forebay.model.value.PrefixText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Prints the row that has a key, the rows of many keys, or those whose keys begin alike. */
@Command(name = "get", description = "Print rows by their keys.", sortOptions = false)
public final class GetCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "TABLE", description = "t or db.t.")
    String table = "";

    @Parameters(
            index = "1..*",
            arity = "0..*",
            paramLabel = "KEY",
            description = "A value for each key column, in the key's order. Put -- before one that starts with -.")
    List<String> key = new ArrayList<>();

    @Option(names = "--many", description = "Each KEY is a whole key: a JSON array if it has several columns.")
    boolean many;

    @Option(
            names = "--prefix",
            paramLabel = "PREFIX",
            description = "How the keys begin: text for a key of one column, else a JSON array of the first values.")
    @Nullable
    String prefix;

    @Option(names = "--starts-with", paramLabel = "TEXT", description = "How the column after those values begins.")
    @Nullable
    String startsWith;

    @Option(names = "--limit", paramLabel = "N", description = "The most rows of a prefix. Default: all.")
    @Nullable
    Long limit;

    @Option(names = "--format", paramLabel = "FORMAT", description = "${COMPLETION-CANDIDATES}. Default: jsonl.")
    Format format = Format.JSONL;

    @Mixin
    Endpoint endpoint = new Endpoint();

    @Override
    public Integer call() throws IOException {
        boolean byPrefix = prefix != null || startsWith != null;
        if (byPrefix ? many || !key.isEmpty() : key.isEmpty()) {
            throw new UsageException("Give either KEY or --prefix");
        }
        if (limit != null && (!byPrefix || limit < 1)) {
            throw new UsageException("--limit needs --prefix, and a number from 1");
        }
        endpoint.withClient(client -> {
            TableDefinition definition = client.table(table);
            if (byPrefix) {
                try (BatchStream rows = pagesOf(client, definition)) {
                    format.print(rows, StandardStreams.results());
                }
            } else if (many) {
                printMany(client, definition);
            } else {
                printOne(client, definition);
            }
        });
        return 0;
    }

    private PrefixPages pagesOf(ForebayClient client, TableDefinition definition) {
        return new PrefixPages(
                client,
                definition,
                PrefixText.parse(
                        definition,
                        Objects.requireNonNullElse(prefix, ""),
                        Optional.ofNullable(startsWith),
                        Optional.empty(),
                        1),
                Objects.requireNonNullElse(limit, Long.MAX_VALUE));
    }

    private void printOne(ForebayClient client, TableDefinition definition) throws IOException {
        try (Result row = client.lookUp(table, keyOf(definition).toArray())) {
            if (!row.next()) {
                throw notFound(String.join(", ", key));
            }
            RowPrinter printer = format.printer(row.batch(), StandardStreams.results());
            printer.printBatch();
            printer.finish();
        }
    }

    /** Prints the rows that there are before it refuses for those that are not. */
    private void printMany(ForebayClient client, TableDefinition definition) throws IOException {
        BitSet missing = new BitSet();
        missing.set(0, key.size());
        try (Result rows = client.lookUpAll(
                table, key.stream().map(text -> KeyText.parse(definition, text)).toList())) {
            PlacedRows placed = new PlacedRows(rows.batch());
            RowPrinter printer = format.printer(placed.rows(), StandardStreams.results());
            while (rows.next()) {
                IntStream.range(0, placed.rows().getRowCount())
                        .map(placed::placeOf)
                        .forEach(missing::clear);
                printer.printBatch();
            }
            printer.finish();
        }
        if (!missing.isEmpty()) {
            int others = missing.cardinality() - 1;
            throw notFound(
                    key.get(missing.nextSetBit(0)) + (others == 0 ? "" : ", nor with %d more".formatted(others)));
        }
    }

    private ForebayException notFound(String keys) {
        return new ForebayException(ErrorCode.NOT_FOUND, "Table %s has no row with the key %s".formatted(table, keys));
    }

    /** A key of several columns may also be one JSON array, as it is over HTTP. */
    private List<Object> keyOf(TableDefinition definition) {
        List<String> columns =
                KeyText.columnsOf(definition).stream().map(Column::name).toList();
        if (key.size() == 1 && key.get(0).startsWith("[")) {
            return KeyText.parse(definition, key.get(0));
        }
        if (key.size() != columns.size()) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "The key of table %s is (%s): give one value for each column, or --many for several keys"
                            .formatted(definition.name(), String.join(", ", columns)));
        }
        return KeyText.typed(definition, key);
    }
}
