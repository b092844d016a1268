package dev.forebay.master;

import static org.awaitility.Awaitility.await;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.Lake;
import dev.forebay.lake.LakeTable;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Owns tables of one shard, whose nth change is the row with id n. Like a table server, it outlives a crash. */
public final class CountingOwner implements ShardOwner {
    private final Map<TableId, Long> ends = new ConcurrentHashMap<>();
    private final Map<TableId, TableDefinition> open = new ConcurrentHashMap<>();
    private final Map<TableId, Position> told = new ConcurrentHashMap<>();
    private final Set<TableId> due = new HashSet<>();
    private final Set<TableId> failing = ConcurrentHashMap.newKeySet();
    private final BufferAllocator allocator;
    private volatile Lake lake;

    /** Each runs after the step of its name, and may throw or wait. */
    volatile Consumer<TableId> afterOpen = table -> {};

    volatile Consumer<TableId> afterWritingFiles = table -> {};

    volatile int mostRowsInAFlush = Integer.MAX_VALUE;
    volatile boolean hasOpenEdit;

    CountingOwner(BufferAllocator allocator) {
        this.allocator = allocator;
    }

    void restartOn(Lake next) {
        lake = next;
        open.clear();
        told.clear();
    }

    public void write(TableDefinition table, int rows) {
        ends.merge(table.id(), (long) rows, Long::sum);
    }

    /** The table stays due until it has been flushed. */
    synchronized void makeDue(TableDefinition table) {
        due.add(table.id());
        notifyAll();
    }

    TableDefinition definitionOf(TableDefinition table) {
        return open.get(table.id());
    }

    Set<TableId> openTables() {
        return Set.copyOf(open.keySet());
    }

    boolean isFailing(TableDefinition table) {
        return failing.contains(table.id());
    }

    void awaitFlushed(TableDefinition table) {
        await().atMost(MasterRig.PATIENCE).until(() -> end(table.id()).equals(told.get(table.id())));
    }

    @Override
    public void open(TableDefinition table, Position flushed) {
        open.put(table.id(), table);
        afterOpen.accept(table.id());
    }

    @Override
    public void drop(TableId table) {
        open.remove(table);
    }

    @Override
    public synchronized List<TableId> awaitFlushesDue(Duration maxWait) {
        long deadline = System.nanoTime() + maxWait.toNanos();
        try {
            while (due.isEmpty() && deadline - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            throw ForebayException.interrupted(e);
        }
        return List.copyOf(due);
    }

    @Override
    public Position end(TableId table) {
        return Position.of(table, ends.getOrDefault(table, 0L));
    }

    @Override
    public void redefine(TableDefinition table) {
        open.put(table.id(), table);
    }

    @Override
    public boolean hasUnflushed(Position flushed) {
        return !end(flushed.table()).equals(flushed);
    }

    @Override
    public Flush writeFlush(Position from) {
        TableDefinition table = open.get(from.table());
        int count = (int) Math.min(end(table.id()).offset(0) - from.offset(0), mostRowsInAFlush);
        LakeTable lakeTable = lake.table(table);
        String instant = lakeTable.beginFlush(List.of());
        List<DataFile> files = new ArrayList<>(lakeTable.writeEditFiles(instant));
        if (count > 0) {
            try (BatchStream rows = rows(table, from.offset(0), count)) {
                files.add(lakeTable.writeFlushFile(instant, List.of(), 0, rows).orElseThrow());
            }
        }
        afterWritingFiles.accept(table.id());
        return new Flush(instant, files, Position.of(table.id(), from.offset(0) + count));
    }

    @Override
    public <T> Optional<T> withoutEdits(TableId table, Supplier<T> step) {
        return hasOpenEdit ? Optional.empty() : Optional.of(step.get());
    }

    @Override
    public int takeInOutsideCommits(TableId table) {
        throw onlyCounts();
    }

    @Override
    public void removeAbandonedWrites(TableId table) {}

    @Override
    public void dropExpiredPartitions(TableId table) {
        throw onlyCounts();
    }

    @Override
    public boolean awaitOpenEdits(TableId table, Duration maxWait) {
        return true;
    }

    @Override
    public void purge(Position flushed) {
        throw onlyCounts();
    }

    @Override
    public void heartbeat(TableDefinition table, Instant time, Optional<Integer> shard) {
        throw new AssertionError("Its tables have no event time");
    }

    @Override
    public boolean awaitComplete(TableId table, Instant time, Duration maxWait) {
        return false;
    }

    @Override
    public void setWritable(TableId table, boolean writable) {
        throw onlyCounts();
    }

    private static AssertionError onlyCounts() {
        return new AssertionError("This needs a real table server");
    }

    private BatchStream rows(TableDefinition table, long first, int count) {
        VectorSchemaRoot batch = VectorSchemaRoot.create(ArrowSchemas.forMerge(table, table.columns()), allocator);
        for (int row = 0; row < count; row++) {
            ((BigIntVector) batch.getVector(0)).setSafe(row, first + row);
            ((BitVector) batch.getVector(1)).setSafe(row, 0);
            ((BigIntVector) batch.getVector(2)).setSafe(row, first + row);
        }
        batch.setRowCount(count);
        AtomicBoolean unread = new AtomicBoolean(true);
        return new BatchStream() {
            @Override
            public VectorSchemaRoot batch() {
                return batch;
            }

            @Override
            public boolean next() {
                return unread.getAndSet(false);
            }

            @Override
            public void close() {
                batch.close();
            }
        };
    }

    @Override
    public synchronized void flushed(Position position) {
        failing.remove(position.table());
        due.remove(position.table());
        told.put(position.table(), position);
    }

    @Override
    public void flushFailed(TableId table) {
        failing.add(table);
    }
}
