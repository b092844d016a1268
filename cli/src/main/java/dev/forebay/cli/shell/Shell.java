package dev.forebay.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.cli.output.Format;
import dev.forebay.cli.terminal.Failures;
import dev.forebay.cli.terminal.StandardStreams;
import dev.forebay.cli.terminal.StopSignals;
import dev.forebay.client.ForebayClient;
import dev.forebay.model.error.ForebayException;
import dev.forebay.sql.Scripts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.UserInterruptException;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jspecify.annotations.Nullable;

/** The interactive SQL shell. */
final class Shell {
    private static final String HELP = """
            End a statement with a semicolon; it may take several lines. Try SHOW TABLES;
            Tab completes, Up and Ctrl-R recall, Ctrl-C cancels, and Ctrl-D or "exit" leaves.""";

    private final ForebayClient client;
    private final ScriptRunner runner;

    Shell(ForebayClient client, Format format) {
        this.client = client;
        this.runner = new ScriptRunner(client, format);
    }

    void run() throws IOException {
        int tables = client.tables().size(); // Fails now, and not after the first statement, if no server is there.
        StandardStreams.note("Connected to a node with %d %s.".formatted(tables, tables == 1 ? "table" : "tables"));
        StandardStreams.note(HELP);
        try (Terminal terminal = TerminalBuilder.builder()
                .system(true)
                .dumb(true)
                .systemOutput(TerminalBuilder.SystemOutput.SysErrOrSysOut)
                .nativeSignals(false)
                .encoding(UTF_8)
                .build()) {
            LineReader reader = lineReader(terminal);
            for (String input = read(reader); input != null; input = read(reader)) {
                Optional<String> command = SqlParser.shellCommand(input);
                if (command.isEmpty()) {
                    execute(Scripts.split(input));
                } else if (List.of("help", "\\?").contains(command.get())) {
                    StandardStreams.note(HELP);
                } else {
                    return;
                }
            }
        }
    }

    private void execute(List<String> statements) throws IOException {
        if (statements.isEmpty()) {
            return;
        }
        long began = System.nanoTime();
        try (StopSignals stop = StopSignals.keyboardOnly()) {
            runner.run(statements, stop);
            StandardStreams.note(String.format(Locale.ROOT, "Done in %.3f s", (System.nanoTime() - began) / 1e9));
        } catch (ForebayException failure) {
            StandardStreams.note("Error: " + failure.getMessage());
        }
    }

    /** Null at the end of the input. */
    private static @Nullable String read(LineReader reader) {
        try {
            return reader.readLine("forebay> ");
        } catch (UserInterruptException abandoned) {
            return "";
        } catch (EndOfFileException end) {
            return null;
        }
    }

    private LineReader lineReader(Terminal terminal) {
        LineReaderBuilder builder = LineReaderBuilder.builder()
                .terminal(terminal)
                .parser(new SqlParser())
                .history(new DiscreetHistory())
                .completer(new SqlCompleter(client::tables))
                .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                .option(LineReader.Option.CASE_INSENSITIVE, true)
                .variable(LineReader.SECONDARY_PROMPT_PATTERN, "      -> ");
        historyFile().ifPresent(file -> builder.variable(LineReader.HISTORY_FILE, file));
        return builder.build();
    }

    /** Statements hold users' data, so only its owner may read the file. */
    private static Optional<Path> historyFile() {
        Path file = Path.of(System.getenv().getOrDefault("HOME", System.getProperty("user.home")), ".forebay_history");
        try {
            if (!Files.exists(file)) {
                Files.createFile(
                        file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
            }
            return Optional.of(file);
        } catch (IOException e) {
            StandardStreams.note("History is not saved: " + Failures.explain(e).getMessage());
            return Optional.empty();
        }
    }
}
