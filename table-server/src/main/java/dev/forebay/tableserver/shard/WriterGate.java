package dev.forebay.tableserver.shard;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableName;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Lets any number of writes into a table at once, or one alone. A write leaves when it has been applied, so the one
 * that enters alone sees every change before its own.
 */
public final class WriterGate {
    private static final int EVERYONE = 1 << 24;

    private final Semaphore places = new Semaphore(EVERYONE, true);
    private final TableName table;

    WriterGate(TableName table) {
        this.table = table;
    }

    /** Gives what leaves again, to be run once, on any thread. */
    public Runnable enter(boolean alone, Duration maxWait) {
        int count = alone ? EVERYONE : 1;
        try {
            if (!places.tryAcquire(count, maxWait.toNanos(), TimeUnit.NANOSECONDS)) {
                throw new ForebayException(
                        ErrorCode.OVERLOADED,
                        "Another write has held table %s for %d s; try again".formatted(table, maxWait.toSeconds()));
            }
        } catch (InterruptedException interrupt) {
            throw ForebayException.interrupted(interrupt);
        }
        return () -> places.release(count);
    }
}
