package dev.forebay.master;

import dev.forebay.master.jobs.JobHistory;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Savepoint;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.Position;
import java.time.Duration;
import java.util.List;

/** Keeps one table's past states as savepoints, or erases them all in a purge. The two exclude each other. */
final class TableHistory {
    private static final Duration LONGEST_WAIT_FOR_READS = Duration.ofMinutes(10);
    /** Flushes and edits stand still during an attempt, so each is short and they get their turn in between. */
    private static final Duration ATTEMPT = Duration.ofSeconds(1);

    private final CurrentTable table;
    private final ShardOwner owner;
    private final TableFlushes flushes;
    private final TableFollower follower;
    private final QuietMoments quiet;
    private final TableUpkeep upkeep;
    private final JobHistory jobs;
    private final Turn turn;

    TableHistory(
            CurrentTable table,
            ShardOwner owner,
            TableFlushes flushes,
            TableFollower follower,
            TableUpkeep upkeep,
            JobHistory jobs) {
        this.table = table;
        this.owner = owner;
        this.flushes = flushes;
        this.follower = follower;
        quiet = new QuietMoments(table, owner, flushes, follower);
        this.upkeep = upkeep;
        this.jobs = jobs;
        turn = new Turn(table);
    }

    Savepoint savepoint(String name) {
        Names.check("savepoint", name);
        return turn.call(() -> {
            follower.sync();
            flushes.flush();
            return flushes.betweenFlushes(() -> table.lake().savepoint(name));
        });
    }

    void dropSavepoint(String name) {
        turn.run(() -> flushes.betweenFlushes(() -> {
            table.lake().dropSavepoint(name);
            return true;
        }));
    }

    /** Each step leaves a right table and can be repeated, so after a crash the whole is simply called again. */
    void purge() {
        turn.run(() -> {
            checkHasNoSavepoint();
            awaitOpenEdits();
            upkeep.call(() -> jobs.trackOwn(table.name(), "purge", () -> {
                follower.sync();
                Position flushed = flushes.flush();
                long outsideCommits = follower.commitsTakenIn();
                upkeep.rewriteAll();
                owner.purge(flushed);
                eraseReplacedFiles(outsideCommits);
            }));
        });
    }

    /** An overwrite that began before a delete writes the deleted row once more, and then the delete. */
    private void awaitOpenEdits() {
        if (!owner.awaitOpenEdits(table.id(), LONGEST_WAIT_FOR_READS)) {
            throw new ForebayException(
                    ErrorCode.CONFLICT,
                    "Cannot purge table %s: a statement that replaces its rows has run for over %d minutes; try again when it has ended"
                            .formatted(table.name(), LONGEST_WAIT_FOR_READS.toMinutes()));
        }
    }

    private void checkHasNoSavepoint() {
        List<Savepoint> savepoints = table.lake().savepoints();
        if (!savepoints.isEmpty()) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "Cannot purge table %s: its savepoint '%s' keeps old files. Drop its savepoints first"
                            .formatted(table.name(), savepoints.get(0).name()));
        }
    }

    /** @param outsideCommits how many had been taken in before the table was last rewritten */
    private void eraseReplacedFiles(long outsideCommits) {
        long startNanos = System.nanoTime();
        long rewrittenUpTo = outsideCommits;
        while (true) {
            try {
                quiet.once(() -> {
                    table.lake().eraseHistory(ATTEMPT);
                    return true;
                });
                return;
            } catch (ForebayException e) {
                if (e.code() != ErrorCode.CONFLICT
                        || System.nanoTime() - startNanos > LONGEST_WAIT_FOR_READS.toNanos()) {
                    throw e;
                }
            }
            // Another writer's files go only with a compaction.
            if (follower.commitsTakenIn() != rewrittenUpTo) {
                rewrittenUpTo = follower.commitsTakenIn();
                upkeep.rewriteAll();
            } else {
                table.pause(ATTEMPT);
            }
        }
    }
}
