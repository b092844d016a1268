package dev.forebay.cli.read;

import dev.forebay.cli.output.Format;
import dev.forebay.cli.output.RowPrinter;
import dev.forebay.cli.server.Endpoint;
import dev.forebay.cli.terminal.StandardStreams;
import dev.forebay.cli.terminal.StopSignals;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.service.Start;
import dev.forebay.model.service.Subscription;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

/** Prints a table's incremental view, and then where to take it up again. */
@Command(name = "tail", description = "Print a table's changes.", sortOptions = false)
public final class TailCommand implements Callable<Integer> {
    /** How long a signal may go unnoticed. Changes do not wait for it. */
    private static final Duration POLL_WAIT = Duration.ofMillis(200);

    @Parameters(paramLabel = "TABLE", description = "t or db.t.")
    String table = "";

    @Option(
            names = "--from",
            paramLabel = "START",
            converter = StartConverter.class,
            description = "snapshot, earliest, latest, a timestamp or a position. Default: earliest.")
    Start start = Start.Named.EARLIEST;

    @Option(names = "--follow", description = "Wait for more changes, until Ctrl-C.")
    boolean follow;

    @Option(
            names = "--columns",
            paramLabel = "COLUMN",
            split = ",",
            description = "Print only these, of the table's and _shard, _offset, _op, _commit and _time.")
    List<String> columns = new ArrayList<>();

    @Option(names = "--format", paramLabel = "FORMAT", description = "${COMPLETION-CANDIDATES}. Default: jsonl.")
    Format format = Format.JSONL;

    @Mixin
    Endpoint endpoint = new Endpoint();

    @Override
    public Integer call() throws IOException {
        Selection selection = new Selection(columns, List.of());
        endpoint.withClient(client -> {
            try (StopSignals stop = new StopSignals();
                    Subscription changes = follow
                            ? client.subscribe(table, start, selection)
                            : client.changes(table, start, selection)) {
                print(changes, stop);
            }
        });
        return 0;
    }

    private void print(Subscription changes, StopSignals stop) throws IOException {
        RowPrinter printer = format.printer(changes.batch(), StandardStreams.results());
        try {
            Subscription.Poll found = Subscription.Poll.IDLE;
            while (found != Subscription.Poll.END && !stop.received()) {
                found = changes.poll(POLL_WAIT);
                if (found == Subscription.Poll.BATCH) {
                    printer.printBatch();
                    printer.flush();
                }
            }
        } catch (ForebayException failure) {
            notePosition(changes);
            throw failure;
        }
        printer.finish();
        notePosition(changes);
        if (!follow) {
            stop.check(); // Ctrl-C is the usual end only for a command that has no other.
        }
    }

    private static void notePosition(Subscription changes) {
        changes.position().ifPresent(position -> StandardStreams.note("Resume with --from " + position));
    }

    static final class StartConverter implements ITypeConverter<Start> {
        @Override
        public Start convert(String text) {
            try {
                return Start.parse(text);
            } catch (ForebayException e) {
                throw new TypeConversionException(e.getMessage());
            }
        }
    }
}
