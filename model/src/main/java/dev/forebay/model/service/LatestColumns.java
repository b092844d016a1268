package dev.forebay.model.service;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import java.util.function.Function;
import java.util.function.Supplier;

/** Starts a read of a table as it is now. An alteration can come between the look-up and the start. */
public final class LatestColumns {
    private static final int MOST_ATTEMPTS = 50;
    private static final long PAUSE_MILLIS = 10;

    private LatestColumns() {}

    /** Looks the table up again for as long as {@code start} finds its definition out of date, within a bound. */
    public static <T> T read(Supplier<TableDefinition> lookUp, Function<TableDefinition, T> start) {
        for (int attempt = 1; ; attempt++) {
            try {
                return start.apply(lookUp.get());
            } catch (ForebayException failure) {
                if (failure.code() != ErrorCode.CONFLICT || attempt == MOST_ATTEMPTS) {
                    throw failure;
                }
            }
            try {
                // The catalog and the table server do not take a new definition at the same instant.
                Thread.sleep(PAUSE_MILLIS);
            } catch (InterruptedException interrupted) {
                throw ForebayException.interrupted(interrupted);
            }
        }
    }
}
