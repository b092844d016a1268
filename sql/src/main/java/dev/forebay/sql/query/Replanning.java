package dev.forebay.sql.query;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.table.TableDefinition;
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

    /**
     * Plans SQL that was written for one definition of a table. The planner looks the table up again, so neither its plan
     * nor its refusal counts if the columns have changed in between.
     */
    public static <T> T forColumnsOf(TableDefinition table, Catalog catalog, Supplier<T> planning) {
        T plan;
        try {
            plan = planning.get();
        } catch (ForebayException refusal) {
            checkCurrent(table, catalog);
            throw refusal;
        }
        checkCurrent(table, catalog);
        return plan;
    }

    private static void checkCurrent(TableDefinition table, Catalog catalog) {
        TableDefinition now = catalog.table(table.name());
        if (!now.id().equals(table.id()) || now.schemaVersion() != table.schemaVersion()) {
            throw new StalePlan("The columns of table " + table.name() + " changed meanwhile; try again");
        }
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
