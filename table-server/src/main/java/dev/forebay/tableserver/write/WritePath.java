package dev.forebay.tableserver.write;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.AtomicWrite;
import dev.forebay.model.service.TableWrites;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.Micros;
import dev.forebay.tableserver.dedup.Claim;
import dev.forebay.tableserver.dedup.Repeats;
import dev.forebay.tableserver.entry.LogEntry;
import dev.forebay.tableserver.entry.WriteIdentity;
import dev.forebay.tableserver.generate.ExpressionEngine;
import dev.forebay.tableserver.index.KeyIndexes;
import dev.forebay.tableserver.read.BlockSources;
import dev.forebay.tableserver.read.Pins;
import dev.forebay.tableserver.segment.SegmentDrafts;
import dev.forebay.tableserver.shard.HostedTable;
import dev.forebay.tableserver.shard.Marker;
import dev.forebay.tableserver.shard.ShardStore;
import java.nio.file.Path;
import java.time.Clock;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** Checks, routes and logs writes. */
public final class WritePath implements TableWrites {
    final ShardStore store;
    final Appender appender;
    final BlockSources sources;
    final Pins pins;
    final Admission admission;
    final Repeats repeats;
    final ResolvedWrites resolved;
    private final Path scratchFolder;
    final WriteLimits limits;
    private final Clock clock;
    private final ExpressionEngine expressions = new ExpressionEngine();

    public WritePath(
            ShardStore store,
            Appender appender,
            KeyIndexes indexes,
            Admission admission,
            Path scratchFolder,
            WriteLimits limits) {
        this.store = store;
        this.appender = appender;
        sources = indexes.means().sources();
        pins = indexes.means().pins();
        this.admission = admission;
        this.scratchFolder = scratchFolder;
        clock = indexes.means().clock();
        resolved = new ResolvedWrites(this, indexes, indexes.means().stores());
        this.limits = limits;
        repeats = new Repeats(store, sources, clock, limits.dedupBytes(), scratchFolder);
    }

    @Override
    public CompletableFuture<Void> write(
            TableDefinition definition, VectorSchemaRoot batch, UUID writer, long sequence) {
        if (sequence < 0 && sequence != UNNUMBERED) {
            throw new ForebayException(ErrorCode.INVALID_ARGUMENT, "A sequence number cannot be " + sequence);
        }
        HostedTable table = writable(definition);
        try (IncomingBatch rows = receive(table, definition, batch)) {
            return write(table, rows.checked(), writer, sequence);
        }
    }

    private CompletableFuture<Void> write(HostedTable table, CheckedBatch checked, UUID writer, long sequence) {
        TableDefinition definition = checked.table();
        WriteIdentity identity = sequence == UNNUMBERED ? WriteIdentity.NONE : numbered(definition, writer, sequence);
        long turn = sequence == UNNUMBERED ? ThreadLocalRandom.current().nextInt() : writer.hashCode() + sequence;
        if (needsResolving(table, checked)) {
            writeResolving(table, checked, turn, identity);
            return CompletableFuture.completedFuture(null);
        }
        return pipeline(table, checked, turn, entry -> appender.append(definition, entry, identity))
                .thenAccept(offset -> {});
    }

    /** Of a batch that is a write by itself. */
    IncomingBatch receive(HostedTable table, TableDefinition definition, VectorSchemaRoot batch) {
        return IncomingBatch.of(this, table, CheckedBatch.of(table, definition, batch, 0, limits.rowBytes()), 0);
    }

    public ExpressionEngine expressions() {
        return expressions;
    }

    public Repeats repeats() {
        return repeats;
    }

    public ResolvedWrites resolved() {
        return resolved;
    }

    /** Whether it needs the rows before it, or its columns are older than those of the dedup key. */
    static boolean needsResolving(HostedTable table, CheckedBatch checked) {
        return checked.table().isResolved()
                || checked.openDeletes().count() > 0
                || !checked.table().columns().containsAll(table.definition().dedupColumns());
    }

    /** Stores a batch that {@link #needsResolving}, and waits for that. */
    void writeResolving(HostedTable table, CheckedBatch checked, long turn, WriteIdentity identity) {
        TableQuota.admit(table, checked);
        try (BufferedWrite write = new BufferedWrite(this, table, checked.table(), turn)) {
            write.add(checked);
            write.commitAs(identity);
        }
    }

    /** Hands a batch to the log as one entry, and does not wait for the sync. */
    CompletableFuture<Long> pipeline(
            HostedTable table, CheckedBatch checked, long turn, Function<LogEntry, CompletableFuture<Long>> log) {
        TableQuota.admit(table, checked);
        admission.awaitRoom(table);
        Claim claim = repeats.claim(table, false);
        try {
            // Outside the gate, since it may wait for a write that has yet to enter.
            LogEntry entry = claim.withoutRepeats(checked.table(), Router.route(checked, turn, sources.allocator()));
            return insideGate(table, entry, log).whenComplete((done, failure) -> claim.close());
        } catch (RuntimeException | Error failure) {
            claim.close();
            throw failure;
        }
    }

    /** Takes the entry over. */
    private CompletableFuture<Long> insideGate(
            HostedTable table, LogEntry entry, Function<LogEntry, CompletableFuture<Long>> log) {
        Runnable leave = () -> {};
        try {
            try {
                leave = table.gate().enter(false, Admission.MAX_WAIT);
                appender.logNewTimeRule(table);
            } catch (RuntimeException | Error failure) {
                entry.close();
                throw failure;
            }
            Runnable entered = leave;
            return log.apply(entry).whenComplete((done, failure) -> entered.run());
        } catch (RuntimeException | Error failure) {
            leave.run();
            throw failure;
        }
    }

    @Override
    public AtomicWrite begin(TableDefinition table, @Nullable String idempotencyKey) {
        BufferedWrite write = begin(table);
        return idempotencyKey == null ? write : write.keyed(WriteIdentity.scoped(table.id(), idempotencyKey));
    }

    public AtomicWrite beginNumbered(TableDefinition table, UUID writer, long sequence) {
        return begin(table).numbered(numbered(table, writer, sequence));
    }

    public AtomicWrite beginIfUnchanged(TableDefinition table, Position read) {
        return begin(table).ifUnchangedSince(read);
    }

    public AtomicWrite beginAlone(TableDefinition table) {
        return begin(table).alone();
    }

    /** The answer that this key got before. Refuses a new key if no more can be remembered. */
    OptionalLong earlierAnswer(TableDefinition table, UUID key) {
        long nowMicros = nowMicros();
        OptionalLong rows = store.rowsOf(key, nowMicros);
        if (rows.isEmpty() && !store.hasRoomForKey(table.id(), limits.idempotencyKeys(), nowMicros)) {
            throw new ForebayException(
                    ErrorCode.OVERLOADED,
                    "The server remembers at most %d idempotency keys from the last hour, and table %s has its share of them; send larger requests, or give it more memory"
                            .formatted(limits.idempotencyKeys(), table.name()));
        }
        return rows;
    }

    HostedTable writable(TableDefinition definition) {
        HostedTable table = writableBySource(definition);
        table.definition().checkTakesWrites();
        return table;
    }

    /** Lets a mirror pass, for the ways by which its source writes. */
    HostedTable writableBySource(TableDefinition definition) {
        HostedTable table = store.table(definition);
        if (table.definition().isAdopted()) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED,
                    "Table %1$s is adopted, so Forebay only reads it; CALL upgrade('%1$s') makes it take writes"
                            .formatted(definition.name()));
        }
        if (table.definition().isView()) {
            table.definition().checkTakesWrites();
        }
        return table;
    }

    long nowMicros() {
        return Micros.of(clock.instant());
    }

    PendingEntries pendingEntries() {
        return new PendingEntries(scratchFolder, sources.allocator());
    }

    /** Commits the marker's segments and then the rows of {@code tail}, as one write. */
    void logMarker(
            TableDefinition table, PendingEntries tail, Marker marker, WriteIdentity identity, SegmentDrafts drafts) {
        byte[] encoded = new Marker(marker.segments(), marker.edit(), drafts.events(), marker.bookmark()).encode();
        try {
            appender.appendAll(
                    table,
                    tail.size() + 1,
                    nth -> nth < tail.size() ? tail.open(nth) : LogEntry.ofMarker(encoded, sources.allocator()),
                    identity);
        } catch (ForebayException failure) {
            if (failure.code() == ErrorCode.OUTCOME_UNKNOWN) {
                drafts.keep();
            }
            throw failure;
        }
    }

    private static WriteIdentity numbered(TableDefinition table, UUID writer, long sequence) {
        return new WriteIdentity.Sequenced(WriteIdentity.scoped(table.id(), writer), sequence);
    }

    private BufferedWrite begin(TableDefinition table) {
        return new BufferedWrite(
                this, writable(table), table, ThreadLocalRandom.current().nextInt());
    }
}
