package dev.forebay.master;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All that the master runs for one live table. */
final class TableWork {
    private static final Logger LOG = LoggerFactory.getLogger(TableWork.class);
    private static final Duration STOP_WAIT = Duration.ofSeconds(30);

    private final CurrentTable table;
    private final TableFlushes flushes;
    private final TableUpkeep upkeep;
    private final AtomicBoolean claimed = new AtomicBoolean();
    private volatile boolean hasCommitToFinish;

    TableWork(CurrentTable table, TableState state, TableFlushes flushes, TableUpkeep upkeep) {
        this.table = table;
        this.flushes = flushes;
        this.upkeep = upkeep;
        hasCommitToFinish = state.recorded().isPresent();
        if (state.flushed().total() > 0) {
            upkeep.flushed();
        }
    }

    TableDefinition table() {
        return table.definition();
    }

    void redefine(TableDefinition definition) {
        table.redefine(definition);
    }

    void flush() {
        if (flushes.flush()) {
            upkeep.flushed();
        }
        hasCommitToFinish = false;
    }

    void compact() {
        upkeep.compact();
    }

    /** The table's background work, if it has some and none is under way. The caller must run it. */
    Optional<Runnable> claimBackgroundWork(boolean flushDue) {
        boolean flush = flushes.wantsFlush(flushDue || hasCommitToFinish);
        if (!(flush || upkeep.wantsPlan()) || !claimed.compareAndSet(false, true)) {
            return Optional.empty();
        }
        return Optional.of(() -> {
            try {
                if (flush) {
                    flush();
                }
                upkeep.planInBackground();
            } catch (ForebayException e) {
                LOG.debug("The flush of table {} has reported its own failure", table.name(), e);
            } finally {
                claimed.set(false);
            }
        });
    }

    /** Cancels what runs, and refuses later calls with {@code reason}. */
    void stop(ForebayException reason) {
        flushes.stop(reason);
        upkeep.stop(reason);
    }

    /** After {@link #stop}, returns once nothing writes into the table's folder. */
    void awaitStopped() {
        try {
            if (!flushes.awaitIdle(STOP_WAIT) || !upkeep.awaitIdle(STOP_WAIT)) {
                throw new ForebayException(
                        ErrorCode.UNAVAILABLE,
                        "A flush or compaction of table %s did not stop within %d s"
                                .formatted(table.name(), STOP_WAIT.toSeconds()));
            }
        } catch (InterruptedException e) {
            throw ForebayException.interrupted(e);
        }
    }
}
