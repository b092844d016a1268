package dev.forebay.sql.query;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.sql.duckdb.Run;
import java.time.Duration;
import java.util.function.Supplier;

/** Plans a statement again when a table's columns change between its plan and its cut. */
public final class Replanning {
    private static final int TRIES = 12;

    /** A plan was made for columns that its table no longer has. Nothing has been read or written by it. */
    public static final class StalePlan extends ForebayException {
        private static final long serialVersionUID = 1L;

        StalePlan(String message) {
            super(ErrorCode.CONFLICT, message);
        }
    }

    private Replanning() {}

    public static <T> T call(Run run, Supplier<T> planAndStart) {
        for (int tries = 1; ; tries++) {
            try {
                return planAndStart.get();
            } catch (StalePlan stale) {
                if (tries == TRIES) {
                    throw new ForebayException(ErrorCode.CONFLICT, stale.getMessage(), stale);
                }
                // The catalog and the table server learn of a change one after the other.
                run.pause(Duration.ofMillis(1L << tries));
            }
        }
    }

    public static void run(Run run, Runnable planAndStart) {
        call(run, () -> {
            planAndStart.run();
            return true;
        });
    }

    /** Runs a call that pins a table, which ends in {@code CONFLICT} only for a definition that is out of date. */
    public static <T> T pinning(Supplier<T> pin) {
        try {
            return pin.get();
        } catch (ForebayException failure) {
            throw failure.code() == ErrorCode.CONFLICT ? new StalePlan(failure.getMessage()) : failure;
        }
    }
}
