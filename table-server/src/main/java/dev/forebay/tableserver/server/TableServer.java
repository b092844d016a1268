package dev.forebay.tableserver.server;

import dev.forebay.disk.Disk;
import dev.forebay.lake.Lake;
import dev.forebay.log.FileLog;
import dev.forebay.log.WriteAheadLog;
import dev.forebay.master.ShardOwner;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.service.AtomicWrite;
import dev.forebay.model.service.Metric;
import dev.forebay.model.service.Start;
import dev.forebay.model.service.Subscription;
import dev.forebay.model.service.TableWrites;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.value.KeyText;
import dev.forebay.tableserver.PinnedTable;
import dev.forebay.tableserver.ShardAccess;
import dev.forebay.tableserver.TableEdit;
import dev.forebay.tableserver.block.BlockCache;
import dev.forebay.tableserver.entry.EntryHeader;
import dev.forebay.tableserver.flush.FlushFiles;
import dev.forebay.tableserver.flush.FlushSchedule;
import dev.forebay.tableserver.purge.ShardPurge;
import dev.forebay.tableserver.read.BlockSources;
import dev.forebay.tableserver.read.ChangeReader;
import dev.forebay.tableserver.read.KeyRead;
import dev.forebay.tableserver.read.Pin;
import dev.forebay.tableserver.read.Pins;
import dev.forebay.tableserver.shard.Checkpoint;
import dev.forebay.tableserver.shard.HostedTable;
import dev.forebay.tableserver.shard.ShardStore;
import dev.forebay.tableserver.shard.WriterGate;
import dev.forebay.tableserver.write.Admission;
import dev.forebay.tableserver.write.Appender;
import dev.forebay.tableserver.write.Edits;
import dev.forebay.tableserver.write.WritePath;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;

/** The table server of one node: it owns every shard, behind one log. */
public final class TableServer implements ShardOwner, ShardAccess, AutoCloseable {

    private final Clock clock;
    private final Limits limits;
    private final BufferAllocator allocator;
    private final ShardStore store;
    private final WriteAheadLog log;
    private final BlockSources sources;
    private final Sealer sealer;
    private final Pins pins;
    private final WritePath writes;
    private final Edits edits;
    private final FlushFiles flushFiles;
    private final FlushSchedule flushSchedule;
    private final LongAdder slowedNanos = new LongAdder();

    /**
     * Where and within what a table server runs.
     *
     * @param name how {@code t$shards} names it
     * @param folder for its log and checkpoint
     */
    public record Settings(String name, Disk disk, Path folder, Path scratchFolder, Clock clock, Limits limits) {}

    /**
     * Recovers from the checkpoint and the log.
     *
     * @param tables each with the position up to which it is flushed
     * @param nextTableId the first that the catalog has not given out
     * @param flush has the master commit a table's acknowledged changes to the lake
     */
    public TableServer(
            Settings settings,
            Map<TableDefinition, Position> tables,
            TableId nextTableId,
            Lake lake,
            Consumer<TableDefinition> flush,
            BufferAllocator parent) {

        clock = settings.clock();
        limits = settings.limits();
        Path checkpointFile = settings.folder().resolve("checkpoint");
        Checkpoint checkpoint = Checkpoint.read(settings.disk(), checkpointFile);
        store = new ShardStore(checkpoint, tables, lake, new BlockCache(limits.cacheBytes()));
        Path logFolder = settings.folder().resolve("wal");
        RecoveryChecks checks = new RecoveryChecks(settings.folder(), nextTableId);
        checkpoint.tables().keySet().forEach(checks::catalogHad);
        if (checkpoint.index() == 0 && !tables.isEmpty()) {
            checks.logExists(settings.disk(), logFolder);
        }
        log = FileLog.opener(settings.disk(), logFolder).open(checkpoint.index(), (address, entry) -> {
            checks.catalogHad(EntryHeader.read(entry).table());
            store.apply(address, entry, null);
        });
        store.abandonStaged();
        try {
            store.tables().forEach(checks::logReachesLake);
        } catch (ForebayException refusal) {
            log.close();
            throw refusal;
        }
        allocator = parent.newChildAllocator("table-server", 0, Long.MAX_VALUE);
        sources = new BlockSources(store.cache(), log, allocator);
        Appender appender = new Appender(log, store, clock);
        sealer = new Sealer(
                store, appender, sources, next -> next.write(settings.disk(), checkpointFile), clock, limits);
        pins = new Pins(sources, store, settings.name());
        writes = new WritePath(
                store, appender, sources, pins, this::awaitRoom, settings.scratchFolder(), clock, limits.ofWrites());
        edits = new Edits(writes, flush);
        flushFiles = new FlushFiles(sources, limits.chunkBytes());
        flushSchedule = new FlushSchedule(store, clock, limits.flushBytes());
        sealer.start();
    }

    public TableWrites writes() {
        return writes;
    }

    /** Seals every acknowledged change into segments, applies the retention, and cuts the log. */
    public void checkpoint() {
        sealer.seal();
    }

    public Optional<ForebayException> failure() {
        return log.failure();
    }

    public List<Metric> metrics() {
        return TableServerMetrics.of(store, log, limits, slowedNanos.sum());
    }

    @Override
    public void open(TableDefinition table) {
        store.open(table);
    }

    @Override
    public void drop(TableId table) {
        store.drop(table);
    }

    @Override
    public List<TableId> awaitFlushesDue(Duration maxWait) {
        return flushSchedule.awaitDue(maxWait);
    }

    @Override
    public Position end(TableId table) {
        return store.table(table).end();
    }

    @Override
    public void redefine(TableDefinition table) {
        store.table(table.id()).redefine(table);
    }

    @Override
    public boolean hasUnflushed(Position flushed) {
        HostedTable table = store.table(flushed.table());
        table.learnFlushedEdits();
        if (table.hasUnflushedEdits() || !table.end().equals(flushed)) {
            return true;
        }
        // After a start a table can be due for what turns out to be in the lake.
        table.markFlushed(flushed);
        return false;
    }

    @Override
    public Flush writeFlush(Position from) {
        return flushFiles.write(store.table(from.table()), from);
    }

    @Override
    public <T> Optional<T> withoutEdits(TableId table, Supplier<T> step) {
        return edits.withoutEdits(store.table(table), step);
    }

    @Override
    public int takeInOutsideCommits(TableId table) {
        return edits.takeInOutsideCommits(store.table(table));
    }

    @Override
    public void dropExpiredPartitions(TableId table) {
        edits.dropExpiredPartitions(store.table(table), clock.instant());
    }

    @Override
    public boolean awaitOpenEdits(TableId table, Duration maxWait) {
        return store.table(table).editTurns().awaitAnnounced(maxWait);
    }

    @Override
    public void purge(Position flushed) {
        HostedTable table = store.table(flushed.table());
        sealer.sealAndErase();
        try (HostedTable.Hold hold = table.holdAll()) {
            for (int shard = 0; shard < table.definition().shards(); shard++) {
                new ShardPurge(sources, table, shard, hold.from().offset(shard), flushed.offset(shard)).run();
            }
        }
        // The checkpoint names the new segments, after which the old ones are swept.
        table.segments().markUntidy();
        sealer.seal();
    }

    @Override
    public void setWritable(TableId table, boolean writable) {
        WriterGate gate = store.table(table).gate();
        if (writable) {
            gate.open();
        } else {
            gate.shut(Admission.MAX_WAIT);
        }
    }

    @Override
    public void flushed(Position position) {
        store.find(position.table()).ifPresent(table -> table.markFlushed(position));
    }

    @Override
    public void flushFailed(TableId id) {
        store.find(id).ifPresent(table -> table.backlog().failed());
    }

    @Override
    public List<PinnedTable> pin(List<TableDefinition> tables) {
        return List.copyOf(pins.all(tables));
    }

    @Override
    public PinnedTable pinAt(TableDefinition table, Instant time) {
        if (time.isAfter(clock.instant())) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "Cannot read table %s as it was at %s, which is in the future".formatted(table.name(), time));
        }
        return pins.at(table, time);
    }

    @Override
    public PinnedTable pinAt(TableDefinition table, Position position) {
        return pins.at(table, position, position);
    }

    @Override
    public TableEdit beginEdit(TableDefinition table) {
        return edits.begin(table);
    }

    @Override
    public Subscription subscribe(TableDefinition table, Start start, Selection selection, boolean follow) {
        return ChangeReader.open(sources, store.table(table), table, start, selection, follow, clock.instant());
    }

    @Override
    public BatchStream get(TableDefinition table, List<Object> key) {
        List<Object> typed = KeyText.typed(table, key);
        try (Pin pin = pins.of(table)) {
            return KeyRead.of(pin, typed, allocator);
        }
    }

    @Override
    public AtomicWrite beginIfUnchanged(TableDefinition table, Position read) {
        return writes.beginIfUnchanged(table, read);
    }

    @Override
    public AtomicWrite beginAlone(TableDefinition table) {
        return writes.beginAlone(table);
    }

    /** Call it once the readers have been closed. */
    @Override
    public void close() {
        sealer.close();
        log.close();
        store.close();
        allocator.close();
    }

    private void awaitRoom(HostedTable table) {
        long start = System.nanoTime();
        try {
            sealer.awaitRoom(Admission.MAX_WAIT);
            if (!table.backlog().awaitBelow(limits.unflushedBytes(), Admission.MAX_WAIT)) {
                throw new ForebayException(
                        ErrorCode.OVERLOADED,
                        "Table " + table.definition().name()
                                + " takes no more rows until its flush catches up; try again");
            }
            table.checkOpen();
        } finally {
            slowedNanos.add(System.nanoTime() - start);
        }
    }
}
