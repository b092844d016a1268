package dev.forebay.tableserver.shard;

import java.time.Duration;

/** How much of a table waits for a flush, and since when. */
public final class FlushBacklog {
    private static final long NOTHING = Long.MAX_VALUE;

    private Share waiting = Share.EMPTY;
    private Share flushing = Share.EMPTY;

    /** The part of the running flush that is in files already. */
    private long writtenBytes;

    private boolean failing;

    /**
     * @param bulkBytes of segments that came by markers, which take no memory
     * @param sinceMicros decides when a flush is due, and is 0 if it is urgent
     * @param oldestMicros when its first change came, as far as is known
     */
    private record Share(long bytes, long bulkBytes, long sinceMicros, long oldestMicros) {
        static final Share EMPTY = new Share(0, 0, NOTHING, NOTHING);

        Share plus(Share other) {
            return new Share(
                    bytes + other.bytes,
                    bulkBytes + other.bulkBytes,
                    Math.min(sinceMicros, other.sinceMicros),
                    Math.min(oldestMicros, other.oldestMicros));
        }

        Share dated(long nowMicros) {
            return sinceMicros == NOTHING ? this : plus(new Share(0, 0, NOTHING, nowMicros));
        }
    }

    synchronized void add(long bytes, long timeMicros) {
        waiting = waiting.plus(new Share(bytes, 0, timeMicros, timeMicros));
    }

    /** Makes a flush due at once. */
    public synchronized void addUrgent(long bulkBytes) {
        waiting = waiting.plus(new Share(0, bulkBytes, 0, NOTHING));
        notifyAll();
    }

    /** A flush has taken all that was waiting. */
    synchronized void cut() {
        flushing = flushing.plus(waiting);
        waiting = Share.EMPTY;
    }

    /** Lets writers go on as a flush advances, rather than stand still until all of it is committed. */
    public synchronized void written(long bytes) {
        writtenBytes += bytes;
        notifyAll();
    }

    /** {@code all} says that no change is left, whatever was counted. */
    synchronized void flushed(boolean all) {
        if (all) {
            cut();
        }
        endFlush(false);
    }

    public synchronized void failed() {
        waiting = waiting.plus(flushing);
        endFlush(true);
    }

    private void endFlush(boolean failed) {
        flushing = Share.EMPTY;
        writtenBytes = 0;
        failing = failed;
        notifyAll();
    }

    public synchronized boolean isEmpty() {
        return waiting.sinceMicros == NOTHING && flushing.sinceMicros == NOTHING;
    }

    /** When the oldest unflushed change came, or else now. An urgent one counts from the first time that this is asked. */
    public synchronized long oldestMicros(long nowMicros) {
        waiting = waiting.dated(nowMicros);
        flushing = flushing.dated(nowMicros);
        return Math.min(nowMicros, Math.min(waiting.oldestMicros, flushing.oldestMicros));
    }

    public synchronized long waitingBytes() {
        return waiting.bytes;
    }

    /** Whether the running flush is urgent, or has taken more than so much. */
    public synchronized boolean isPressing(long bytes) {
        return flushing.sinceMicros == 0 || flushing.bytes > bytes;
    }

    /** Whether no flush is running, and what waits is at least this large or this old. */
    public synchronized boolean isDue(long bytes, long sinceMicros) {
        return flushing.sinceMicros == NOTHING
                && waiting.sinceMicros != NOTHING
                && (waiting.bytes >= bytes || waiting.sinceMicros <= sinceMicros);
    }

    /** Writers keep pace with a slow flush, but wait neither for storage that is down nor for a batch job's rows. */
    public synchronized boolean awaitBelow(long limitBytes, Duration maxWait) {
        return Waits.until(
                this,
                () -> failing
                        || flushing.bulkBytes > 0
                        || waiting.bytes + Math.max(0, flushing.bytes - writtenBytes) < limitBytes,
                maxWait);
    }

    /** Paces large writes that follow each other. They are never refused for it, since their work is done. */
    public synchronized void awaitBulkBelow(long limitBytes, Duration maxWait) {
        Waits.until(this, () -> failing || waiting.bulkBytes < limitBytes, maxWait);
    }
}
