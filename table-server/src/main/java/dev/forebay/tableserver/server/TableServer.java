package dev.forebay.tableserver.server;

import dev.forebay.lake.Lake;
import dev.forebay.log.Journal;
import dev.forebay.log.WriteAheadLog;
import dev.forebay.master.ShardOwner;
import dev.forebay.master.state.Decisions;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.service.AtomicWrite;
import dev.forebay.model.service.DirectWriteService;
import dev.forebay.model.service.ServedTable;
import dev.forebay.model.service.Start;
import dev.forebay.model.service.Subscription;
import dev.forebay.model.service.TableProgress;
import dev.forebay.model.service.TableWrites;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.value.Micros;
import dev.forebay.tableserver.HeldCut;
import dev.forebay.tableserver.KeyAccess;
import dev.forebay.tableserver.PinnedTable;
import dev.forebay.tableserver.PlanAccess;
import dev.forebay.tableserver.ShardAccess;
import dev.forebay.tableserver.Staging;
import dev.forebay.tableserver.TableEdit;
import dev.forebay.tableserver.TableLoad;
import dev.forebay.tableserver.ViewAccess;
import dev.forebay.tableserver.block.BlockCache;
import dev.forebay.tableserver.commit.CommitFollower;
import dev.forebay.tableserver.entry.EntryHeader;
import dev.forebay.tableserver.flush.FlushFiles;
import dev.forebay.tableserver.flush.FlushSchedule;
import dev.forebay.tableserver.index.KeyIndexes;
import dev.forebay.tableserver.plan.TablePlans;
import dev.forebay.tableserver.read.BlockSources;
import dev.forebay.tableserver.read.ChangeReader;
import dev.forebay.tableserver.read.Pins;
import dev.forebay.tableserver.read.ServedShards;
import dev.forebay.tableserver.shard.ChangeWaits;
import dev.forebay.tableserver.shard.Checkpoint;
import dev.forebay.tableserver.shard.HostedTable;
import dev.forebay.tableserver.shard.ShardStore;
import dev.forebay.tableserver.shard.Whereabouts;
import dev.forebay.tableserver.shard.WriterGate;
import dev.forebay.tableserver.store.Stores;
import dev.forebay.tableserver.write.Admission;
import dev.forebay.tableserver.write.Appender;
import dev.forebay.tableserver.write.DirectWritePath;
import dev.forebay.tableserver.write.Edits;
import dev.forebay.tableserver.write.ProducedWrites;
import dev.forebay.tableserver.write.StagedWrites;
import dev.forebay.tableserver.write.Watermarks;
import dev.forebay.tableserver.write.WritePath;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;

/** Serves the tables of one group, behind its log, for as long as this node owns the group. */
public final class TableServer implements ShardOwner, ShardAccess, AutoCloseable {

    private final Clock clock;

    private final BufferAllocator allocator;
    private final ShardStore store;
    private final Journal journal;
    private final WriteAheadLog log;
    private final BlockSources sources;
    private final Sealer sealer;
    private final TopicCleaner cleaner;
    private final Pins pins;
    private final TablePlans plans;
    private final WritePath writes;
    private final Edits edits;
    private final Staging staging;
    private final ProducedWrites produced;
    private final DirectWritePath directWrites;
    private final CommitFollower commits;
    private final TableTransfers transfers;
    private final TableCopies copies;
    private final FlushFiles flushFiles;
    private final FlushSchedule flushSchedule;
    private final Watermarks watermarks;
    private final Chores chores = new Chores();

    private final LocalState localState;
    private final KeyIndexes indexes;
    private final KeyAccess keys;
    private final TableServerMetrics metrics;

    /**
     * Where and within what a table server runs.
     *
     * @param name how {@code t$shards} names it
     * @param folder where messages say that its journal is
     * @param cache shared by a node's table servers
     */
    public record Settings(
            String name,
            Journal journal,
            Path folder,
            Path scratchFolder,
            Clock clock,
            Limits limits,
            BlockCache cache,
            LocalState localState,
            Whereabouts whereabouts) {}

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
            BufferAllocator allocator) {
        this.allocator = allocator;
        journal = settings.journal();

        clock = settings.clock();
        Limits limits = settings.limits();
        Checkpoint checkpoint = journal.checkpoint().map(Checkpoint::decode).orElseGet(Checkpoint::empty);
        store = new ShardStore(checkpoint, tables, lake, settings.cache(), settings.whereabouts());
        RecoveryChecks checks = new RecoveryChecks(settings.folder(), nextTableId);
        checkpoint.tables().keySet().forEach(checks::catalogHad);
        log = journal.open((address, entry) -> {
            checks.catalogHad(EntryHeader.read(entry).table());
            store.apply(address, entry, null);
        });
        store.abandonStaged();
        store.tables().forEach(table -> table.use().forgetWrites());
        store.tables().forEach(table -> table.statements().knowNothingBefore(table.end()));
        try {
            store.tables().forEach(checks::logReachesLake);
        } catch (ForebayException refusal) {
            log.close();
            throw refusal;
        }
        sources = new BlockSources(store.cache(), log, allocator);
        Appender appender = new Appender(log, store, clock, allocator);
        sealer = new Sealer(store, appender, sources, journal, clock, limits);
        pins = new Pins(sources, store, settings.name(), journal::confirm);
        plans = new TablePlans(sources, store, pins, table -> beginRead(List.of(table)), clock);
        localState = settings.localState();
        indexes = new KeyIndexes(
                store,
                new KeyIndexes.Means(sources, pins, localState.stores(), clock, new LongAdder()),
                localState.keyIndexes());
        keys = new ServedKeys(indexes, table -> beginRead(List.of(table)).get(0), allocator);
        WriterPacing pacing = new WriterPacing(sealer, limits.unflushedBytes());
        writes = new WritePath(store, appender, indexes, pacing, settings.scratchFolder(), limits.ofWrites());
        edits = new Edits(writes, flush);
        staging = new StagedWrites(writes, journal::confirm);
        produced = new ProducedWrites(writes);
        directWrites = new DirectWritePath(writes, edits, clock, journal::confirm);
        commits = new CommitFollower(store, appender, pins, writes.resolved()::restage, allocator, journal::confirm);
        transfers = new TableTransfers(store, sealer, appender, journal::confirm, allocator);
        copies = new TableCopies(store, sealer, appender, commits, journal, allocator);
        flushFiles = new FlushFiles(sources, limits.chunkBytes(), limits.flushBytes());
        flushSchedule = new FlushSchedule(store, clock, limits.flushBytes());
        watermarks = new Watermarks(writes, clock);
        cleaner = new TopicCleaner(store, sources, sealer, clock);
        metrics = new TableServerMetrics(
                store, sealer, clock, new TableServerMetrics.Parts(log, appender, pacing, writes.repeats(), indexes));
        sealer.start();
        chores.start("watermarks", watermarks::tick);
        chores.start("dedup", writes.repeats()::tidy);
        chores.start("key-indexes", indexes::tidy);
        cleaner.start();
    }

    public TableWrites writes() {
        return writes;
    }

    public DirectWriteService directWrites() {
        return directWrites;
    }

    public ProducedWrites produced() {
        return produced;
    }

    public Staging staging() {
        return staging;
    }

    /** Starts to carry out the master's decisions about the transactions in this group's tables. */
    public void follow(Decisions decisions, int group) {
        commits.start(decisions, group);
    }

    /** An atomic write that counts as one batch of a streaming writer, unless it has no rows. */
    public AtomicWrite beginNumbered(TableDefinition table, UUID writer, long sequence) {
        return writes.beginNumbered(table, writer, sequence);
    }

    /** Seals every acknowledged change into segments, applies the retention, and cuts the log. */
    public void checkpoint() {
        sealer.seal();
    }

    public Optional<ForebayException> failure() {
        return log.failure();
    }

    public TableServerMetrics metrics() {
        return metrics;
    }

    public TableCopies copies() {
        return copies;
    }

    public TableTransfers transfers() {
        return transfers;
    }

    public List<TableLoad> loads() {
        return store.tables().stream()
                .map(table -> table.use()
                        .load(
                                table.definition().id(),
                                IntStream.range(0, table.definition().shards())
                                        .mapToLong(table::memoryBytes)
                                        .sum()))
                .toList();
    }

    @Override
    public void open(TableDefinition table, Position flushed) {
        store.open(table, flushed);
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
        journal.confirm();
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
        table.clock().learnFlushed();
        if (table.hasUnflushedEdits()
                || table.clock().isUnflushed()
                || !table.end().equals(flushed)) {
            return true;
        }
        // After a start a table can be due for what turns out to be in the lake.
        table.markFlushed(flushed);
        return false;
    }

    @Override
    public void heartbeat(TableDefinition table, Instant time, Optional<Integer> shard) {
        watermarks.heartbeat(table, time, shard);
    }

    @Override
    public boolean awaitComplete(TableId table, Instant time, Duration maxWait) {
        return store.table(table).clock().awaitComplete(Micros.of(time), maxWait);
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
    public void removeAbandonedWrites(TableId table) {
        directWrites.removeAbandoned(store.table(table));
    }

    @Override
    public boolean awaitOpenEdits(TableId table, Duration maxWait) {
        return store.table(table).editTurns().awaitAnnounced(maxWait);
    }

    @Override
    public void purge(Position flushed) {
        HostedTable table = store.table(flushed.table());
        plans.revokeLeases(flushed.table());
        commits.discardEnded(table);
        directWrites.removeAbandoned(table);
        new TablePurge(sources, sealer, cleaner).run(table, flushed);
        indexes.discard(table);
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
        if (tables.size() > 1
                && tables.stream().anyMatch(table -> store.table(table).arrival() > 0)) {
            // A table from another group can be ahead of the others in the master's commits, or behind them.
            try (HeldCut cut = hold(tables)) {
                return cut.pin(cut.decided());
            }
        }
        beginRead(tables);
        return List.copyOf(pins.all(tables));
    }

    @Override
    public HeldCut hold(List<TableDefinition> tables) {
        beginRead(tables);
        return commits.hold(tables);
    }

    @Override
    public PinnedTable pinAt(TableDefinition table, Instant time) {
        beginRead(List.of(table));
        return pins.at(table, time, clock.instant());
    }

    @Override
    public PinnedTable pinAt(TableDefinition table, Position position) {
        beginRead(List.of(table));
        return pins.at(table, position, position);
    }

    @Override
    public PlanAccess plans() {
        return plans;
    }

    @Override
    public TableEdit beginEdit(TableDefinition table) {
        store.standby().checkWritable(table);
        beginRead(List.of(table));
        return edits.begin(table);
    }

    @Override
    public TableEdit beginEdit(TableDefinition table, Supplier<Position> start) {
        store.standby().checkWritable(table);
        return edits.begin(table, start);
    }

    @Override
    public Subscription subscribe(TableDefinition table, Start start, Selection selection, boolean follow) {
        beginRead(List.of(table));
        return store.standby()
                .reading(
                        List.of(table),
                        () -> ChangeReader.open(
                                sources, store.table(table), table, start, selection, follow, clock.instant()));
    }

    /** For {@code ShardReads}. */
    public ServedTable served(TableDefinition table) {
        return store.standby().reading(List.of(table), () -> ServedShards.of(sources, journal, store.table(table)));
    }

    @Override
    public ViewAccess views() {
        return new ServedViews(store, pins, writes, localState, allocator);
    }

    @Override
    public TableProgress awaitProgress(TableDefinition table, Optional<TableProgress> seen, Duration maxWait) {
        journal.confirm();
        return ChangeWaits.forProgress(store.table(table), seen, maxWait);
    }

    @Override
    public KeyAccess keys() {
        return keys;
    }

    @Override
    public AtomicWrite beginIfUnchanged(TableDefinition table, Position read) {
        return writes.beginIfUnchanged(table, read);
    }

    @Override
    public AtomicWrite beginAlone(TableDefinition table) {
        return writes.beginAlone(table);
    }

    @Override
    public void close() {
        close(new ForebayException(ErrorCode.UNAVAILABLE, "The server is stopping"));
    }

    /** Calls that are under way, and later ones, fail with {@code reason}. */
    public void close(ForebayException reason) {
        plans.close();
        commits.stop();
        writes.repeats().stop();
        cleaner.close();
        sealer.close();
        log.close();
        commits.close();
        chores.close();
        indexes.close(localState.lasts());
        store.close(reason);
        writes.repeats().close();
        writes.expressions().close();
        if (!localState.lasts()) {
            Stores.remove(localState.folder());
        }
    }

    /** A deposed owner would not have the writes that its successor has acknowledged. */
    private List<HostedTable> beginRead(List<TableDefinition> tables) {
        journal.confirm();
        List<HostedTable> hosted = tables.stream().map(store::table).toList();
        hosted.forEach(table -> table.use().read());
        hosted.forEach(ServedViews::awaitRowsOfItsColumns);
        return hosted;
    }
}
