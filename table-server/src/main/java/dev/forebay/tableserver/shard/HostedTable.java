package dev.forebay.tableserver.shard;

import dev.forebay.lake.Lake;
import dev.forebay.lake.LakeTable;
import dev.forebay.lake.SideFiles;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.block.Block;
import dev.forebay.tableserver.block.BlockCache;
import dev.forebay.tableserver.segment.Segment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** The shards of one table on this server. Its monitor guards them, and wakes the readers who wait for changes. */
public final class HostedTable {
    private final TableDefinition definition;
    private final Schema writeSchema;
    private final List<Layout> layouts;
    private final Lake lake;
    private final BlockCache cache;
    private final List<Shard> shards = new ArrayList<>();
    private final List<Hold> holds = new ArrayList<>();
    private final FlushBacklog backlog = new FlushBacklog();
    private final WriterGate gate;
    /** Held while segments are written or removed, so that a drop can wait for that to end. */
    private final Object folderLock = new Object();

    private @Nullable ForebayException gone;

    HostedTable(TableDefinition definition, List<ShardImage> images, Position flushed, Lake lake, BlockCache cache) {
        this.definition = definition;
        this.lake = lake;
        this.cache = cache;
        writeSchema = ArrowSchemas.forWrite(definition);
        layouts = Layout.of(writeSchema);
        gate = new WriterGate(definition.name());
        for (int shard = 0; shard < images.size(); shard++) {
            shards.add(new Shard(images.get(shard), flushed.offset(shard)));
            if (flushed.offset(shard) < images.get(shard).sealedOffset()) {
                // Their size and age are not kept, so these changes are flushed at once.
                backlog.add(0, 0);
            }
        }
    }

    public TableDefinition definition() {
        return definition;
    }

    public Schema writeSchema() {
        return writeSchema;
    }

    /** Of the table's blocks. */
    public List<Layout> layouts() {
        return layouts;
    }

    public LakeTable lake() {
        return lake.table(definition);
    }

    public SideFiles segmentFiles() {
        return lake.changeSegments(definition);
    }

    public FlushBacklog backlog() {
        return backlog;
    }

    public WriterGate gate() {
        return gate;
    }

    /**
     * False if the table is gone.
     *
     * @param clockMicros what the clock showed, which is less than {@code timeMicros} after it was set back
     */
    synchronized boolean publish(List<Block> blocks, long commit, long timeMicros, long clockMicros) {
        if (gone != null) {
            return false;
        }
        for (Block block : blocks) {
            Shard shard = shards.get(block.place().shard());
            shard.append(block, commit, timeMicros);
            if (block.endOffset() > shard.flushedOffset()) {
                backlog.add(BlockCache.weight(block), clockMicros);
            }
        }
        notifyAll();
        return true;
    }

    public synchronized Position earliest() {
        return position(Shard::earliestOffset);
    }

    public synchronized Position sealed() {
        return position(Shard::sealedOffset);
    }

    public synchronized Position flushed() {
        return position(Shard::flushedOffset);
    }

    public synchronized Position end() {
        return position(Shard::nextOffset);
    }

    public synchronized long expiredThroughMicros() {
        return shards.stream().mapToLong(Shard::expiredThroughMicros).max().orElseThrow();
    }

    public synchronized long memoryBytes(int shard) {
        return shards.get(shard).memoryBytes(cache);
    }

    /** Of an offset before the shard's end. */
    public synchronized Location locate(int shard, long offset) {
        checkKept(shard, offset);
        return shards.get(shard).locate(offset);
    }

    public synchronized void checkKept(int shard, long offset) {
        checkOpen();
        if (offset < shards.get(shard).earliestOffset()) {
            throw expired("Offset " + offset + " of shard " + shard);
        }
    }

    public ForebayException expired(String what) {
        return new ForebayException(
                ErrorCode.POSITION_EXPIRED,
                "%s of table %s is past its changelog.retention; the earliest position is %s"
                        .formatted(what, definition.name(), earliest()));
    }

    /** Waits until the table has more than this many changes, and gives its end. */
    public synchronized Position awaitMoreThan(long changes, Duration maxWait) {
        Waits.until(this, () -> gone != null || total() > changes, maxWait);
        checkOpen();
        return end();
    }

    /** The end, from which on changes count towards the next flush. */
    public synchronized Position cutForFlush() {
        checkOpen();
        backlog.cut();
        return end();
    }

    public synchronized void markFlushed(Position position) {
        for (int shard = 0; shard < shards.size(); shard++) {
            shards.get(shard).flushed(position.offset(shard), cache);
        }
        backlog.flushed(flushed().equals(end()));
    }

    public synchronized void markSealed(Segment segment) {
        shards.get(segment.shard()).sealed(segment, cache);
    }

    public synchronized boolean hasUnsealedBefore(long micros) {
        return shards.stream().anyMatch(shard -> shard.hasUnsealedBefore(micros));
    }

    /** Applies the retention, and tells whether any segment went. The files stay until a checkpoint is without them. */
    public synchronized boolean expire(long nowMicros) {
        long before =
                nowMicros - TimeUnit.MICROSECONDS.convert(definition.options().changelogRetention());
        boolean any = false;
        for (int shard = 0; shard < shards.size(); shard++) {
            long held = Long.MAX_VALUE;
            for (Hold hold : holds) {
                held = Math.min(held, hold.from.offset(shard));
            }
            any |= shards.get(shard).expire(before, held);
        }
        return any;
    }

    /** Keeps retention away from every change that is unflushed now. */
    public synchronized Hold holdUnflushed() {
        return hold(flushed());
    }

    /** Keeps retention away from every change. */
    public synchronized Hold holdAll() {
        return hold(earliest());
    }

    public synchronized List<ShardImage> images() {
        return shards.stream().map(Shard::image).toList();
    }

    /** Runs work on the table's segment files, unless the table is gone or goes meanwhile. */
    public void inFolder(Runnable work) {
        synchronized (folderLock) {
            try {
                checkOpen();
                work.run();
            } catch (ForebayException failure) {
                if (!isGone()) {
                    throw failure;
                }
            }
        }
    }

    public synchronized boolean isGone() {
        return gone != null;
    }

    public synchronized void checkOpen() {
        if (gone != null) {
            throw new ForebayException(gone.code(), gone.getMessage());
        }
    }

    /** Frees the blocks; every later call fails with {@code reason}. */
    void close(ForebayException reason) {
        synchronized (this) {
            gone = reason;
            notifyAll();
        }
        backlog.failed();
        synchronized (folderLock) {
            synchronized (this) {
                shards.forEach(shard -> shard.clear(cache));
            }
        }
    }

    private Hold hold(Position from) {
        checkOpen();
        Hold hold = new Hold(from);
        holds.add(hold);
        return hold;
    }

    private long total() {
        long total = 0;
        for (Shard shard : shards) {
            total += shard.nextOffset();
        }
        return total;
    }

    private Position position(ToLongFunction<Shard> offset) {
        Long[] offsets = new Long[shards.size()];
        Arrays.setAll(offsets, shard -> offset.applyAsLong(shards.get(shard)));
        return new Position(definition.id(), List.of(offsets));
    }

    /** While it is open, the changes from its position on stay readable. */
    public final class Hold implements AutoCloseable {
        private final Position from;

        private Hold(Position from) {
            this.from = from;
        }

        public Position from() {
            return from;
        }

        @Override
        public void close() {
            synchronized (HostedTable.this) {
                holds.remove(this);
            }
        }
    }
}
