package dev.forebay.master;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.LakeTable;
import dev.forebay.lake.Rewrite;
import dev.forebay.master.jobs.TrackedJob;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Cancellation;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Plans one table's rewrites, has workers run them beside later flushes, and completes them. Its caller sees to it that
 * one runs at a time. The timeline is the only record of a rewrite: after a crash, planning finds a pending compaction.
 */
final class TableRewrites {
    private static final Logger LOG = LoggerFactory.getLogger(TableRewrites.class);
    /** How often in a row a rewrite may be overtaken before a CALL gives up. */
    private static final int MOST_SETBACKS = 8;

    private static final Duration PAUSE_AFTER_SETBACK = Duration.ofMillis(250);

    private final CurrentTable table;
    private final TableFlushes flushes;
    private final QuietMoments quiet;
    private final Facilities facilities;
    private final BooleanSupplier isAwaited;
    private final Runnable afterRewrite;
    private volatile Cancellation running = new Cancellation();

    /** @param isAwaited whether a CALL waits for the running rewrite, be it for its result or for its end */
    TableRewrites(
            CurrentTable table,
            TableFlushes flushes,
            QuietMoments quiet,
            Facilities facilities,
            BooleanSupplier isAwaited,
            Runnable afterRewrite) {
        this.table = table;
        this.flushes = flushes;
        this.quiet = quiet;
        this.facilities = facilities;
        this.isAwaited = isAwaited;
        this.afterRewrite = afterRewrite;
    }

    /** Carries out one plan of what is due, if anything is. False if an edit kept it from looking. */
    boolean rewriteDue() {
        Optional<Optional<Rewrite>> planned = quiet.tryNow(() -> table.lake().planRewrite(Rewrite.Scope.DUE));
        planned.flatMap(plan -> plan).ifPresent(this::carryOut);
        return planned.isPresent();
    }

    /** Rewrites every file that is committed now and would gain. Later files do not prolong it. */
    void rewriteAll() {
        // A compaction that was pending already covers only what was there when it was planned.
        Set<String> earlier = table.lake().timeline().stream()
                .map(LakeTable.TimelineEntry::instant)
                .collect(Collectors.toSet());
        for (int setbacks = 0; ; setbacks = setBack(setbacks)) {
            Optional<Rewrite> plan = quiet.await(() -> table.lake().planRewrite(Rewrite.Scope.ALL));
            if (plan.isEmpty()
                    || (carryOut(plan.get()) && !earlier.contains(plan.get().id()))) {
                return;
            }
        }
    }

    /** @param betweenPartitions runs after each one, since a large table takes long */
    void rescale(int buckets, Optional<String> partition, Runnable betweenPartitions) {
        for (int setbacks = 0; ; ) {
            Optional<Rewrite> plan = quiet.await(() -> table.lake().planRescale(buckets, partition));
            if (plan.isEmpty()) {
                return;
            }
            setbacks = carryOut(plan.get()) ? 0 : setBack(setbacks);
            betweenPartitions.run();
        }
    }

    /** Builds one plan's index files. They change no commit, so nothing need stand still. False if none was missing. */
    boolean index(Rewrite.Scope scope) {
        Optional<Rewrite> plan = table.lake().planIndexing(scope);
        if (plan.isEmpty()) {
            return false;
        }
        Cancellation cancellation = new Cancellation();
        running = cancellation;
        table.checkInService();
        // One follows each flush of an append table.
        facilities.history().forgetDone(table.name(), "index");
        facilities.history().track(table.name(), "index", job -> {
            List<DataFile> staged =
                    facilities.tasks().run(table.definition(), plan.get(), job, isAwaited, cancellation);
            table.lake().completeRewrite(plan.get(), staged);
        });
        facilities.counters().rewritten(Rewrite.Kind.INDEX);
        return true;
    }

    private int setBack(int setbacks) {
        if (setbacks == MOST_SETBACKS) {
            throw new ForebayException(
                    ErrorCode.CONFLICT,
                    "Table %s could not be rewritten, because statements or other writers kept changing its files; try again"
                            .formatted(table.name()));
        }
        table.pause(PAUSE_AFTER_SETBACK.multipliedBy(setbacks));
        return setbacks + 1;
    }

    /** False if its inputs changed meanwhile. */
    private boolean carryOut(Rewrite rewrite) {
        Cancellation cancellation = new Cancellation();
        running = cancellation;
        table.checkInService();
        try {
            facilities.history().track(table.name(), rewrite.kind().name().toLowerCase(Locale.ROOT), job -> {
                List<DataFile> staged = stage(rewrite, job, cancellation);
                if (!quiet.await(() -> table.lake().completeRewrite(rewrite, staged))) {
                    throw new Overtaken();
                }
            });
        } catch (Overtaken e) {
            return false;
        }
        facilities.counters().rewritten(rewrite.kind());
        afterRewrite.run();
        return true;
    }

    private List<DataFile> stage(Rewrite rewrite, TrackedJob job, Cancellation cancellation) {
        try {
            return facilities.tasks().run(table.definition(), rewrite, job, isAwaited, cancellation);
        } catch (ForebayException failure) {
            // Left pending, a plan whose inputs have gone would fail for ever.
            try {
                abandon(rewrite);
            } catch (ForebayException alsoFailed) {
                LOG.debug("The next planning will find the rewrite of table {} again", table.name(), alsoFailed);
            }
            throw failure;
        }
    }

    private void abandon(Rewrite rewrite) {
        flushes.betweenFlushes(() -> {
            table.lake().abandonRewrite(rewrite);
            return true;
        });
    }

    /** Call it once the table is stopped. */
    void cancel() {
        running.cancel();
    }

    /** Ends a job as cancelled. */
    private static final class Overtaken extends ForebayException {
        private static final long serialVersionUID = 1L;

        Overtaken() {
            super(ErrorCode.CANCELLED, "Its input files changed while it ran, so it will be planned anew");
        }
    }
}
