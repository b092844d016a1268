package dev.forebay.tableserver.shard;

import dev.forebay.model.session.Allowance;
import dev.forebay.model.table.TableId;
import dev.forebay.tableserver.TableLoad;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;

/** Counts what is asked of one table, for balancing and for its quota. */
public final class TableUse {
    private final LongAdder writtenBytes = new LongAdder();
    private final LongAdder reads = new LongAdder();
    private final AtomicInteger readers = new AtomicInteger();
    private final AtomicInteger waitingWrites = new AtomicInteger();

    /** It saves up more than a gateway's, so that a client who heeds that one does not wait here too. */
    private final Allowance allowance = new Allowance(Duration.ofSeconds(3));

    void written(long bytes) {
        writtenBytes.add(bytes);
    }

    /** Of the table's quota. */
    public Allowance allowance() {
        return allowance;
    }

    /** Counts a write as held back until the result is run, once. */
    public Runnable waitingWrite() {
        waitingWrites.incrementAndGet();
        return waitingWrites::decrementAndGet;
    }

    public boolean anyWriteWaits() {
        return waitingWrites.get() > 0;
    }

    public void read() {
        reads.increment();
    }

    /** Counts a reader until the result is run, once or more often. */
    public Runnable reader() {
        AtomicBoolean open = new AtomicBoolean(true);
        readers.incrementAndGet();
        return () -> readers.addAndGet(open.getAndSet(false) ? -1 : 0);
    }

    public TableLoad load(TableId table, long memoryBytes) {
        return new TableLoad(table, writtenBytes.sum(), memoryBytes, reads.sum(), readers.get());
    }
}
