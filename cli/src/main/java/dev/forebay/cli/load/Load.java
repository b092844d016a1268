package dev.forebay.cli.load;

import dev.forebay.cli.terminal.StopSignals;
import dev.forebay.client.ForebayClient;
import dev.forebay.ingest.RowFile;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.service.AtomicWrite;
import dev.forebay.model.service.Start;
import dev.forebay.model.service.Subscription;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import dev.forebay.model.table.TableSpec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One run of {@code load}: finds or creates the table, and sends every file in one atomic write. */
final class Load {
    private final ForebayClient client;
    private final Sources sources;
    private final @Nullable String idempotencyKey;
    private final @Nullable String stream;
    private final ProgressBar progress;
    private final List<String> notes = new ArrayList<>();
    private long rowsSent;

    /** @param notes what was skipped or guessed in the files */
    record Result(TableDefinition table, boolean created, long rows, List<String> notes) {}

    Load(
            ForebayClient client,
            Sources sources,
            @Nullable String idempotencyKey,
            @Nullable String stream,
            ProgressBar progress) {
        this.stream = stream;
        this.client = client;
        this.sources = sources;
        this.idempotencyKey = idempotencyKey;
        this.progress = progress;
    }

    Result into(TableName name, TableShape shape) {
        try (RowFile first = sources.open(0)) {
            // Only a table that exists can have streams.
            if (stream == null && client.findTable(name.toString()).isEmpty()) {
                progress.announce("Reading the file once to find its columns");
                TableSpec spec = shape.specOf(name, sources.inferColumns(first, client.allocator()));
                // Only from here on is there something to undo. Otherwise a signal may simply end the process.
                try (StopSignals stop = new StopSignals()) {
                    Optional<TableDefinition> created = create(spec);
                    if (created.isPresent()) {
                        return new Result(created.get(), true, writeOrDrop(created.get(), first, stop), notes);
                    }
                }
            }
            TableDefinition table = client.table(name.toString());
            shape.checkAgainst(table);
            if (stream == null && table.options().addsUnknownFields()) {
                progress.announce("Reading the files once to find new fields");
                table = NewFieldScan.addColumns(client, table, sources, first);
            }
            return new Result(table, false, write(table, first, () -> {}), notes);
        }
    }

    /** Empty if another load has just created it. */
    private Optional<TableDefinition> create(TableSpec spec) {
        try {
            return Optional.of(client.createTable(spec, false));
        } catch (ForebayException failure) {
            if (failure.code() == ErrorCode.ALREADY_EXISTS
                    && client.findTable(spec.name().toString()).isPresent()) {
                return Optional.empty();
            }
            throw failure;
        }
    }

    private long writeOrDrop(TableDefinition table, RowFile first, StopSignals stop) {
        try {
            return write(table, first, stop::check);
        } catch (RuntimeException failure) {
            ForebayException refusal = ForebayException.from(failure);
            boolean dropped = refusal.code() != ErrorCode.OUTCOME_UNKNOWN && dropIfUnused(table);
            String fate = dropped ? "No table was created" : "The new table " + table.name() + " remains";
            throw new ForebayException(refusal.code(), refusal.getMessage() + ". " + fate, failure);
        }
    }

    /** Someone else may have started to write to it. */
    private boolean dropIfUnused(TableDefinition table) {
        Start origin = new Start.At(Position.origin(table));
        try (Subscription changes = client.changes(table.name().toString(), origin, Selection.ALL)) {
            if (changes.poll(Duration.ofSeconds(30)) != Subscription.Poll.END) {
                return false;
            }
            client.execute("DROP TABLE " + table.name().toSql());
            return true;
        } catch (ForebayException outOfReach) {
            return false;
        }
    }

    private long write(TableDefinition table, RowFile first, Runnable checkForStop) {
        try (AtomicWrite write = client.beginWrite(table, idempotencyKey, stream)) {
            for (int i = 0; i < sources.count(); i++) {
                String name = sources.describe(i);
                try (RowFile file = i == 0 ? first : sources.open(i);
                        BatchStream rows = naming(name, () -> file.read(table, client.allocator()))) {
                    while (naming(name, rows::next)) {
                        checkForStop.run();
                        write.add(rows.batch());
                        rowsSent += rows.batch().getRowCount();
                        progress.update((i + file.progress().orElse(Double.NaN)) / sources.count(), rowsSent);
                    }
                    file.notes().forEach(note -> notes.add(name + ": " + note));
                }
            }
            checkForStop.run();
            sources.rejects().ifPresent(RejectsFile::flush);
            return write.commit();
        }
    }

    private static <T> T naming(String fileName, Supplier<T> reading) {
        try {
            return reading.get();
        } catch (ForebayException failure) {
            if (failure.code() == ErrorCode.INVALID_FILE) {
                throw failure; // It names its file.
            }
            throw new ForebayException(failure.code(), fileName + ": " + failure.getMessage(), failure);
        }
    }
}
