package dev.forebay.tableserver.shard;

import dev.forebay.lake.Lake;
import dev.forebay.log.LogAddress;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Producers;
import dev.forebay.model.service.TableWrites;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.tableserver.Bookmark;
import dev.forebay.tableserver.block.Block;
import dev.forebay.tableserver.block.BlockCache;
import dev.forebay.tableserver.entry.BlockPlace;
import dev.forebay.tableserver.entry.CommitNote;
import dev.forebay.tableserver.entry.EntryHeader;
import dev.forebay.tableserver.entry.LogEntry;
import dev.forebay.tableserver.entry.WriteIdentity;
import dev.forebay.tableserver.eventtime.Events;
import dev.forebay.tableserver.eventtime.TableTime;
import dev.forebay.tableserver.eventtime.TimeNote;
import dev.forebay.tableserver.precommit.PreCommitsImage;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.arrow.memory.ArrowBuf;
import org.jspecify.annotations.Nullable;

/**
 * The state machine behind the log. Entries are applied in log order, live or in a replay, and only here do rows get
 * their offsets and repeats get dropped. Its monitor makes each commit, and each cut across tables, one step.
 */
public final class ShardStore {
    private final Lake lake;
    private final BlockCache cache;
    private final Map<TableId, HostedTable> tables = new ConcurrentHashMap<>();
    /** The tables that are on their way to or from another group. Guarded by this. */
    private final Map<TableId, TableImage> parked;

    private final Whereabouts whereabouts;
    private final StandbyGate standby;
    private final RetryMemory retries;

    /** The blocks of the one large write that is being logged. */
    private final List<Block> staged = new ArrayList<>();

    private long staging;
    private int stagedEntries;
    private Events stagedEvents = Events.NONE;
    private long index;
    /** Counts the entries, and jumps ahead of the commits that an arriving table has had. */
    private long commit;

    private long timeMicros;
    private long appliedBytes;
    private long appliedBlocks;
    private long committedRows;
    private volatile @Nullable ForebayException closed;

    /** Each table comes with the position up to which it is flushed. */
    public ShardStore(
            Checkpoint checkpoint,
            Map<TableDefinition, Position> known,
            Lake lake,
            BlockCache cache,
            Whereabouts whereabouts) {
        this.whereabouts = whereabouts;
        standby = new StandbyGate(whereabouts);
        this.lake = lake;
        this.cache = cache;
        retries = RetryMemory.decode(checkpoint.retries());
        commit = checkpoint.commit();
        timeMicros = checkpoint.timeMicros();
        parked = new HashMap<>(checkpoint.tables());
        known.forEach(this::open);
    }

    /** How much has been applied since the start. */
    public record Progress(long bytes, long blocks, long rows) {}

    /** How far a table has come. */
    public record End(Position position, PreCommitsImage preCommits, TableTime time, Bookmark bookmark) {
        static End of(HostedTable table) {
            return new End(
                    table.end(),
                    table.preCommits().image(),
                    table.clock().time(),
                    table.feed().bookmark());
        }
    }

    /**
     * The state after one entry: what a checkpoint holds once every table is sealed up to its end.
     *
     * @param index of that entry in the log; 0 if none has been applied since the start
     */
    public record Cut(
            long index,
            long commit,
            long timeMicros,
            byte[] retries,
            Map<HostedTable, End> ends,
            Map<TableId, TableImage> parked,
            Progress progress) {
        public Handover handover(TableId table, TableImage image) {
            return new Handover(table, commit, timeMicros, retries, image);
        }
    }

    /** Serves a table from the image that is parked here, or else as a new one. Can be repeated. */
    public synchronized void open(TableDefinition table, Position flushed) {
        checkOpen();
        if (!tables.containsKey(table.id())) {
            TableImage image = Objects.requireNonNullElse(parked.remove(table.id()), TableImage.empty(table));
            tables.put(table.id(), new HostedTable(table, image, flushed, lake, cache, standby));
        }
    }

    public void drop(TableId id) {
        HostedTable table = tables.get(id);
        if (table != null) {
            table.close(dropped(table.definition().name().toString()));
        }
        synchronized (this) {
            tables.remove(id);
            parked.remove(id);
        }
    }

    /** Stops serving a table that takes no more writes, and keeps its image. */
    public void park(HostedTable table, TableImage image, ForebayException reason) {
        synchronized (this) {
            parked.put(table.definition().id(), image);
            tables.remove(table.definition().id());
        }
        table.close(reason);
    }

    public Optional<HostedTable> find(TableId id) {
        return Optional.ofNullable(tables.get(id));
    }

    public HostedTable table(TableId id) {
        return find(id).orElseThrow(() -> absent(id, "number " + id));
    }

    /** A caller can have a new definition from the catalog before the master has passed it on. */
    public HostedTable table(TableDefinition table) {
        HostedTable hosted = find(table.id())
                .orElseThrow(() -> absent(table.id(), table.name().toString()));
        if (table.schemaVersion() > hosted.definition().schemaVersion()) {
            hosted.redefine(table);
        }
        return hosted;
    }

    public Collection<HostedTable> tables() {
        return tables.values();
    }

    public Lake lake() {
        return lake;
    }

    public StandbyGate standby() {
        return standby;
    }

    public BlockCache cache() {
        return cache;
    }

    /**
     * Applies one entry.
     *
     * @param resident the entry's own buffer, to keep in memory; null in a replay
     */
    public synchronized Receipt apply(LogAddress address, ByteBuffer entry, @Nullable ArrowBuf resident) {
        EntryHeader header = EntryHeader.read(entry);
        List<BlockPlace> places = BlockPlace.read(entry);
        index = address.index();
        commit++;
        timeMicros = Math.max(timeMicros, header.timeMicros());
        appliedBytes += entry.remaining();
        if (header.kind() == EntryHeader.Kind.ARRIVAL) {
            arrive(Handover.decode(LogEntry.markerOf(entry, places)));
            return Receipt.ACCEPTED;
        }
        if (header.kind() == EntryHeader.Kind.FOLLOWED) {
            Handover copy = Handover.decode(LogEntry.markerOf(entry, places));
            catchUpWith(copy);
            find(copy.table()).ifPresent(table -> table.follow(copy.image()));
            return Receipt.ACCEPTED;
        }
        if (header.kind() == EntryHeader.Kind.COMMIT) {
            commit(CommitNote.read(LogEntry.markerOf(entry, places)), header.timeMicros());
            return Receipt.ACCEPTED;
        }
        if (header.kind() == EntryHeader.Kind.TIME_NOTE) {
            TimeNote note = TimeNote.read(LogEntry.markerOf(entry, places));
            find(header.table()).ifPresent(table -> table.clock().noted(note, timeMicros, header.timeMicros()));
            return Receipt.ACCEPTED;
        }
        List<Block> blocks = new ArrayList<>();
        for (BlockPlace place : places) {
            Block block = new Block(address, place, header.schemaVersion());
            blocks.add(block);
            if (resident != null) {
                cache.add(block, resident);
            }
        }
        appliedBlocks += blocks.size();
        Marker marker = Marker.read(LogEntry.markerOf(entry, places));
        Events events = find(header.table())
                .map(table -> table.clock().eventsOf(header, places, entry, resident))
                .orElse(Events.NONE);
        return applyRows(header, marker, blocks, events);
    }

    private Receipt applyRows(EntryHeader header, Marker marker, List<Block> blocks, Events events) {
        if (header.kind() == EntryHeader.Kind.PRE_COMMIT) {
            return unlessProducedBefore(header, blocks, () -> preCommit(header, blocks, events));
        }
        if (header.staging() == 0) {
            return unlessProducedBefore(header, blocks, () -> commit(header, marker, blocks, events));
        }
        if (header.staging() != staging) {
            abandonStaged();
            staging = header.staging();
        }
        staged.addAll(blocks);
        stagedEvents = stagedEvents.plus(events);
        if (stagedEntries++ != header.stagedBefore()) {
            abandonStaged();
            return Receipt.refused(new ForebayException(
                    ErrorCode.UNAVAILABLE,
                    "Part of the write could not be logged, so none of it is stored; try again"));
        }
        if (!header.commits()) {
            return Receipt.ACCEPTED;
        }
        List<Block> all = List.copyOf(staged);
        staged.clear();
        return unlessProducedBefore(header, all, () -> commit(header, marker, all, stagedEvents));
    }

    /** Forgets a large write that will not commit. */
    public synchronized void abandonStaged() {
        staged.forEach(cache::remove);
        staged.clear();
        stagedEntries = 0;
        stagedEvents = Events.NONE;
    }

    /** The tables at one moment. */
    public synchronized List<TableCut> cuts(List<HostedTable> some) {
        return some.stream().map(HostedTable::cut).toList();
    }

    /** Call it while no large write is being logged. */
    public synchronized Cut cut() {
        Map<HostedTable, End> ends = new HashMap<>();
        tables.values().forEach(table -> ends.put(table, End.of(table)));
        parked.entrySet()
                .removeIf(table ->
                        !whereabouts.mayArrive(table.getKey(), table.getValue().arrival()));
        return new Cut(index, commit, timeMicros, retries.encode(), ends, Map.copyOf(parked), progress());
    }

    /** Of one table alone. */
    public synchronized Cut cut(HostedTable table) {
        byte[] own = retries.of(table.definition().id()).encode();
        return new Cut(index, commit, timeMicros, own, Map.of(table, End.of(table)), Map.of(), progress());
    }

    /** Of each of these tables alone, at one moment. */
    public synchronized List<Cut> cutEach(List<HostedTable> some) {
        return some.stream().map(this::cut).toList();
    }

    public synchronized Progress progress() {
        return new Progress(appliedBytes, appliedBlocks, committedRows);
    }

    /** The count of rows that the first request with this key stored. */
    public synchronized OptionalLong rowsOf(UUID key, long nowMicros) {
        return retries.rowsOf(key, Math.max(timeMicros, nowMicros));
    }

    public synchronized boolean isRepeat(TableId table, WriteIdentity identity) {
        return identity instanceof WriteIdentity.Produced batch
                ? retries.producers().judge(table, batch).isPresent()
                : retries.isRepeat(identity, timeMicros);
    }

    public synchronized boolean hasRoomForKey(TableId table, int maxKeys, long nowMicros) {
        return retries.hasRoomForKey(table, maxKeys, nowMicros);
    }

    /** Every later call fails with {@code reason}. */
    public void close(ForebayException reason) {
        synchronized (this) {
            closed = reason;
        }
        tables.values().forEach(table -> table.close(reason));
        tables.clear();
        abandonStaged();
    }

    private void catchUpWith(Handover handover) {
        commit = Math.max(commit, handover.commit());
        timeMicros = Math.max(timeMicros, handover.timeMicros());
        retries.addAll(RetryMemory.decode(handover.retries()), timeMicros);
    }

    /** A replay finds the table served already, from an earlier stay or from nothing, and starts it afresh. */
    private void arrive(Handover handover) {
        catchUpWith(handover);
        TableImage image = handover.image();
        HostedTable served = tables.get(handover.table());
        if (served == null) {
            parked.merge(handover.table(), image, (old, next) -> next.arrival() > old.arrival() ? next : old);
        } else if (image.arrival() > served.arrival()) {
            tables.put(
                    handover.table(),
                    new HostedTable(served.definition(), image, served.flushed(), lake, cache, standby));
            served.close(notHere(served.definition().name().toString()));
        }
    }

    /** Stores a write. If it is a producer's, it must be the next in its sequence, and learns its offset. */
    private Receipt unlessProducedBefore(EntryHeader header, List<Block> blocks, Supplier<Receipt> store) {
        if (!(header.identity() instanceof WriteIdentity.Produced batch)) {
            return store.get();
        }
        Optional<Receipt> earlier = retries.producers().judge(header.table(), batch);
        if (earlier.isPresent()) {
            blocks.forEach(cache::remove);
            return earlier.get();
        }
        LongSupplier end = () -> find(header.table())
                .map(table -> table.nextOffset(batch.origin().shard()))
                .orElse(0L);
        long first = end.getAsLong();
        Receipt stored = store.get();
        long offset = end.getAsLong() - first == batch.rows() ? first : Producers.NO_OFFSET;
        retries.producers().remember(header.table(), batch, offset, commit, timeMicros);
        return new Receipt(offset, stored.refusal());
    }

    private Receipt commit(EntryHeader header, Marker marker, List<Block> blocks, Events events) {
        // Also for a dropped table: what is remembered must not depend on which tables a replay finds.
        RetryMemory.Verdict verdict = retries.admit(header.table(), header.identity(), timeMicros);
        HostedTable table = tables.get(header.table());
        if (verdict == RetryMemory.Verdict.STORE
                && table != null
                && publish(table, marker, blocks, header.timeMicros())) {
            // The blocks that go with a marker are given again, and were events when they first came.
            table.clock().published(marker.isBatchChange() ? marker.events() : events, timeMicros, header.timeMicros());
            return Receipt.ACCEPTED;
        }
        blocks.forEach(cache::remove);
        if (verdict == RetryMemory.Verdict.OUT_OF_SEQUENCE
                && header.identity() instanceof WriteIdentity.Sequenced batch) {
            long next = retries.nextSequence(batch.writer());
            return Receipt.refused(new ForebayException(
                    ErrorCode.OUT_OF_SEQUENCE,
                    "The writer sent batch %d, but its next must be %d%s"
                            .formatted(batch.sequence(), next, next == 0 ? ": " + TableWrites.UNKNOWN_WRITER : "")));
        }
        return verdict == RetryMemory.Verdict.REPEAT
                ? Receipt.ACCEPTED
                : Receipt.refused(dropped(
                        table == null
                                ? "number " + header.table()
                                : table.definition().name().toString()));
    }

    private Receipt preCommit(EntryHeader header, List<Block> blocks, Events events) {
        HostedTable table = tables.get(header.table());
        int sequence = table != null && header.identity() instanceof WriteIdentity.Produced
                ? table.preCommits().sizeOf(header.staging()).batches()
                : header.stagedBefore();
        boolean added = table != null && table.preCommits().add(header.staging(), sequence, blocks);
        if (table != null && header.staging() >= 0) {
            table.clock().staged(header, events);
        }
        if (added) {
            return Receipt.ACCEPTED;
        }
        blocks.forEach(cache::remove);
        if (table == null || table.isGone()) {
            return Receipt.refused(dropped("number " + header.table()));
        }
        int next = table.preCommits().sizeOf(header.staging()).batches();
        return sequence < next
                ? Receipt.ACCEPTED
                : Receipt.refused(new ForebayException(
                        ErrorCode.OUT_OF_SEQUENCE,
                        "The transaction sent batch %d to table %s, but its next must be %d"
                                .formatted(sequence, table.definition().name(), next)));
    }

    private void commit(CommitNote note, long clockMicros) {
        for (TableId id : note.tables()) {
            find(id).ifPresent(table -> table.preCommits()
                    .take(note.transaction(), note.number())
                    .ifPresent(rows -> {
                        if (!publish(table, new Marker(rows.segments(), null), rows.blocks(), clockMicros)) {
                            rows.blocks().forEach(cache::remove);
                            return;
                        }
                        table.clock().committed(note.transaction(), timeMicros, clockMicros);
                    }));
        }
    }

    /** False if the table is gone. */
    private boolean publish(HostedTable table, Marker marker, List<Block> blocks, long clockMicros) {
        if (!table.publish(marker, blocks, commit, timeMicros, clockMicros)) {
            return false;
        }
        committedRows += marker.rows();
        blocks.forEach(block -> committedRows += block.place().rows());
        return true;
    }

    private static ForebayException dropped(String table) {
        return new ForebayException(ErrorCode.NOT_FOUND, "Table " + table + " was dropped");
    }

    private ForebayException absent(TableId id, String table) {
        checkOpen();
        return whereabouts.mayExist(id) ? notHere(table) : dropped(table);
    }

    private static ForebayException notHere(String table) {
        return new ForebayException(ErrorCode.NOT_OWNER, "Table " + table + " is not served here");
    }

    private void checkOpen() {
        ForebayException reason = closed;
        if (reason != null) {
            throw new ForebayException(reason.code(), reason.getMessage());
        }
    }
}
