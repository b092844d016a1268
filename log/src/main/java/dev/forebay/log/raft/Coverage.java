package dev.forebay.log.raft;

import java.util.NavigableMap;
import java.util.TreeMap;

/** Tells from a journal's history how much of the Raft log a checkpoint makes needless, and how much it leaves. */
final class Coverage {
    private static final int MARK_EVERY_BYTES = 64 << 10;

    /** The bytes of all entries up to some of them, by index. */
    private final NavigableMap<Long, Long> marks = new TreeMap<>();

    private long lastEntry;
    private long totalBytes;
    private long markedBytes;
    private long coveredBytes;
    private long settled = -1;
    private long lastEntryBeforePadding;
    private long paddingEnd = -1;

    /** An entry was replayed or committed. */
    synchronized void entry(long entryIndex, int bytes) {
        lastEntry = entryIndex;
        totalBytes += bytes;
        if (totalBytes - markedBytes >= MARK_EVERY_BYTES) {
            marks.put(entryIndex, totalBytes);
            markedBytes = totalBytes;
        }
    }

    /** Every entry that starts at or before this Raft entry has been told of, or will never be whole. */
    synchronized void settled(long raftIndex) {
        settled = raftIndex;
    }

    /** What settled last has filled a file. */
    synchronized void padded() {
        lastEntryBeforePadding = lastEntry;
        paddingEnd = settled;
    }

    /** The last Raft entry of the latest padding, or -1. */
    synchronized long paddingEnd() {
        return paddingEnd;
    }

    /** A Raft entry up to which no entry comes after the given one. */
    synchronized long raftIndexCoveredBy(long entryIndex) {
        if (entryIndex >= lastEntry) {
            return settled;
        }
        return Math.max(Frame.raftIndexOf(entryIndex) - 1, entryIndex >= lastEntryBeforePadding ? paddingEnd : -1);
    }

    synchronized void checkpointed(long entryIndex) {
        NavigableMap<Long, Long> covered = marks.headMap(entryIndex, true);
        if (entryIndex >= lastEntry) {
            coveredBytes = totalBytes;
        } else if (!covered.isEmpty()) {
            coveredBytes = covered.lastEntry().getValue();
        }
        covered.clear();
    }

    synchronized long uncoveredBytes() {
        return totalBytes - coveredBytes;
    }
}
