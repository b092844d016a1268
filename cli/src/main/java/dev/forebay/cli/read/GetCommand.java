package dev.forebay.cli.read;

import dev.forebay.cli.output.Format;
import dev.forebay.cli.output.RowPrinter;
import dev.forebay.cli.server.Endpoint;
import dev.forebay.cli.terminal.StandardStreams;
import dev.forebay.client.Result;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.KeyText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Prints the row that has a key. */
@Command(name = "get", description = "Print one row by its key.", sortOptions = false)
public final class GetCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "TABLE", description = "t or db.t.")
    String table = "";

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "KEY",
            description = "A value for each key column, in the key's order. Put -- before one that starts with -.")
    List<String> key = new ArrayList<>();

    @Option(names = "--format", paramLabel = "FORMAT", description = "${COMPLETION-CANDIDATES}. Default: jsonl.")
    Format format = Format.JSONL;

    @Mixin
    Endpoint endpoint = new Endpoint();

    @Override
    public Integer call() throws IOException {
        endpoint.withClient(client -> {
            try (Result row = client.lookUp(table, keyOf(client.table(table)).toArray())) {
                if (!row.next()) {
                    throw new ForebayException(
                            ErrorCode.NOT_FOUND,
                            "Table %s has no row with the key %s".formatted(table, String.join(", ", key)));
                }
                RowPrinter printer = format.printer(row.batch(), StandardStreams.results());
                printer.printBatch();
                printer.finish();
            }
        });
        return 0;
    }

    /** A key of several columns may also be one JSON array, as it is over HTTP. */
    private List<Object> keyOf(TableDefinition definition) {
        List<String> columns =
                definition.primaryKey().stream().map(Column::name).toList();
        if (key.size() == 1 && key.get(0).startsWith("[")) {
            return KeyText.parse(definition, key.get(0));
        }
        if (definition.isKeyed() && key.size() != columns.size()) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "The key of table %s is (%s): give one value for each column"
                            .formatted(definition.name(), String.join(", ", columns)));
        }
        return KeyText.typed(definition, key);
    }
}
