package dev.forebay.tableserver.shard;

import java.time.Duration;

/** How much of a table waits for a flush, and since when. */
public final class FlushBacklog {
    private static final long NOTHING = Long.MAX_VALUE;

    private long waitingBytes;
    private long waitingSinceMicros = NOTHING;
    private long flushingBytes;
    private long flushingSinceMicros = NOTHING;
    private boolean failing;

    synchronized void add(long bytes, long timeMicros) {
        waitingBytes += bytes;
        waitingSinceMicros = Math.min(waitingSinceMicros, timeMicros);
    }

    /** A flush has taken all that was waiting. */
    synchronized void cut() {
        flushingBytes += waitingBytes;
        flushingSinceMicros = Math.min(flushingSinceMicros, waitingSinceMicros);
        waitingBytes = 0;
        waitingSinceMicros = NOTHING;
    }

    /** {@code all} says that no change is left, whatever was counted. */
    synchronized void flushed(boolean all) {
        if (all) {
            cut();
        }
        flushingBytes = 0;
        flushingSinceMicros = NOTHING;
        failing = false;
        notifyAll();
    }

    public synchronized void failed() {
        add(flushingBytes, flushingSinceMicros);
        flushingBytes = 0;
        flushingSinceMicros = NOTHING;
        failing = true;
        notifyAll();
    }

    public synchronized long waitingBytes() {
        return waitingBytes;
    }

    private long bytes() {
        return waitingBytes + flushingBytes;
    }

    /** Whether no flush is running, and what waits is at least this large or this old. */
    public synchronized boolean isDue(long bytes, long sinceMicros) {
        return flushingSinceMicros == NOTHING
                && waitingSinceMicros != NOTHING
                && (waitingBytes >= bytes || waitingSinceMicros <= sinceMicros);
    }

    /** Writers keep pace with a slow flush, but do not wait for storage that is down. */
    public synchronized boolean awaitBelow(long limitBytes, Duration maxWait) {
        return Waits.until(this, () -> failing || bytes() < limitBytes, maxWait);
    }
}
