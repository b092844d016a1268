package dev.forebay.tableserver;

import java.util.List;

/**
 * Some tables of one group, which can be pinned as of any of the master's decisions from {@link #decided} on. A query
 * over several groups holds each, and pins each at the greatest of their numbers. It delays no commit.
 */
public interface HeldCut extends AutoCloseable {
    /** The last commit of a transaction that any of the tables had applied when they were held. */
    long decided();

    /**
     * Pins the tables with every transaction that was committed up to this decision, and no later one. Call it once; the
     * pins outlive the hold. Throws {@code CONFLICT} if the hold has lasted over 10 s.
     */
    List<PinnedTable> pin(long number);

    @Override
    void close();
}
