package dev.forebay.tableserver.dedup;

import dev.forebay.model.batch.BatchBuilder;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.entry.BlockPlace;
import dev.forebay.tableserver.entry.LogEntry;
import dev.forebay.tableserver.read.BlockSources;
import dev.forebay.tableserver.shard.HostedTable;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Drops one table's repeats before they are logged. A row is dropped only for an original that is durable, or in the same
 * write. If another write that is still under way has claimed its key, it waits to see whether that one is stored.
 */
final class TableRepeats {
    private static final Duration MAX_WAIT = Duration.ofSeconds(30);
    private static final Duration TIDY_WAIT = Duration.ofSeconds(1);

    private final HostedTable table;
    private final BlockSources sources;
    private final Clock clock;
    private final Queue<OpenClaim> ended = new ConcurrentLinkedQueue<>();
    private final LongAdder dropped = new LongAdder();

    /** Only a write of several entries waits while it holds keys, so two of those could wait for each other. */
    private final Semaphore largeWrites = new Semaphore(1, true);

    /** Guards all below. */
    private final ReentrantLock lock = new ReentrantLock(true);

    private final StoredKeys stored;

    /** A sighting's stamp is the number of its claim. */
    private final KeyStore claimed;

    private final NavigableMap<Long, OpenClaim> open = new TreeMap<>();
    private long counter;
    private volatile long fileBytes;
    private volatile boolean closed;

    TableRepeats(HostedTable table, BlockSources sources, KeyMemory memory, Clock clock) {
        this.table = table;
        this.sources = sources;
        this.clock = clock;
        stored = new StoredKeys(table, sources, memory);
        claimed = new KeyStore(memory);
    }

    Claim claim(boolean large) {
        if (large) {
            await(() -> largeWrites.tryAcquire(MAX_WAIT.toNanos(), TimeUnit.NANOSECONDS), "another large write");
        }
        return new OpenClaim(table.definition().dedupColumns(), large);
    }

    /** Reads new changes while they are still in memory, frees what has expired, and merges files while writers go on. */
    void tidy() {
        for (KeyStore keys : List.of(stored.keys(), claimed)) {
            dueMerge(keys).ifPresent(merge -> {
                SpilledKeys merged = merge.run(this::checkOpen);
                lock.lock();
                try {
                    keys.endMerge(merge, merged);
                } finally {
                    lock.unlock();
                }
            });
        }
    }

    long droppedRows() {
        return dropped.sum();
    }

    long fileBytes() {
        return fileBytes;
    }

    /** Ends a reading of changes soon. */
    void stop() {
        closed = true;
    }

    void close() {
        stop();
        lock.lock();
        try (stored;
                claimed) {
            open.clear();
        } finally {
            lock.unlock();
        }
    }

    /** It gives up while a writer reads the window, so that the other tables are still tidied. */
    private Optional<KeyMerge> dueMerge(KeyStore keys) {
        await(() -> lock.tryLock(TIDY_WAIT.toNanos(), TimeUnit.NANOSECONDS), "its window's keys to be read");
        try {
            catchUp();
            return keys.dueMerge();
        } finally {
            lock.unlock();
        }
    }

    /** Claims are let go first, so that the rows of each that is gone are among the changes that are read. */
    private void catchUp() {
        checkOpen();
        for (OpenClaim claim = ended.poll(); claim != null; claim = ended.poll()) {
            open.remove(claim.number);
        }
        claimed.forgetBefore(open.isEmpty() ? counter + 1 : open.firstKey());
        stored.catchUp(clock.instant(), this::checkOpen);
        fileBytes = stored.keys().fileBytes() + claimed.fileBytes();
    }

    private void checkOpen() {
        if (closed) {
            table.checkOpen();
            throw new ForebayException(
                    ErrorCode.UNAVAILABLE, "Table " + table.definition().name() + " is closing; try again");
        }
    }

    private interface Wait {
        boolean succeeds() throws InterruptedException;
    }

    private void await(Wait wait, String what) {
        Runnable waited = table.use().waitingWrite();
        try {
            if (!wait.succeeds()) {
                throw new ForebayException(
                        ErrorCode.OVERLOADED,
                        "To find its repeats, a write to table %s has waited %d s for %s; try again"
                                .formatted(table.definition().name(), MAX_WAIT.toSeconds(), what));
            }
        } catch (InterruptedException interrupt) {
            throw ForebayException.interrupted(interrupt);
        } finally {
            waited.run();
        }
    }

    private record KeyedBlock(int shard, ColumnView[] columns, Fingerprints prints, BitSet repeats) {}

    private final class OpenClaim implements Claim {
        private final List<Column> key;
        private final AtomicBoolean holdsPermit;
        private final AtomicBoolean closing = new AtomicBoolean();
        private final CountDownLatch end = new CountDownLatch(1);

        /** 0 until it holds a key. */
        private volatile long number;

        OpenClaim(List<Column> key, boolean large) {
            this.key = key;
            holdsPermit = new AtomicBoolean(large);
        }

        @Override
        public LogEntry withoutRepeats(TableDefinition columns, LogEntry entry) {
            try {
                List<Layout> layouts = table.schemas().layouts(columns.schemaVersion());
                List<KeyedBlock> blocks = blocksOf(entry, columns, layouts);
                for (Optional<OpenClaim> rival = tryToClaim(blocks); rival.isPresent(); rival = tryToClaim(blocks)) {
                    CountDownLatch rivalsEnd = rival.get().end;
                    await(() -> rivalsEnd.await(MAX_WAIT.toNanos(), TimeUnit.NANOSECONDS), "another with the same key");
                }
                if (blocks.stream().allMatch(block -> block.repeats.isEmpty())) {
                    entry.buffer().getReferenceManager().retain();
                    return new LogEntry(entry.buffer(), entry.bytes());
                }
                return pack(blocks, layouts);
            } finally {
                entry.close();
            }
        }

        @Override
        public void complete() {
            largeWrites.release(holdsPermit.getAndSet(false) ? 1 : 0);
        }

        @Override
        public void close() {
            if (!closing.getAndSet(true)) {
                ended.add(this);
                end.countDown();
                complete();
            }
        }

        private List<KeyedBlock> blocksOf(LogEntry entry, TableDefinition columns, List<Layout> layouts) {
            if (!columns.columns().containsAll(key)) {
                throw keyChanged();
            }
            int[] places = columns.indexesOf(key);
            List<KeyedBlock> blocks = new ArrayList<>();
            for (BlockPlace place : entry.blocks()) {
                ColumnView[] views = entry.view(place, layouts);
                Fingerprints prints = Fingerprints.of(views, layouts, places, Rows.range(0, place.rows()));
                blocks.add(new KeyedBlock(place.shard(), views, prints, new BitSet()));
            }
            return blocks;
        }

        /** Claims all the keys, or none and gives a write to wait for. */
        private Optional<OpenClaim> tryToClaim(List<KeyedBlock> blocks) {
            await(() -> lock.tryLock(MAX_WAIT.toNanos(), TimeUnit.NANOSECONDS), "its window's keys to be read");
            try {
                catchUp();
                if (!stored.key().equals(key)) {
                    throw keyChanged();
                }
                Optional<OpenClaim> rival = open.size() > (number == 0 ? 0 : 1) ? rivalIn(blocks) : Optional.empty();
                if (rival.isEmpty()) {
                    number = number == 0 ? ++counter : number;
                    open.put(number, this);
                    blocks.forEach(this::claimNewKeys);
                }
                return rival;
            } finally {
                lock.unlock();
            }
        }

        private Optional<OpenClaim> rivalIn(List<KeyedBlock> blocks) {
            for (KeyedBlock block : blocks) {
                Fingerprints prints = block.prints;
                for (int nth = 0; nth < prints.keyed().count(); nth++) {
                    int row = prints.keyed().get(nth);
                    Sighting seen = claimed.find(prints.highs()[row], prints.lows()[row]);
                    if (seen != null && seen.stamp != number && open.containsKey(seen.stamp)) {
                        return Optional.ofNullable(open.get(seen.stamp));
                    }
                }
            }
            return Optional.empty();
        }

        private void claimNewKeys(KeyedBlock block) {
            Fingerprints prints = block.prints;
            long order = ++counter;
            for (int nth = 0; nth < prints.keyed().count(); nth++) {
                int row = prints.keyed().get(nth);
                long high = prints.highs()[row];
                long low = prints.lows()[row];
                Sighting seen = claimed.find(high, low);
                if ((seen != null && seen.stamp == number) || stored.holds(high, low)) {
                    block.repeats.set(row);
                } else {
                    claimed.put(high, low, number, order);
                }
            }
        }

        private LogEntry pack(List<KeyedBlock> blocks, List<Layout> layouts) {
            List<LogEntry.ShardRows> kept = new ArrayList<>();
            for (KeyedBlock block : blocks) {
                dropped.add(block.repeats.cardinality());
                Rows rows = Rows.range(0, block.columns[0].rows()).filter(row -> !block.repeats.get(row));
                if (rows.count() > 0) {
                    BatchBuilder builder = new BatchBuilder(layouts);
                    builder.add(block.columns, rows);
                    kept.add(new LogEntry.ShardRows(block.shard, builder));
                }
            }
            return LogEntry.pack(kept, sources.allocator());
        }

        private ForebayException keyChanged() {
            return new ForebayException(
                    ErrorCode.CONFLICT,
                    "The 'dedup.key' of table %s changed during a write, which stored nothing; try again"
                            .formatted(table.definition().name()));
        }
    }
}
