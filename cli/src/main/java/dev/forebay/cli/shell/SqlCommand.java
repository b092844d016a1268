package dev.forebay.cli.shell;

import dev.forebay.cli.output.Format;
import dev.forebay.cli.server.Endpoint;
import dev.forebay.cli.terminal.StandardStreams;
import dev.forebay.cli.terminal.StopSignals;
import dev.forebay.cli.terminal.TextInput;
import dev.forebay.cli.terminal.UsageException;
import dev.forebay.sql.Scripts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs statements from the command line, a file, a pipe or a person. */
@Command(name = "sql", description = "Run a statement or a script, or open a shell.", sortOptions = false)
public final class SqlCommand implements Callable<Integer> {
    @Parameters(
            arity = "0..1",
            paramLabel = "STATEMENT",
            description = "Without it or -f: a shell on a terminal, or else the script on standard input.")
    @Nullable
    String statement;

    @Option(
            names = {"-f", "--file"},
            paramLabel = "FILE",
            description = "Run this script, up to the first statement that fails. - is standard input.")
    @Nullable
    Path file;

    @Option(names = "--format", paramLabel = "FORMAT", description = "${COMPLETION-CANDIDATES}. Default: table.")
    Format format = Format.TABLE;

    @Mixin
    Endpoint endpoint = new Endpoint();

    @Override
    public Integer call() throws IOException {
        if (statement != null && file != null) {
            throw new UsageException("Give either a statement or -f, not both");
        }
        if (statement == null && file == null && StandardStreams.isInputATerminal()) {
            endpoint.withClient(client -> new Shell(client, format).run());
            return 0;
        }
        List<String> statements = Scripts.split(script());
        endpoint.withClient(client -> {
            try (StopSignals stop = new StopSignals()) {
                new ScriptRunner(client, format).run(statements, stop);
            }
        });
        return 0;
    }

    private String script() throws IOException {
        if (statement != null) {
            return statement;
        }
        return file == null || file.toString().equals("-")
                ? TextInput.read(System.in, "Standard input")
                : TextInput.read(file);
    }
}
