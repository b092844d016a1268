package dev.forebay.model.service;

import dev.forebay.model.direct.DirectCommit;
import dev.forebay.model.direct.DirectWriteId;
import dev.forebay.model.direct.Opening;
import dev.forebay.model.direct.StagedFile;
import dev.forebay.model.table.TableDefinition;
import java.time.Duration;

/**
 * Writes whose rows many tasks put into the warehouse, and that one call commits. All their state is in the warehouse, so
 * they outlast restarts, failovers and moves. Every call may be repeated.
 */
public interface DirectWriteService {
    Duration DEFAULT_TIMEOUT = Duration.ofDays(1);

    /** No longer than a table remembers a commit, and so can tell a repeat. */
    Duration MAX_TIMEOUT = Duration.ofDays(7);

    /** @param timeout after which the write is abandoned, unless it has committed */
    Opening begin(TableDefinition table, Duration timeout);

    /** Stores a file for a task that cannot reach the warehouse. */
    void upload(TableDefinition table, DirectWriteId write, StagedFile file, byte[] content);

    /**
     * Checks the files, makes all their rows durable and readable at once, and removes the write's other files. Gives
     * {@code ABORTED} if the write has ended in any other way, and {@code CONFLICT} if another statement is in the way.
     */
    void commit(TableDefinition table, DirectCommit commit);

    /** Removes the write's files. It undoes no commit. */
    void abort(TableDefinition table, DirectWriteId write);
}
