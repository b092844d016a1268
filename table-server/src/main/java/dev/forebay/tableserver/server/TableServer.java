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
import dev.forebay.tableserver.block.BlockCache;
import dev.forebay.tableserver.entry.EntryHeader;
import dev.forebay.tableserver.flush.FlushFiles;
import dev.forebay.tableserver.flush.FlushSchedule;
import dev.forebay.tableserver.read.BlockSources;
import dev.forebay.tableserver.read.ChangeReader;
import dev.forebay.tableserver.read.KeyRead;
import dev.forebay.tableserver.read.Pin;
import dev.forebay.tableserver.shard.Checkpoint;
import dev.forebay.tableserver.shard.HostedTable;
import dev.forebay.tableserver.shard.ShardStore;
import dev.forebay.tableserver.write.Admission;
import dev.forebay.tableserver.write.Appender;
import dev.forebay.tableserver.write.WritePath;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import org.apache.arrow.memory.BufferAllocator;

/** The table server of one node: it owns every shard, behind one log. */
public final class TableServer implements ShardOwner, ShardAccess, AutoCloseable {
    private final String name;
    private final Clock clock;
    private final Limits limits;
    private final BufferAllocator allocator;
    private final ShardStore store;
    private final WriteAheadLog log;
    private final BlockSources sources;
    private final Sealer sealer;
    private final WritePath writes;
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
     */
    public TableServer(
            Settings settings,
            Map<TableDefinition, Position> tables,
            TableId nextTableId,
            Lake lake,
            BufferAllocator parent) {
        name = settings.name();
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
        writes = new WritePath(
                store, appender, sources, this::awaitRoom, settings.scratchFolder(), clock, limits.ofWrites());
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
    public Written writeFlush(TableId table, String instant, Position from) {
        return flushFiles.write(store.table(table), instant, from);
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
        return List.copyOf(Pin.all(sources, store, tables, name));
    }

    @Override
    public Subscription subscribe(TableDefinition table, Start start, Selection selection, boolean follow) {
        return ChangeReader.open(sources, store.table(table), start, selection, follow, clock.instant());
    }

    @Override
    public BatchStream get(TableDefinition table, List<Object> key) {
        List<Object> typed = KeyText.typed(table, key);
        try (Pin pin = Pin.of(sources, store, table)) {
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
