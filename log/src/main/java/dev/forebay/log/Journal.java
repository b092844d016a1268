package dev.forebay.log;

import java.util.Optional;

/**
 * A log and its checkpoint, in the hands of their one writer. Where the log is replicated, that is its leader for as
 * long as it leads, and every leader starts as after a crash: from the checkpoint, and the entries that follow it.
 */
public interface Journal {
    /** Greater than that of every earlier writer on another node. 0 where there can be none. */
    long term();

    /** What was last saved, by any writer. */
    Optional<byte[]> checkpoint();

    /**
     * Replays every entry after the checkpoint, and gives the log. Call it once. After an entry has failed with {@code
     * OUTCOME_UNKNOWN}, or with {@code NOT_OWNER}, the log takes no other.
     */
    WriteAheadLog open(WriteAheadLog.Replay replay);

    /**
     * Durably keeps what the entries up to {@code index} amount to. Only then may they be discarded.
     *
     * @param index of an entry that was replayed or has become durable; 0 if there is none since the last checkpoint
     */
    void saveCheckpoint(long index, byte[] state);

    /** Returns only if no later writer had begun when it was called, and else throws {@code NOT_OWNER}. It is cheap. */
    void confirm();
}
